"""Translates a syntax tree into Python code. Source text only ever becomes constants in it."""
