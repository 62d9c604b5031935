"""Evaluates an environment's code for one node and builds its catalog."""
