"""The far end of a session. It travels with the node runtime: standard library only, Python 3.9."""
