- name: In base
  debug: msg="{{ role_name }} {{ label }} {{ over_defaults }} {{ over_play }}"
  changed_when: true
  notify: from the role
- include_vars: "{{ item }}"
  with_first_found:
    - "{{ nope }}.yml"
    - Absent.yml
    - Extra.yml
  no_log: true
