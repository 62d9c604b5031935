"""Turns Ruby source into Python code. Imported only when the cache lacks a source."""
