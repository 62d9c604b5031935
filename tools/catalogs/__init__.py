"""Measure a Puppet compiler against the catalogs that real Puppet 8 makes. See docs/testing.md."""
