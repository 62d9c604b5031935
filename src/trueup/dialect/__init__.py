"""What the dialects share above the engine: a run and its observer, and the host as Ruby code sees it."""
