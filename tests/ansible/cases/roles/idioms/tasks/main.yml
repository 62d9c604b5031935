- {name: A module by a variable, action: "{{ module }} path=/", register: root}
- name: Braces in quotes
  command: echo '{{ '{{ .Image }}' }}' {{ root.stat.isdir }}
  register: said
- debug: var=said.stdout
- block:
    - {name: A task's variable beats its block's, debug: var=rung, vars: {rung: task}}
    - include_vars: {file: more.yml, hash_behaviour: merge}
    - {name: include_vars beats both, debug: {msg: "{{ [rung, pairs] }}"}, vars: {rung: task}}
  vars: {rung: block}
- {name: Check mode skips a command, command: "false", check_mode: true, register: unrun}
- debug: var=unrun.rc
- {name: A bare mode is decimal, copy: {content: x, dest: "{{ work }}/decimal", mode: 644}, register: placed}
- {file: "path={{ work }}/decimal mode=644", when: placed.mode == '01204'}
- {name: From the controller, assemble: {src: tree, dest: "{{ work }}/joined", remote_src: false, mode: "0644"}}
- {name: Polled, command: "true", async: 60, poll: 1, register: polled}
- {name: Null is an item, debug: var=item, with_items: "{{ none }}"}
- {set_stats: {data: {a: 1}}}
- name: Templating
  debug:
    msg:
      - "{{ [polled is finished, [1] | twice, '' | comment, 'http://a/' is url(['http']), 'C:\\a' | win_basename] }}"
      - "{{ [lookup('ini', 'k section=s file=table.ini'), lookup('ini', 'z', section='s', file='table.ini', default='d')] }}"
      - "{{ lookup('csvfile', 'b', file='table.csv', delimiter=',') }}"
  changed_when: true
  notify: Includes one of the role's tasks
- meta: end_role
- {name: Not reached, fail: {}}
