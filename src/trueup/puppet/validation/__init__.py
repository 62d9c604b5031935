"""Finds what trueup cannot run in Puppet code, without compiling it for any node."""
