"""Everything that a run says passes through here, to be redacted, put in the report and shown."""

from __future__ import annotations

from trueup.engine.nodes import Step
from trueup.engine.redaction import Redactor
from trueup.engine.settings import Services
from trueup.model.diagnostics import TrueupError
from trueup.model.report import Event, LogEntry, Report
from trueup.resources.resource import Resource


class Journal:
    def __init__(self, report: Report, services: Services) -> None:
        self.redactor = Redactor()
        self._report = report
        self._on_log = services.on_log
        self._on_result = services.on_result

    def turn_to(self, report: Report) -> None:
        """For a later re-check, whose results are shown only once it is known which are news."""
        self._report, self._on_result = report, None

    def log(self, level: str, message: str, subject: Resource | None = None) -> None:
        entry = LogEntry(level, self.redactor.clean(message))
        if subject is not None:
            entry.source = str(subject.ref)
            if declaration := subject.declaration:
                entry.location = declaration.location
                if level == "notice":
                    entry.level = declaration.parameters.get("loglevel", level).replace("verbose", "info")
        if entry.level != "debug":
            self._report.logs.append(entry)
        if self._on_log:
            self._on_log(entry)

    def record(self, step: Step, event: Event) -> None:
        failed = event.status == "failure"
        self.redactor.clean_event(event, step.resource if failed else None)
        step.result.events.append(event)
        if failed:
            step.blocked_by = step.result.ref
        source = f"{step.key}/{event.property}" if event.property else step.key
        level = "err" if failed else step.loglevel
        self._report.logs.append(LogEntry(level, event.message, source, step.result.location))

    def fail(self, step: Step, message: str) -> None:
        self.record(step, Event("failure", message))

    def finish(self, step: Step) -> None:
        step.done = True
        self._report.resources.append(step.result)
        if self._on_result:
            self._on_result(step.result)

    def abort(self, error: TrueupError) -> None:
        """Notes an error that ends the run, and makes it fit to be shown by whoever catches it."""
        error.message = self.redactor.clean(error.message)
        self._report.logs.append(LogEntry("err", error.message, location=error.location))
