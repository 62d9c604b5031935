"""The server: certificates, catalogs, files and reports for nodes, and an API for operators."""
