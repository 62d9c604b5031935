"""The `service` type and its providers."""
