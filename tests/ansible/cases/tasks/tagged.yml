- name: Included
  debug: msg=included
