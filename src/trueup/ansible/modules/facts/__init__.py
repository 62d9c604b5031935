"""Modules that describe the host."""
