"""How often one client may ask, and how much at once."""

from __future__ import annotations

import contextlib
import math
import time
from collections import Counter
from collections.abc import Iterator

from aiohttp import web

from trueup.server.errors import RateLimitError

WINDOW_SECONDS = 60
UPLOADS_AT_ONCE = 4
SMALL_BODY_BYTES = 64 * 1024


class RateLimit:
    """Counts by the minute, which keeps no more than one minute's clients in memory."""

    def __init__(self, per_minute: int) -> None:
        self._limit = per_minute
        self._counts: Counter[str] = Counter()
        self._ends_at = 0.0

    def charge(self, client: str) -> None:
        now = time.monotonic()
        if now >= self._ends_at:
            self._counts, self._ends_at = Counter(), now + WINDOW_SECONDS
        if 0 < self._limit <= self._counts[client]:
            raise RateLimitError(
                f"{client} has made the {self._limit} requests that it may in a minute",
                retry_after=math.ceil(self._ends_at - now),
            )
        self._counts[client] += 1

    def refund(self, client: str) -> None:
        self._counts[client] -= 1


class UploadLimit:
    """Keeps one node from filling the memory with many bodies that are each within the limit."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    @contextlib.contextmanager
    def upload(self, node: str) -> Iterator[None]:
        if self._counts[node] >= UPLOADS_AT_ONCE:
            raise RateLimitError(f"{node} has {UPLOADS_AT_ONCE} uploads under way already")
        self._counts[node] += 1
        try:
            yield
        finally:
            self._counts[node] -= 1
            if not self._counts[node]:
                del self._counts[node]


def may_be_large(request: web.Request) -> bool:
    size_is_unknown = "Content-Encoding" in request.headers or "Transfer-Encoding" in request.headers
    return size_is_unknown or (request.content_length or 0) > SMALL_BODY_BYTES
