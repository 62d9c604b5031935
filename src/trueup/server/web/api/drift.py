"""Drift across the fleet."""

from __future__ import annotations

from trueup.model import report_wire
from trueup.model.diagnostics import FormatError
from trueup.model.drift import drifts_in
from trueup.model.values import Json
from trueup.server.operators import Role
from trueup.server.store import reports
from trueup.server.store.database import Transaction
from trueup.server.web.api.endpoint import Call, Endpoint, Field, list_of, shape

_MAX_LIMIT = 1000


async def list_drift(call: Call) -> Json:
    """What drifted, who did it and what was done, latest first. `time` is in seconds since 1970."""
    limit = call.fields.get("limit", 20)
    if not 0 < limit <= _MAX_LIMIT:
        raise FormatError(f"'limit' should be between 1 and {_MAX_LIMIT}")
    return await call.parts.store.read(_latest, call.fields.get("node"), limit)


def _latest(transaction: Transaction, node: str | None, limit: int) -> list[Json]:
    found: list[Json] = []
    for summary in reports.summaries(transaction, limit=limit, node=node, only_drifted=True):
        report = report_wire.from_wire(reports.document(transaction, summary.id))
        found += [drift.to_wire() for drift in reversed(drifts_in(report))]
        if len(found) >= limit:
            break
    return found[:limit]


_DRIFT = shape(
    **dict.fromkeys(["id", "node", "resource"], "string"),
    time="number",
    action={"enum": ["repaired", "failed", "reported", "paused", "fight"]},
    changes=list_of("string"),
    diff="string?",
    culprit="object?",
    kept="string?",
)
_FIELDS = {"node": Field(str, "Only this node's."), "limit": Field(int, "At most so many; by default 20.")}

ENDPOINTS = [Endpoint("GET", "/drift", Role.VIEWER, list_drift, list_of(_DRIFT), _FIELDS)]
