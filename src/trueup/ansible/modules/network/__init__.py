"""Modules that talk to other hosts."""
