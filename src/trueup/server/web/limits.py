"""How often one client may ask."""

from __future__ import annotations

import math
import time
from collections import Counter

from trueup.server.errors import RateLimitError

WINDOW_SECONDS = 60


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
