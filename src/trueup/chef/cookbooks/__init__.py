"""Finds cookbooks on disk, and reads what they say of themselves."""
