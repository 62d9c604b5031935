- hosts: site
  gather_facts: false
  serial: [1, 75%]
  tasks:
    - {name: Once for each batch, debug: {msg: "{{ ansible_play_batch }}"}, run_once: true, register: once, changed_when: true, notify: handler}
    - {name: Shared, debug: {msg: "{{ once.msg }}"}}
    - {name: Delegated, command: "echo {{ inventory_hostname }} {{ depth }}", delegate_to: db1, register: delegated}
    - debug: var=delegated.stdout
  handlers:
    - {name: handler, debug: msg=x}
- hosts: web
  gather_facts: false
  tasks:
    - {name: Add, add_host: {name: extra, groups: late, colour: red}}
    - {name: Group, group_by: "key=tier_{{ tier | replace(' ', '_') }}"}
    - {meta: end_host, when: inventory_hostname == 'web1'}
    - {name: Without web1, debug: {msg: "{{ groups.tier_host }}"}}
    - meta: end_play
    - {name: Not reached, debug: msg=x}
- hosts: late
  gather_facts: false
  tasks:
    - debug: var=colour
- hosts: site
  gather_facts: false
  max_fail_percentage: 25
  force_handlers: true
  tasks:
    - {name: Notify, debug: msg=x, changed_when: true, notify: forced}
    - {name: A quarter fails, fail: {}, when: inventory_hostname == 'web3'}
    - {name: The rest go on, debug: {msg: "{{ ansible_play_hosts }}"}}
  handlers:
    - {name: forced, debug: msg=x}
- hosts: site
  gather_facts: false
  serial: 2
  max_fail_percentage: 49
  tasks:
    - {name: Half fails, fail: {}, when: inventory_hostname == 'web2'}
    - {name: Not reached, debug: msg=x}
