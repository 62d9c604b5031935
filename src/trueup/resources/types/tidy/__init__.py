"""The `tidy` type."""
