"""Puppet's built-in functions, but for those that work on scopes, the catalog or Hiera."""
