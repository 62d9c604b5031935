"""The functions that are built into the Puppet language, but for those that work on the catalog or on Hiera."""
