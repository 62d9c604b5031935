"""The node, and its attributes at each level of precedence."""
