"""Moving an environment to a commit in waves, and back if that fails."""
