"""How work is spread over nodes, and when it stops. Work over SSH and through a server both follow this."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from trueup.model.diagnostics import FormatError

# How a node's turn can end. "unknown": a step began, and nothing more was heard of it.
FAILURES = ("failed", "unhealthy", "unreachable", "unknown")
ENDINGS = ("ok", *FAILURES, "skipped")


class Share(NamedTuple):
    """A number of nodes, or a percentage of all."""

    number: int
    percent: bool = False

    @classmethod
    def parse(cls, text: str) -> Share:
        digits, percent = text.strip().removesuffix("%"), text.strip().endswith("%")
        if not (digits.isdecimal() and len(digits) < 10) or (percent and int(digits) > 100):
            raise FormatError(f"{text!r} is neither a number of nodes nor a percentage such as 25%")
        return cls(int(digits), percent)

    def of(self, total: int) -> int:
        return total * self.number // 100 if self.percent else self.number

    def __str__(self) -> str:
        return f"{self.number}%" if self.percent else str(self.number)


class Batching(NamedTuple):
    size: Share = Share(100, percent=True)
    max_failures: Share = Share(0)

    def batches(self, nodes: Sequence[str]) -> list[Sequence[str]]:
        size = max(1, self.size.of(len(nodes)))
        return [nodes[start : start + size] for start in range(0, len(nodes), size)]

    def reason_to_stop(self, endings: Mapping[str, int], total: int) -> str | None:
        """Asked after each batch, with how many nodes have had each ending so far."""
        if endings.get("unhealthy"):
            return "a health check failed"
        failures, allowed = sum(endings.get(ending, 0) for ending in FAILURES), self.max_failures.of(total)
        return f"{failures} failed, and the limit is {allowed}" if failures > allowed else None
