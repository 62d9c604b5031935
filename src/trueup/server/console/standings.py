"""One word for how each node stands."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from trueup.model.wording import counted
from trueup.server.parts import Parts
from trueup.server.presence import states
from trueup.server.store import census, nodes, presence, reports
from trueup.server.store.database import Transaction
from trueup.server.store.nodes import Condition
from trueup.server.store.presence import Sighting
from trueup.server.store.reports import RecentDrift

WORST_FIRST = (*census.EXCEPTIONS, "compliant")
MEANINGS = {
    "compliant": "Match their code",
    "corrected": "Drift repaired in the last hour",
    "failed": "The last run or repair failed",
    "silent": "No longer heard from",
    "paused": "Changes are held back",
}
_CORRECTED_FOR = 3600


class Standing(NamedTuple):
    node: Condition
    word: str
    reason: str


async def of_fleet(parts: Parts, only: str | None = None) -> list[Standing]:
    """By name."""
    await parts.check_ins.flush()
    await parts.lines.flush()
    return await parts.store.read(_read, only)


def count(standings: Iterable[Standing]) -> dict[str, int]:
    counts = Counter(standing.word for standing in standings)
    return {word: counts[word] for word in MEANINGS}


async def take_census(parts: Parts) -> None:
    if standings := await of_fleet(parts):
        await parts.store.write(census.record, time.time(), count(standings))


def _read(transaction: Transaction, only: str | None) -> list[Standing]:
    now, (ends, paused) = time.time(), presence.ends_and_pauses(transaction, only)
    drift = reports.recent_drift(transaction, now - _CORRECTED_FOR, only)
    return [
        Standing(node, "silent", "It has stopped checking in")
        if states.is_silent(node, ends.get(node.name, 0.0), now)
        else Standing(node, *_judge(node, paused.get(node.name), drift.get(node.name)))
        for node in nodes.conditions(transaction, only)
    ]


def _judge(node: Condition, sighting: Sighting | None, drift: RecentDrift | None) -> tuple[str, str]:
    if node.report_at is None:
        return "silent", "It has not reported yet"
    if node.failed:
        return "failed", f"{counted(node.failed, 'resource')} failed"
    if node.status == "failed":
        return "failed", "The run did not finish"
    if node.cached_catalog:
        return "failed", "It fell back on its cached catalog"
    # A repair is not a run, and counts only until the next one, or until a later repair works.
    if drift and drift.failed_at > max(node.report_at, drift.corrected_at):
        return "failed", "A repair failed"
    if pauses := states.pauses(sighting):
        return "paused", f"{pauses[0].by}: {pauses[0].reason}"
    if node.pending:
        return "paused", f"{counted(node.pending, 'resource')} would change"
    if drift and drift.held_at > max(node.report_at, drift.corrected_at):
        return "paused", "Drift was left as it is"
    if drift and drift.corrected_at:
        return "corrected", "Drift was repaired"
    return "compliant", ""
