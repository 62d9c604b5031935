- hosts: web1
  gather_facts: false
  vars: {switch: true, second: second}
  pre_tasks:
    - {name: Before, debug: msg=x, changed_when: true, notify: first}
  tasks:
    - {name: Notify backwards, debug: msg=x, changed_when: true, notify: [second, first, topic]}
    - {name: No change, debug: msg=x, notify: never}
    - meta: flush_handlers
    - import_tasks: tasks/switch.yml
      when: switch
    - set_fact: {switch: true}
    - include_tasks: tasks/switch.yml
      when: switch
    - {name: Skipped, command: "false", when: [true, false], register: skipped}
    - {name: Skipped tasks register, debug: {msg: "{{ [skipped is skipped, skipped is changed, skipped is succeeded] }}"}}
    - {name: A loop over nothing, debug: msg=x, loop: "{{ nope }}", when: nope is defined}
    - {name: An empty loop, debug: msg=x, loop: []}
    - {name: Flattened once, debug: {msg: "{{ item }}"}, with_items: [[1, [2]], 3]}
    - {name: Not flattened, debug: {msg: "{{ item }}"}, loop: [[1], 2], when: item != 2, register: looped}
    - {name: Results, debug: {msg: "{{ looped.results | map(attribute='item') }} {{ looped.results[1].skipped }}"}}
    - {name: Of a mapping, debug: {msg: "{{ item.key }}{{ item.value }}"}, with_dict: {a: 1}}
    - {name: Nested, debug: {msg: "{{ item }}"}, with_nested: [[a, b], [1]]}
    - {name: Together, debug: {msg: "{{ item }}"}, with_together: [[a, b], [1]]}
    - {name: Subelements, debug: {msg: "{{ item.0.n }}{{ item.1 }}"}, with_subelements: [[{n: a, s: [1, 2]}, {n: b}], s, {skip_missing: true}]}
    - {name: A sequence, debug: {msg: "{{ item }}"}, with_sequence: count=2 format=n%02d}
    - {name: A sequence is decimal, debug: {msg: "{{ item }}"}, with_sequence: start=09 end=010.0}
    - name: Loop control
      set_fact: {gathered: "{{ gathered | default([]) + [each ~ at ~ ansible_loop.last] }}"}
      loop: [a, b, c]
      loop_control: {loop_var: each, index_var: at, extended: true, break_when: each == 'b'}
    - debug: var=gathered
    - name: Overruled
      shell: echo out; exit 3
      register: ran
      failed_when: ran.rc != 3
      changed_when: "'other' in ran.stdout"
    - {name: Retried, command: "false", register: tried, until: tried.rc == 0, retries: 2, delay: 0, ignore_errors: true}
    - debug: var=tried.attempts
    - {name: Options on the line, command: pwd chdir=/usr, register: where, environment: {A: 1}}
    - {name: Environment, shell: echo $A, register: said, environment: {A: "{{ where.stdout }}"}}
    - debug: var=said.stdout_lines
    - block:
        - block:
            - {name: Fails, fail: msg=inner}
            - {name: Not reached, debug: msg=x}
          always:
            - {name: Inner always, debug: msg=x}
      rescue:
        - {name: Rescue, debug: {msg: "{{ ansible_failed_task.name }} {{ ansible_failed_result.msg }}"}}
      always:
        - {name: Outer always, debug: msg=x}
    - {name: Holds, assert: {that: [1 == 1, not switch]}}
    - {name: Does not hold, assert: {that: 1 == 2}, ignore_errors: true}
    - {name: Notify, debug: msg=x, changed_when: true, notify: first}
  post_tasks:
    - {name: Notify in vain, debug: msg=x, changed_when: true, notify: first}
    - {name: The host fails, fail: {}}
  handlers:
    - {name: first, debug: msg=x}
    - {name: "{{ second }}", debug: msg=x, changed_when: true, notify: last}
    - {name: never, debug: msg=x}
    - {name: listener, debug: msg=x, listen: topic}
    - {name: last, debug: msg=x}
