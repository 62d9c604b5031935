"""Jinja2 as Ansible uses it: lazy, with native types, in a sandbox."""
