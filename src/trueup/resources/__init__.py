"""Resource types, which say what a host should look like, and providers, which say how."""
