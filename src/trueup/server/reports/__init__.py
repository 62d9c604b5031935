"""Taking reports in, and passing them on."""
