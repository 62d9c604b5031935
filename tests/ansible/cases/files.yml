- hosts: web1
  gather_facts: false
  vars: {numbers: [1, 2]}
  tasks:
    - {name: Template, template: "src=page.j2 dest={{ work }}/page mode=640"}
    - {name: Again, template: {src: page.j2, dest: "{{ work }}/page", mode: 0640, owner: "{{ omit }}"}}
    - {name: Refused, template: {src: page.j2, dest: "{{ work }}/refused", validate: "false %s"}, ignore_errors: true}
    - {name: Content, copy: {content: "{{ {'a': [1]} }}", dest: "{{ work }}/json", mode: "u=rw,go="}}
    - {name: Into a folder, copy: {src: note.txt, dest: "{{ work }}/", mode: "0644"}}
    - {name: Large, copy: {content: "{{ 'x' * 100000 }}", dest: "{{ work }}/large", mode: "0644"}}
    - {name: A tree, copy: {src: tree, dest: "{{ work }}", mode: "0600", directory_mode: "0750"}}
    - {name: Its contents, copy: {src: tree/, dest: "{{ work }}/flat", mode: "0600", directory_mode: "0750"}}
    - {name: Unchanged tree, copy: {src: tree, dest: "{{ work }}", mode: "0600", directory_mode: "0750"}}
    - {name: Decrypted, copy: {src: vars/sealed.yml, dest: "{{ work }}/opened", mode: "0600"}}
    - {name: Absent, copy: {src: absent, dest: "{{ work }}/absent"}, ignore_errors: true}
    - {name: A script, script: greet.sh 'a b', register: greeted}
    - {debug: {msg: "{{ greeted.stdout | default('') | trim }}"}}
    - {name: Fetched, fetch: {src: "{{ work }}/json", dest: "{{ work }}/fetched", flat: true}}
    - {name: Really run, command: "touch {{ work }}/touched", check_mode: false}
    - {name: Never really run, copy: {content: x, dest: "{{ work }}/dry"}, check_mode: true}
    - {name: Decided by creates, command: "true creates={{ work }}/touched"}
    - {debug: var=ansible_check_mode}
