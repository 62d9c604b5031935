"""What one query may cost, and the error for one that is wrong."""

import re
import time
from collections.abc import Iterable

import regex

from trueup.model.diagnostics import LimitError, TrueupError
from trueup.model.values import Json
from trueup.server import documents

MAX_LENGTH = 1024 * 1024
MAX_DEPTH = 50
MAX_COLUMNS = 200
MAX_BYTES = 512 * 1024 * 1024  # of the rows that are held at once
MAX_SECONDS = 60.0
MAX_PATTERN_SIZE = 100_000  # of all its patterns, with their counts written out

# Roughly what Python takes for a row, for a value in it, and for a byte of nested JSON.
_ROW_BYTES, _VALUE_BYTES, _NESTED_BYTES = 200, 60, 4
_MAX_CACHED_PATTERN_SIZE = 1000


class QueryError(TrueupError):
    pass


class Budget:
    """The time and memory of one query, with its subqueries."""

    def __init__(self) -> None:
        self._end = time.monotonic() + MAX_SECONDS
        self._bytes = self._pattern_size = 0

    def check_time(self) -> None:
        if time.monotonic() > self._end:
            raise LimitError(
                f"the query took over {MAX_SECONDS:g} s", hint="narrow it by certname, type or time"
            )

    def hold(self, row: Iterable[Json]) -> int:
        """Returns what to `release` if the row is dropped."""
        before = self._bytes
        self._bytes += _ROW_BYTES
        for value in row:
            self._bytes += _VALUE_BYTES
            if isinstance(value, str):
                self._bytes += len(value)
            elif isinstance(value, dict | list):
                self._bytes += _NESTED_BYTES * len(documents.encode(value))
            if self._bytes > MAX_BYTES:
                raise LimitError(
                    f"the query's rows take over {MAX_BYTES >> 20} MiB",
                    hint="narrow it, name only the columns that you need, or add a limit",
                )
        return self._bytes - before

    def release(self, size: int) -> None:
        self._bytes -= size

    def pattern(self, text: str) -> regex.Pattern[str]:
        self._pattern_size += _written_out(text)
        if self._pattern_size > MAX_PATTERN_SIZE:
            raise LimitError("the query's patterns are too large", hint="use `in` for a list of values")
        return compile_pattern(text)


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise LimitError(f"the query is nested more than {MAX_DEPTH} deep")


def compile_pattern(pattern: str) -> regex.Pattern[str]:
    if re.search(
        r"(?<!\\)(?:\\\\)*\(\?(?:R|[-+]?\d|&|P[>&])", pattern
    ):  # it can fill memory within a timeout
        raise QueryError(f"{pattern[:100]!r} calls one of its own groups, which is not supported")
    is_small = _written_out(pattern) <= _MAX_CACHED_PATTERN_SIZE
    try:
        return regex.compile(pattern, cache_pattern=is_small)
    except (regex.error, RecursionError, ValueError) as error:
        raise QueryError(f"{pattern[:100]!r} is not a regular expression: {error}") from error


def _written_out(pattern: str) -> int:
    """`regex` writes out what must repeat, so `(a{10000}){10000}` takes gigabytes. This overestimates."""
    may_have_comments = "\n" in pattern and "#" in pattern  # after `(?x)`, they hide digits and brackets
    if may_have_comments and re.search(r"\{[\d\s]*#", pattern):
        raise QueryError(f"a count in {pattern[:100]!r} may not hold a comment")
    size = len(pattern)
    for repeat in re.finditer(r"(?:([)}])\s*)?\{([\d\s]*)|\)\s*[+#]", pattern):
        count = 2 if repeat[2] is None else max(1, int("".join(repeat[2].split()).lstrip("0")[:10] or 1))
        of_group = repeat[1] or repeat[2] is None or may_have_comments
        size += (count - 1) * (size if of_group else len(pattern))
        if size > MAX_PATTERN_SIZE:
            break
    if size > MAX_PATTERN_SIZE:
        raise LimitError(f"{pattern[:100]!r} or its counts are too large", hint="use + or * for some")
    return size
