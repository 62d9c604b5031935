"""Makes plans, in workers that are shut away from the keys: on a server, and without one."""
