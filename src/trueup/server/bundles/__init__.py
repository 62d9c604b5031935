"""Playbooks and cookbooks, which the server only hands out: they run on the node."""
