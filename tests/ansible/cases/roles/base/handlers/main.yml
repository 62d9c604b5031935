- name: from the role
  debug: msg=handled
