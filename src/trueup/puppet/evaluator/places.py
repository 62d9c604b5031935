"""Finds places in Puppet code from Python's stack.

Generated code carries the lines and columns of the Puppet code that it came from. So nothing is spent on
keeping track of the place until someone asks.
"""

from __future__ import annotations

import sys
from itertools import islice
from types import FrameType

from trueup.model.diagnostics import Location

CODE_FILENAME = "<puppet>"
PATH_VARIABLE = "PATH"
INLINE_PATH = "inline template"  # whose text may hold secrets, so the place of its call is shown in its stead


def current_location(*, with_column: bool = True) -> Location | None:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        if frame.f_code.co_filename == CODE_FILENAME and _is_from_file(frame):
            if with_column:
                return _location(frame, frame.f_lasti)
            return Location(frame.f_globals[PATH_VARIABLE], frame.f_lineno)
        frame = frame.f_back
    return None


def locations_of(error: BaseException, most: int) -> list[Location]:
    """The places that an exception has passed through, innermost first, each line once."""
    steps = []
    step = error.__traceback__
    while step is not None:
        if step.tb_frame.f_code.co_filename == CODE_FILENAME and _is_from_file(step.tb_frame):
            steps.append(step)
        step = step.tb_next
    places: dict[tuple[str, int], Location] = {}
    for step in reversed(steps):
        key = (step.tb_frame.f_globals[PATH_VARIABLE], step.tb_lineno)
        if key not in places and len(places) < most:
            places[key] = _location(step.tb_frame, step.tb_lasti)
    return list(places.values())


def _is_from_file(frame: FrameType) -> bool:
    return bool(frame.f_globals[PATH_VARIABLE] != INLINE_PATH)


def _location(frame: FrameType, instruction: int) -> Location:
    line, _, start, end = next(islice(frame.f_code.co_positions(), instruction // 2, None))
    path = frame.f_globals[PATH_VARIABLE]
    if start is None or end is None:
        return Location(path, line or 0)
    return Location(path, line or 0, start + 1, end - start)
