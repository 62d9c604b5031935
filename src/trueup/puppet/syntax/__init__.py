"""Puppet source text in, a checked syntax tree out."""
