"""The `yumrepo` type and its provider."""
