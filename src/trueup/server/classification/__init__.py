"""Which environment, classes and parameters a node gets."""
