"""The `host` type and its provider."""
