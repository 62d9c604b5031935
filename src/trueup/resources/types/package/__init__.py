"""The `package` type and its providers."""
