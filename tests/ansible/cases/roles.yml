- hosts: web1,web2
  gather_facts: false
  vars: {under_play: play, over_play: play, over_play_vars: play, given: play}
  vars_files: [vars/plain.yml]
  pre_tasks:
    - name: Roles' variables are there from the start
      debug: msg="{{ only_default }}"
  roles:
    - base
    - app
    - role: acme.tools.hammer
      when: inventory_hostname == 'web2'
  tasks:
    - name: Precedence
      debug:
        msg: "{{ [from_all, depth, tier, merged, under_play, over_play, over_play_vars, under_task, given] }}"
      vars: {under_task: task}
    - set_fact: {label: fact, given: fact}
    - name: A fact beats a task's variables, and -e beats a fact
      debug: msg="{{ label }} {{ given }}"
      vars: {label: task}
    - name: An include's variables beat a fact
      include_role: {name: base, tasks_from: other}
      vars: {label: parameter}
      loop: [1, 2]
    - name: An import's do not
      import_role: {name: base, tasks_from: other.yml}
      vars: {label: imported}
    - name: Groups and other hosts
      debug:
        msg: "{{ [group_names, groups.site, hostvars.db1.port, hostvars.web2.label, groups.web | map('extract', hostvars, 'tier')] }}"
    - block:
        - include_role: {name: app}
          vars: {app_mode: reckless}
      rescue:
        - debug: msg="{{ ansible_failed_result.argument_errors | length }}"
- hosts: web1
  gather_facts: false
  tasks:
    - name: Facts outlive the play, and roles' variables do not
      debug: msg="{{ label }} {{ over_play | default('gone') }}"
