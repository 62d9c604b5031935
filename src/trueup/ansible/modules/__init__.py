"""Ansible's modules. They run on the target: standard library only, Python 3.9."""
