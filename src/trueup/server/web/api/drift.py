"""Drift across the fleet."""

from __future__ import annotations

from trueup.model import report_wire
from trueup.model.drift import drifts_in
from trueup.model.values import Json
from trueup.server.node_records import describe_drift
from trueup.server.operators import Role
from trueup.server.store import reports
from trueup.server.store.database import Transaction
from trueup.server.store.journals import Position
from trueup.server.web.api.endpoint import Call, Field, list_of, shape
from trueup.server.web.api.paging import Window, abridged, listing

_MAX_TEXT = 64_000


async def list_drift(call: Call) -> Json:
    """What drifted, who did it and what was done, latest first."""
    window = Window.of(call)
    found = await call.parts.store.read(_latest, call.fields.get("node"), window)
    return window.page(found, lambda entry: entry[0], lambda entry: entry[1])


def _latest(transaction: Transaction, node: str | None, window: Window) -> list[tuple[Position, Json]]:
    """An entry's position is that of its report, and its place in that."""
    found: list[tuple[Position, Json]] = []
    # The report in which the last page ended comes again, and may have nothing more.
    for summary in reports.summaries(
        transaction, limit=window.wanted + 1, after=window.after, node=node, only_drifted=True
    ):
        drifts = drifts_in(report_wire.from_wire(reports.document(transaction, summary.id)))
        for number, drift in reversed(list(enumerate(drifts))):
            position = (summary.started_at, f"{summary.id}{number:08}")
            if len(found) < window.wanted and (window.after is None or position < window.after):
                found.append((position, abridged(describe_drift(drift), _MAX_TEXT)))
        if len(found) >= window.wanted:
            break
    return found


_DRIFT = shape(
    **dict.fromkeys(["id", "node", "resource"], "string"),
    at="time",
    action={"enum": ["repaired", "failed", "reported", "paused", "fight"]},
    changes=list_of("string"),
    diff="string?",
    culprit="object?",
    kept="string?",
)
_FIELDS = {"node": Field(str, "Only this node's.")}

ENDPOINTS = [listing("/drift", Role.VIEWER, list_drift, _DRIFT, _FIELDS)]
