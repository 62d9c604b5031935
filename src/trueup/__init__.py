"""Configuration management for Linux servers.

The supported Python API is `trueup.api`. Every other module is internal and may change in any release.
"""

__version__ = "0.1.0"
