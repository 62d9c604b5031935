"""Proof, by `stat` alone, that files have not changed."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterable
from typing import NamedTuple

# A file this young may be written again without its timestamps moving, so they prove nothing yet.
SETTLING_NS = 2_000_000_000


class Stamps(NamedTuple):
    """Take them before reading the files. While they `hold`, reading again would give the same."""

    paths: tuple[str, ...]
    summary: int

    @classmethod
    def take(cls, paths: Iterable[str]) -> Stamps | None:
        """None if something changed too recently to tell. A folder's stamp covers the names in it."""
        witnesses = tuple(sorted({sys.intern(_witness(path)) for path in paths}))
        settled = time.time_ns() - SETTLING_NS
        stamps = tuple(map(_stamp, witnesses))
        if any(stamp and stamp[0] > settled for stamp in stamps):
            return None
        return cls(witnesses, hash(stamps))

    def hold(self) -> bool:
        return hash(tuple(map(_stamp, self.paths))) == self.summary


class Sweep:
    """Checks stamps on behalf of many requests. Only the event loop may use it."""

    __slots__ = ("__weakref__", "_broken", "_stamps", "_started_at")

    def __init__(self, stamps: Stamps) -> None:
        self._stamps = stamps
        self._started_at = 0.0
        self._broken = False

    def holds_since(self, moment: float) -> bool:
        """A sweep that started after a request arrived is as good as its own, so under load few are made."""
        if not self._broken and self._started_at <= moment:
            self._started_at = time.monotonic()
            self._broken = not self._stamps.hold()
        return not self._broken


def _witness(path: str) -> str:
    """The path or, for one that is absent, the nearest folder that would change if it appeared."""
    while not os.path.lexists(path) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    return path


def _stamp(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ()
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino
