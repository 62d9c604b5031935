"""Values, references, catalogs, reports and diagnostics, with their wire forms."""
