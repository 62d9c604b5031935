"""Describes this machine, lazily, each fact under a time limit."""
