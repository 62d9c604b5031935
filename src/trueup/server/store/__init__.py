"""What the servers of one fleet share, in SQLite or PostgreSQL.

The modules named after tables hold plain functions that take a `Transaction`; `Store` runs them off the loop.
"""
