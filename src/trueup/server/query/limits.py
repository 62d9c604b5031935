"""What one query may cost."""

import time
from collections.abc import Iterable

import regex

from trueup.model.diagnostics import LimitError
from trueup.model.values import Json
from trueup.server import documents
from trueup.server.query import patterns

MAX_LENGTH = 1024 * 1024
MAX_DEPTH = 50
MAX_COLUMNS = 200
MAX_BYTES = 512 * 1024 * 1024  # of the rows that are held at once
MAX_SECONDS = 60.0

# Roughly what Python takes for a row, for a value in it, and for a byte of nested JSON.
_ROW_BYTES, _VALUE_BYTES, _NESTED_BYTES = 200, 60, 4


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
        self._pattern_size += patterns.written_out(text)
        if self._pattern_size > patterns.MAX_SIZE:
            raise LimitError("the query's patterns are too large", hint="use `in` for a list of values")
        return patterns.compile_pattern(text)


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise LimitError(f"the query is nested more than {MAX_DEPTH} deep")
