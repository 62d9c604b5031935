"""What one query may cost, and the error for one that is wrong."""

import re
import time

import regex

from trueup.model.diagnostics import LimitError, TrueupError

MAX_LENGTH = 1024 * 1024
MAX_DEPTH = 50
MAX_ROWS = 1_000_000  # held at once
MAX_SECONDS = 60.0
MAX_PATTERN_SIZE = 1_000_000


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


def compile_pattern(pattern: str) -> regex.Pattern[str]:
    _check_repeats(pattern)
    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError, ValueError) as error:
        raise QueryError(f"{pattern!r} is not a regular expression: {error}") from error


def _check_repeats(pattern: str) -> None:
    """`regex` writes out what must repeat, so `(a{10000}){10000}` takes gigabytes. This overestimates."""
    if "\n" in pattern and re.search(r"\{[\d\s]*#", pattern):  # after `(?x)`, it could hide more digits
        raise QueryError(f"a count in {pattern[:100]!r} may not hold a comment")
    size = len(pattern)
    for repeat in re.finditer(r"\{([\d\s]*)|\)\s*[+#]", pattern):
        size *= 2 if repeat[1] is None else max(1, int("".join(repeat[1].split())[:10] or 1))
        if size > MAX_PATTERN_SIZE:
            raise LimitError(f"the counts in {pattern[:100]!r} are too large", hint="use + or * for some")
