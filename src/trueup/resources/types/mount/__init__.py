"""The `mount` type and its provider."""
