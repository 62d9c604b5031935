"""Jobs that span the server and its agents."""
