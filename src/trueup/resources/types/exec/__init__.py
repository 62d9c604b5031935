"""The `exec` type."""
