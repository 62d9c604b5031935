"""Hiera 5: layered data, merges, interpolation and back ends."""
