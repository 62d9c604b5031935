"""The Ansible dialect: runs playbooks and roles as a driver over the shared providers."""
