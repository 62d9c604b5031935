"""Hosts and groups, from INI, YAML and script inventories."""
