"""What the push of a manifest and that of a recipe share: one session with a host, and its report."""

import time
from abc import ABC, abstractmethod
from contextlib import closing
from typing import NamedTuple

from trueup.ansible.connection import Connection
from trueup.dialect.run import Observer, Run
from trueup.engine.settings import Options
from trueup.model import report_wire
from trueup.model.diagnostics import Diagnostic, TrueupError, explain
from trueup.model.report import Report
from trueup.model.target import Unreachable
from trueup.model.values import Json
from trueup.push.session import Session

INSTALL_HINT = "`trueup bootstrap --install-only` installs it"


class Pushed(NamedTuple):
    report: Report
    ending: str  # "ok", "failed" or "unreachable"


class HostPush(ABC):
    def __init__(
        self, connection: Connection, session: Session, options: Options, observer: Observer
    ) -> None:
        self._name, self._become = connection.name.lower(), connection.become
        self._session = session
        # Its report is all that there is to show if the host's own never comes.
        self._so_far = Run(self._name, options, observer)

    def push(self) -> Pushed:
        started = time.monotonic()
        try:
            with closing(self._session):
                report = report_wire.from_wire(self._perform())
            report.host, report.logs = self._name, self._so_far.report.logs + report.logs
            ending = "failed" if report.status == "failed" else "ok"
        except Exception as error:
            self._so_far.say(explain(error))
            report, ending = (
                self._so_far.report,
                "unreachable" if isinstance(error, Unreachable) else "failed",
            )
        report.timings["total"] = time.monotonic() - started
        return Pushed(report, ending)

    @abstractmethod
    def _perform(self) -> Json:
        """Returns the host's report."""

    def _obstacle(self) -> str | None:
        """Why the host's own trueup cannot be used, if it cannot."""
        self._session.connect()  # so that a failure to connect is not taken for that
        try:
            self._session.call("builtins:bool", None, self._become, installed=True)
        except Unreachable:
            raise
        except TrueupError as error:
            return error.message
        return None

    def _hear(self, topic: str, data: Json) -> None:
        if topic == "warning":
            self._so_far.say(Diagnostic(str(data), severity="warning"))
            return
        news = report_wire.from_wire(data)
        self._so_far.report.resources += news.resources
        for entry in news.logs:
            self._so_far.observer.on_log(entry)
        for result in news.resources:
            self._so_far.observer.on_result(result)
