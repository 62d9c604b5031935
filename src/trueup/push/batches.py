"""Gives hosts their turns, a batch at a time."""

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from trueup.model.batching import Batching


class Tally(NamedTuple):
    endings: dict[str, str]  # of every host, in order
    stopped: str | None  # why some were skipped


def in_batches(hosts: Sequence[str], batching: Batching, forks: int, turn: Callable[[str], str]) -> Tally:
    """`turn` does a host's work in a thread, and gives one of `ENDINGS`."""
    endings = dict.fromkeys(hosts, "skipped")
    with ThreadPoolExecutor(max(1, forks), "host") as threads:
        for batch in batching.batches(hosts):
            if reason := batching.reason_to_stop(Counter(endings.values()), len(hosts)):
                return Tally(endings, reason)
            endings.update(zip(batch, threads.map(turn, batch), strict=True))
    return Tally(endings, None)
