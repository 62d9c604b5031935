"""The `sshkey` type and its provider."""
