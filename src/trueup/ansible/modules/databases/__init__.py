"""Modules for databases. They work through each database's own client, and so need no Python driver."""
