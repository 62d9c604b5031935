"""The `file` type."""
