- hosts: site
  gather_facts: false
  tasks:
    - block:
        - {name: Fatal for all, fail: {}, when: inventory_hostname == 'web2'}
        - {name: Not reached, debug: msg=x}
      rescue:
        - {name: All are rescued, debug: msg=x}
      any_errors_fatal: true
