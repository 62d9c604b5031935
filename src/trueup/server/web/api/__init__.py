"""The operators' API, under /api/v1."""
