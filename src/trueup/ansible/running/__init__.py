"""Plays in progress."""
