"""The `group` type and its provider."""
