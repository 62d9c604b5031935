"""Runs a role's own Python module."""
