"""Runs Chef cookbooks and recipes, as a driver over the engine."""
