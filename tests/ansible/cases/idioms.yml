- hosts: web1
  gather_facts: false
  vars: {pairs: {a: 1}, module: stat}
  roles: [idioms]
  tasks:
    - {name: After the role, debug: msg=x}
