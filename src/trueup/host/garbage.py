"""Tunes Python's collector for a process in which nearly all that is made lives to the end."""

import atexit
import gc

_OBJECTS_BEFORE_COLLECTING = 50_000


def collect_rarely() -> None:
    """Searching for garbage, on the way and again at exit, is a fifth of a run that changes nothing."""
    gc.set_threshold(_OBJECTS_BEFORE_COLLECTING)
    atexit.register(gc.freeze)
