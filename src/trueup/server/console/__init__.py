"""The web console: pages for people, on a listener of its own."""
