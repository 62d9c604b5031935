"""Drift: a host that moved away from code which had not changed."""

from __future__ import annotations

import hashlib
from typing import NamedTuple

from trueup.model.documents import Document
from trueup.model.report import Culprit, Report, ResourceResult
from trueup.model.values import Json


class Drift(NamedTuple):
    """One resource, on one occasion. It comes from a report, so it is redacted."""

    id: str
    node: str
    time: float
    resource: str
    action: str  # "repaired", "failed", "reported", "paused" or "fight"
    changes: list[str]
    diff: str | None
    culprit: Culprit | None
    kept: str | None  # the id, among the node's backups, of the content that the repair overwrote

    def to_wire(self) -> Json:
        return {**self._asdict(), "culprit": self.culprit and self.culprit._asdict()}

    @classmethod
    def from_wire(cls, data: Json) -> Drift:
        fields = Document(data, "a drift record")
        return cls(
            id=fields.required("id", str),
            node=fields.required("node", str),
            time=fields.number("time"),
            resource=fields.required("resource", str),
            action=fields.required("action", str),
            changes=fields.strings("changes"),
            diff=fields.optional("diff", str),
            culprit=Culprit.from_wire(fields.raw("culprit")),
            kept=fields.optional("kept", str),
        )


def drifts_in(report: Report) -> list[Drift]:
    return [_drift(report, result) for result in report.resources if result.corrective]


def _drift(report: Report, result: ResourceResult) -> Drift:
    events = [event for event in result.events if event.corrective]
    key = f"{report.host} {report.transaction_uuid} {result.ref}".encode(errors="replace")
    return Drift(
        id=hashlib.sha256(key).hexdigest()[:16],
        node=report.host,
        time=events[0].time,
        resource=str(result.ref),
        action=_action(result),
        changes=[event.message for event in events],
        diff="".join(event.diff or "" for event in events) or None,
        culprit=result.culprit,
        kept=result.kept,
    )


def _action(result: ResourceResult) -> str:
    if result.failed:
        return "failed"
    if result.changed:
        return "repaired"
    return result.held if result.held in ("paused", "fight") else "reported"
