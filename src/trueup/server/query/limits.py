"""What one query may cost, and the error for one that is wrong."""

import time

from trueup.model.diagnostics import LimitError, TrueupError

MAX_LENGTH = 1024 * 1024
MAX_DEPTH = 50
MAX_ROWS = 1_000_000  # held at once
MAX_SECONDS = 60.0


class QueryError(TrueupError):
    pass


class Deadline:
    def __init__(self) -> None:
        self._end = time.monotonic() + MAX_SECONDS

    def check(self) -> None:
        if time.monotonic() > self._end:
            raise LimitError(
                f"the query took over {MAX_SECONDS:g} s", hint="narrow it by certname, type or time"
            )


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise LimitError(f"the query is nested more than {MAX_DEPTH} deep")
