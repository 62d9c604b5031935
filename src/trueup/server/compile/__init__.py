"""Catalogs: compiled in worker processes, and reused while all that they read is unchanged."""
