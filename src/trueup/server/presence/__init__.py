"""Agents that keep a line open: which are connected, and waking those whose catalog has changed."""
