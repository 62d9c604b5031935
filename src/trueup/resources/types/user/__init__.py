"""The `user` type and its provider."""
