"""Playbooks and roles as they are written, checked and made ready to run."""
