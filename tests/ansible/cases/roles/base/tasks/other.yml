- name: Another entry
  debug: msg="{{ label }} {{ item | default('') }}"
