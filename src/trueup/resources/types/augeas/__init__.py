"""The `augeas` type and its provider."""
