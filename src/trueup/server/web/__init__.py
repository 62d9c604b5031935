"""HTTP: routes, who may use them, and the limits on requests."""
