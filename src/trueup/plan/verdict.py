"""What a plan found for one node, by compiling for it or by a noop run on it."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from trueup.model.catalog import Catalog
from trueup.model.diagnostics import FormatError
from trueup.model.documents import Document
from trueup.model.report import Report, ResourceResult
from trueup.model.values import Json
from trueup.plan.document import OUTCOMES, Change, Detail, change_from_wire

LEFT_OUT_TAG = "trueup::left_out"  # on the resources that a noop run is to skip

_MAX_TEXT_CHARACTERS = 400
_MAX_PROBLEMS = 5


class Verdict(NamedTuple):
    outcome: str
    changes: Sequence[Change] = ()
    problem: str | None = None
    notes: Sequence[str] = ()  # each completes "For 3 nodes, ..."
    collects: Sequence[str] = ()  # the types of other nodes' exports that it looks at
    exports: Sequence[Sequence[Json]] = ()  # before and after, in wire form, if it has any
    compiles: int = 0

    def to_wire(self) -> Json:
        return {**self._asdict(), "changes": [change.to_wire() for change in self.changes]}

    @classmethod
    def of_failure(cls, before: str | None, after: str | None) -> Verdict:
        """From why each version fails. At least one does."""
        if before is None:
            return cls("broken", problem=after)
        if after is None:
            return cls("mended", problem=before)
        return cls("unknown", problem=f"It fails before and after: {after}")

    @classmethod
    def read(cls, fields: Document) -> Verdict:
        outcome, exports = fields.required("outcome", str), fields.items("exports")
        if outcome not in OUTCOMES or len(exports) not in (0, 2):
            raise FormatError("a node's verdict makes no sense")
        for side in exports:
            Catalog.from_wire({"name": "", "resources": side})
        return cls(
            outcome=outcome,
            changes=[change_from_wire(change) for change in fields.items("changes")],
            problem=fields.optional("problem", str),
            notes=fields.strings("notes"),
            collects=fields.strings("collects"),
            exports=exports,
            compiles=fields.optional("compiles", int) or 0,
        )


def essence(resources: Sequence[Json]) -> str:
    """Equal for resources that differ only in where they were declared."""
    unplaced = [{**each, "file": None, "line": None} for each in resources]
    return json.dumps(unplaced)


def noop_verdict(report: Report, doubts: Sequence[str], room: int) -> Verdict:
    """With as many changes as fit `room` characters of JSON, besides the problem.

    What was found on the node is left out: it may be a secret that the new code does not know for one.
    """
    changes: list[Change] = []
    found = [_pending_change(result) for result in report.resources if result.pending]
    for change in found:
        if (room := room - len(json.dumps(change.to_wire())) - 2) < 0:
            changes.append(Change(f"{len(found) - len(changes)} more resources, by a noop run,", "changed"))
            break
        changes.append(change)
    if report.status == "failed":
        return Verdict("broken", changes, _problem("The noop run failed:", list(_failures(report))))
    if doubts:
        return Verdict("changed" if changes else "unknown", changes, _problem("The noop run warned:", doubts))
    return Verdict("changed" if changes else "unaffected", changes)


def _pending_change(result: ResourceResult) -> Change:
    subject = f"{str(result.ref)[:_MAX_TEXT_CHARACTERS]}, by a noop run,"
    events = [event for event in result.events if event.status == "noop"]
    details = [
        Detail(event.property, after=json.dumps(event.desired, ensure_ascii=False)[:_MAX_TEXT_CHARACTERS])
        for event in events
        if event.property and event.desired is not None
    ]
    if result.uncertain:
        details.append(Detail("uncertain", after=result.uncertain))
    only_refreshed = all(event.message.startswith("refreshed") for event in events)
    return Change(subject, "refreshed" if only_refreshed else "changed", tuple(details))


def _failures(report: Report) -> Iterator[str]:
    failed = [result for result in report.resources if result.failed]
    for result in failed:
        place = f"{result.location}: " if result.location else ""
        yield from (
            f"{place}{result.ref}: {each.message}" for each in result.events if each.status == "failure"
        )
    yield from (entry.message for entry in report.logs if entry.level == "err" and not failed)


def _problem(heading: str, lines: Sequence[str]) -> str:
    return "\n".join([heading, *(line[:_MAX_TEXT_CHARACTERS] for line in lines[:_MAX_PROBLEMS])])
