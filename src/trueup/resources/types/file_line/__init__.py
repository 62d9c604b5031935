"""The `file_line` type."""
