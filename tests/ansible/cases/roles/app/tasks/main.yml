- name: In app
  debug: msg="{{ app_mode }} {{ only_default }} {{ included }}"
