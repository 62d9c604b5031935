"""Deliver reports. Those that no server takes wait on disk."""

import json
import time
from collections.abc import Callable
from contextlib import suppress

from trueup.agent.connection import RefusedError, ServerError
from trueup.agent.routes import Routes
from trueup.agent.state import AgentState
from trueup.model import report_wire
from trueup.model.diagnostics import Diagnostic, FormatError
from trueup.model.documents import Document
from trueup.model.report import Report

MAX_REPORTS = 500  # ten days of runs; the oldest give way

_FOLDER = "spool"
_NEVER_ACCEPTED = (400, 413)


class Spool:
    """A report may be sent twice if the agent dies just after sending it. Servers keep it once."""

    def __init__(self, state: AgentState, say: Callable[[Diagnostic], None]) -> None:
        self._state = state
        self._say = say

    def deliver(self, routes: Routes, report: Report) -> None:
        """Send those that wait, oldest first, then this one. Raises ServerError if some must wait on."""
        is_kept = False
        if report.status != "unchanged":  # news must outlive a kill while a server is slow to take it
            with suppress(OSError):
                self.keep(report)
                is_kept = True
        try:
            self.flush(routes)
            if not is_kept:
                self.send(routes, report)
        except ServerError:
            if not is_kept:
                self.keep(report)
            raise

    def send(self, routes: Routes, report: Report) -> None:
        """Straight from memory, so that a node with a full disk can still say so."""
        self._send(routes, report.environment, _encoded(report))

    def keep(self, report: Report) -> None:
        waiting = self._state.names(_FOLDER)
        # The names keep their order, even if the clock is put back.
        number = max([time.time_ns(), *(int(name[:20]) + 1 for name in waiting if name[:20].isdecimal())])
        self._state.write(f"{_FOLDER}/{number:020}.json", _encoded(report))
        for name in waiting[: max(0, len(waiting) + 1 - MAX_REPORTS)]:
            self._state.remove(f"{_FOLDER}/{name}")
            self._warn_dropped(f"more than {MAX_REPORTS} were waiting")

    def flush(self, routes: Routes) -> None:
        """A file that a kill left under its staging name is a whole report too."""
        for name in (f"{_FOLDER}/{name}" for name in self._state.names(_FOLDER)):
            if (content := self._state.read(name)) is not None:  # unless another sender was quicker
                try:
                    environment = Document(json.loads(content), "a report").required("environment", str)
                except (ValueError, FormatError):
                    self._warn_dropped(f"{self._state.path(name)} is damaged")
                else:
                    self._send(routes, environment, content)
            self._state.remove(name)

    def _send(self, routes: Routes, environment: str, content: bytes) -> None:
        try:
            routes.send_report(environment, content)
        except RefusedError as error:
            if error.status not in _NEVER_ACCEPTED:
                raise
            self._warn_dropped(error.message)

    def _warn_dropped(self, reason: str) -> None:
        self._say(Diagnostic(f"dropped an undelivered report: {reason}", severity="warning"))


def _encoded(report: Report) -> bytes:
    return json.dumps(report_wire.to_wire(report)).encode()
