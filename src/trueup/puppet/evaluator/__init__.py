"""Supports the Python code that Puppet code is translated into, as it runs."""
