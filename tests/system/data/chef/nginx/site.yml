- hosts: localhost
  gather_facts: false
  vars: {workers: 8}
  tasks:
    - package: {name: nginx, state: present}
    - template: {src: nginx.conf.j2, dest: /etc/nginx/nginx.conf, group: www-data, mode: "0640"}
      notify: restart
    - service: {name: nginx, state: started, enabled: true}
  handlers:
    - name: restart
      service: {name: nginx, state: restarted}
