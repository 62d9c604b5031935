"""Run a command, replace a file safely, take a lock: the only code that changes the machine."""
