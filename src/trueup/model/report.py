"""What a run did. Everything here is already redacted, and fit to be shown and stored."""

from __future__ import annotations

import os
import time
from typing import Literal, NamedTuple

from trueup.model.diagnostics import Location
from trueup.model.documents import Document
from trueup.model.fields import Fields, fresh
from trueup.model.refs import Ref
from trueup.model.values import Json

EventStatus = Literal["success", "failure", "noop", "audit"]


class Event(Fields):
    """One property that differed, or a failure that belongs to no property."""

    status: EventStatus
    message: str
    property: str | None = None
    previous: Json = None
    desired: Json = None
    corrective: bool = False  # the host drifted, while the code still asked for the same
    redacted: bool = False
    diff: str | None = None
    time: float = fresh(factory=time.time)


class Culprit(NamedTuple):
    """The process that changed a resource, as far as the kernel told."""

    pid: int
    program: str | None = None  # None if it was gone before it could be looked at
    command: str | None = None
    user: str | None = None  # whom it ran as
    login: str | None = None  # who had logged in, or called sudo

    @classmethod
    def from_wire(cls, data: Json) -> Culprit | None:
        if data is None:
            return None
        fields = Document(data, "a culprit")
        return cls(fields.required("pid", int), *(fields.optional(name, str) for name in cls._fields[1:]))


class ResourceResult(Fields):
    ref: Ref
    location: Location | None = None
    containers: list[str] = fresh(factory=list)  # outermost first: Stage[main], Nginx, Site[a]
    tags: list[str] = fresh(factory=list)
    provider: str | None = None
    events: list[Event] = fresh(factory=list)
    skipped: bool = False
    refreshed: bool = False
    refresh_failed: bool = False
    seconds: float = 0.0
    held: str | None = None  # why a change waits, other than for noop: "paused", "reported" or "fight"
    kept: str | None = None  # the id of the backup of what was overwritten
    culprit: Culprit | None = None
    uncertain: str | None = None  # why a real run may differ from what noop found

    @property
    def failed(self) -> bool:
        return self.refresh_failed or self._has("failure")

    @property
    def changed(self) -> bool:
        return self.refreshed or self._has("success")

    @property
    def pending(self) -> bool:
        """Whether noop held a change back."""
        return self._has("noop")

    @property
    def corrective(self) -> bool:
        return any(event.corrective for event in self.events)

    def _has(self, status: EventStatus) -> bool:
        return any(event.status == status for event in self.events)


class LogEntry(Fields):
    level: str  # Puppet's: debug, info, notice, warning, err, alert, emerg, crit
    message: str
    source: str = "trueup"  # or the resource that it is about
    location: Location | None = None
    time: float = fresh(factory=time.time)


class Report(Fields):
    host: str
    transaction_uuid: str
    environment: str = "production"
    time: float = fresh(factory=time.time)
    configuration_version: str | int | None = None
    catalog_uuid: str | None = None
    code_id: str | None = None
    server_used: str | None = None
    cached_catalog_status: str = "not_used"  # or "on_failure", "explicitly_requested"
    noop: bool = False
    partial: bool = False  # a repair between two pulls, which may list only what had drifted
    lost_server: bool = False  # a request went unanswered, so what failed may not be the code's fault
    by_tags: bool = False  # tags chose which resources took part
    # Set only when the engine reaches its end, so a run that aborts anywhere counts as failed.
    completed: bool = False
    resources: list[ResourceResult] = fresh(factory=list)
    unlisted: int = 0  # a stock agent counts the resources that it left unchanged, and does not list them
    logs: list[LogEntry] = fresh(factory=list)
    timings: dict[str, float] = fresh(factory=dict)  # seconds by phase, and "total"

    @property
    def status(self) -> str:
        if not self.completed or any(result.failed for result in self.resources):
            return "failed"
        return "changed" if any(result.changed for result in self.resources) else "unchanged"

    @property
    def detailed_exit_code(self) -> int:
        """0 nothing changed, 1 could not run, 2 changed (or would, but for noop), 4 failures, 6 both."""
        if not self.completed:
            return 1
        changes = any(result.changed or result.pending for result in self.resources)
        return 2 * changes + 4 * any(result.failed for result in self.resources)


def new_transaction_uuid() -> str:
    # The uuid module takes 5 ms to import, which is felt in a run that changes nothing.
    digits = os.urandom(16).hex()
    return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-8{digits[17:20]}-{digits[20:]}"
