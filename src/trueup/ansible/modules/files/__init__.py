"""Modules for files and their content."""
