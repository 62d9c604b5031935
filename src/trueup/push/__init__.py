"""Work on other hosts over SSH, with nothing installed there but Python."""
