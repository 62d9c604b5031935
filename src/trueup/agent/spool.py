"""Deliver reports. Those that no server takes wait on disk."""

import json
import time
from collections.abc import Callable

from trueup.agent.connection import RefusedError, ServerError
from trueup.agent.routes import Routes
from trueup.agent.state import AgentState
from trueup.model import report_wire
from trueup.model.diagnostics import Diagnostic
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
        try:
            self.flush(routes)
            self.send(routes, report)
        except ServerError:
            self.keep(report)
            raise

    def send(self, routes: Routes, report: Report) -> None:
        """Straight from memory, so that a node with a full disk can still say so."""
        self._send(routes, report.environment, _encoded(report))

    def keep(self, report: Report) -> None:
        self._state.write(f"{_FOLDER}/{time.time_ns():020}.{report.environment}.json", _encoded(report))
        for name in self._waiting()[:-MAX_REPORTS]:
            self._state.remove(f"{_FOLDER}/{name}")
            self._warn_dropped(f"more than {MAX_REPORTS} were waiting")

    def flush(self, routes: Routes) -> None:
        for name in self._waiting():
            if content := self._state.read(f"{_FOLDER}/{name}"):  # unless another sender was quicker
                self._send(routes, name.split(".")[1], content)
            self._state.remove(f"{_FOLDER}/{name}")

    def _send(self, routes: Routes, environment: str, content: bytes) -> None:
        try:
            routes.send_report(environment, content)
        except RefusedError as error:
            if error.status not in _NEVER_ACCEPTED:
                raise
            self._warn_dropped(error.message)

    def _waiting(self) -> list[str]:
        return [name for name in self._state.names(_FOLDER) if name[0].isdigit() and name.endswith(".json")]

    def _warn_dropped(self, reason: str) -> None:
        self._say(Diagnostic(f"dropped an undelivered report: {reason}", severity="warning"))


def _encoded(report: Report) -> bytes:
    return json.dumps(report_wire.to_wire(report)).encode()
