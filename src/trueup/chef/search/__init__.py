"""Chef's search. It runs no Ruby, so the server uses it too."""
