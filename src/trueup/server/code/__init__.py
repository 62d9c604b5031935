"""Where environments come from."""
