"""An operator's request to leave the node, or some resources, alone for a while."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from trueup.engine.state import StateFile
from trueup.host.locks import locked
from trueup.model.documents import Document
from trueup.model.refs import Ref
from trueup.model.report import ResourceResult

FILE = "pauses.json"
WHOLE_NODE = "*"


class Pause(NamedTuple):
    subject: str  # WHOLE_NODE, or a reference to a resource, a class or a defined resource
    until: float
    reason: str
    by: str

    def covers(self, result: ResourceResult) -> bool:
        if self.subject in (WHOLE_NODE, str(result.ref), *result.containers):
            return True
        ref = Ref.parse(self.subject)
        # What a recursive directory holds goes with it.
        within = ref.type == result.ref.type == "File" and result.ref.title.startswith(f"{ref.title}/")
        return within or (ref.type == "Class" and ref.title in result.containers)


class Pauses:
    def __init__(self, state_dir: str, warn: Callable[[str], None]) -> None:
        self._state_dir = state_dir
        self._warn = warn
        self.path = os.path.join(state_dir, FILE)

    def current(self) -> list[Pause]:
        entries = StateFile(self._state_dir, FILE, self._warn).entries
        pauses = [_read(subject, Document(entry, self.path)) for subject, entry in entries.items()]
        return [pause for pause in pauses if pause.until > time.time()]

    def add(self, pauses: Sequence[Pause]) -> None:
        self._rewrite(lambda current: [*current, *pauses])

    def lift(self, subjects: Collection[str]) -> list[Pause]:
        """All of them, if no subject is given. Returns those that were lifted."""
        before = self._rewrite(lambda current: [p for p in current if subjects and p.subject not in subjects])
        return [pause for pause in before if not subjects or pause.subject in subjects]

    def _rewrite(self, change: Callable[[list[Pause]], list[Pause]]) -> list[Pause]:
        os.makedirs(self._state_dir, 0o700, exist_ok=True)
        # Not the run lock: an operator must be able to pause in the middle of a run.
        with locked(os.path.join(self._state_dir, "pauses.lock"), wait=10):
            before, file = self.current(), StateFile(self._state_dir, FILE, self._warn)
            file.entries = {
                pause.subject: {"until": pause.until, "reason": pause.reason, "by": pause.by}
                for pause in change(before)
            }
            file.save()
        return before

    def hold(self, result: ResourceResult) -> str | None:
        """For `Options.hold`. It reads the file each time, so a pause also stops a run that is under way."""
        return "paused" if any(pause.covers(result) for pause in self.current()) else None


def _read(subject: str, fields: Document) -> Pause:
    return Pause(subject, fields.number("until"), fields.required("reason", str), fields.required("by", str))
