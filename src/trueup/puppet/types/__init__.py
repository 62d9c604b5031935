"""Puppet's values and type system, and the operators of the language on them."""
