"""Files built from fragments, as the concat module declares them."""
