"""The agent: enrol with a server, pull catalogs, apply them and report."""
