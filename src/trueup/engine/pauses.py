"""The pauses that operators have asked for on this host."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Collection, Sequence

from trueup.engine.history import History
from trueup.engine.state import StateFile
from trueup.host.locks import locked
from trueup.model.diagnostics import TrueupError
from trueup.model.presence import WHOLE_NODE, Pause
from trueup.model.refs import Ref
from trueup.model.report import ResourceResult

FILE = "pauses.json"


class Pauses:
    def __init__(self, state_dir: str, warn: Callable[[str], None]) -> None:
        self._state_dir = state_dir
        self._warn = warn
        self.path = os.path.join(state_dir, FILE)

    def current(self) -> list[Pause]:
        pauses = map(Pause.from_wire, self._file().entries.values())
        return [pause for pause in pauses if pause.until > time.time()]

    def check_known(self, subjects: Collection[str]) -> None:
        """A mistyped name must not leave an operator believing that something is paused."""
        known = History(self._state_dir, self._warn).members()
        for subject in subjects:
            if known and subject not in known:
                from difflib import get_close_matches

                similar = get_close_matches(subject, known, n=1)
                hint = f"did you mean {similar[0]}?" if similar else "pause everything by naming no resource"
                raise TrueupError(f"no run on this host has managed {subject}", hint=hint)

    def add(self, pauses: Sequence[Pause]) -> None:
        self._rewrite(lambda current: [*current, *pauses])

    def lift(self, subjects: Collection[str]) -> list[Pause]:
        """All of them, if no subject is given. Returns those that were lifted."""
        before = self._rewrite(lambda current: [p for p in current if subjects and p.subject not in subjects])
        return [pause for pause in before if not subjects or pause.subject in subjects]

    def _file(self) -> StateFile:
        def warn(damage: str) -> None:
            self._warn(f"{damage}; `trueup pause` or `trueup resume` writes it anew")

        return StateFile(self._state_dir, FILE, warn, Pause.from_wire)

    def _rewrite(self, change: Callable[[list[Pause]], list[Pause]]) -> list[Pause]:
        os.makedirs(self._state_dir, 0o700, exist_ok=True)
        # Not the run lock: an operator must be able to pause in the middle of a run.
        with locked(os.path.join(self._state_dir, "pauses.lock"), wait=10):
            before, file = self.current(), self._file()
            file.entries = {pause.subject: pause._asdict() for pause in change(before)}
            file.save()
        return before

    def hold(self, result: ResourceResult) -> str | None:
        """For `Options.hold`. It reads the file each time, so a pause also stops a run that is under way."""
        return "paused" if any(_covers(pause.subject, result) for pause in self.current()) else None


def _covers(subject: str, result: ResourceResult) -> bool:
    if subject in (WHOLE_NODE, str(result.ref), *result.containers):
        return True
    ref = Ref.parse(subject)
    return ref.type == "Class" and ref.title[:1].upper() + ref.title[1:] in result.containers
