"""Notices a fight, in which something keeps undoing a repair, and spaces the repairs out."""

from collections import deque
from typing import NamedTuple

FIRST_DELAY = 10.0
LONGEST_DELAY = 1800.0


class Allowance(NamedTuple):
    repairs: int
    seconds: float


QUIET = Allowance(10, 60.0)  # for a repair that only rewrites something
DISRUPTIVE = Allowance(5, 600.0)  # for a start, a restart or another refresh


class _Record:
    def __init__(self, allowance: Allowance) -> None:
        self.times: deque[float] = deque(maxlen=allowance.repairs)
        self.delay = 0.0


class Backoff:
    """Times are those of a monotonic clock, passed in."""

    def __init__(self) -> None:
        self._records: dict[str, _Record] = {}

    def note(self, key: str, allowance: Allowance, now: float) -> None:
        record = self._records.get(key)
        if record is None or now > record.times[-1] + record.delay + allowance.seconds:
            record = self._records[key] = _Record(allowance)  # the other side has given up
        record.times.append(now)
        if record.delay:
            record.delay = min(2 * record.delay, LONGEST_DELAY)
        elif len(record.times) >= allowance.repairs and now - record.times[0] <= allowance.seconds:
            record.delay = FIRST_DELAY

    def not_before(self, key: str) -> float:
        record = self._records.get(key)
        return record.times[-1] + record.delay if record and record.delay else 0.0

    def keep_only(self, keys: set[str]) -> None:
        self._records = {key: record for key, record in self._records.items() if key in keys}
