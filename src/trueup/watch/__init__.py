"""Turn kernel and systemd events into re-checks, with back-off."""
