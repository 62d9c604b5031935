"""Chef's built-in resources, as adapters over the shared types."""
