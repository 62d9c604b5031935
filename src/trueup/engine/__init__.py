"""Converges a host on a catalog: order, comparison, noop, diffs, redaction, refreshes and the report."""
