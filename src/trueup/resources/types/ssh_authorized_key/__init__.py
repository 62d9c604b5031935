"""The `ssh_authorized_key` type and its provider."""
