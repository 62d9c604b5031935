"""The built-in types: one module or folder for each."""
