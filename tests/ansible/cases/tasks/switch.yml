- set_fact: {switch: false}
- name: After the switch
  debug: msg=reached
