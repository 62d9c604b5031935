included: "{{ only_default }} included"
