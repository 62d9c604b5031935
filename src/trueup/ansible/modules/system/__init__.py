"""Modules for services, accounts and the settings of a host."""
