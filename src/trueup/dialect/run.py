"""One run on this host, in any dialect, and whoever watches it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from trueup.engine.redaction import Redactor
from trueup.engine.settings import Options
from trueup.engine.standing import Standing
from trueup.model.diagnostics import Diagnostic, explain
from trueup.model.report import LogEntry, Report, ResourceResult, new_transaction_uuid
from trueup.watch.journal import DriftJournal


class Observer(NamedTuple):
    """Whoever watches a run as it goes."""

    on_message: Callable[[Diagnostic], None]
    on_log: Callable[[LogEntry], None]
    on_result: Callable[[ResourceResult], None]
    should_stop: Callable[[], bool]


class Run:
    """Keeps the report, so that all that the user is told also reaches it."""

    def __init__(self, host: str, options: Options, observer: Observer) -> None:
        self.options = options
        self.observer = observer
        self._started = time.monotonic()
        self.report = Report(host, new_transaction_uuid(), noop=options.noop)
        self.standing: Standing | None = None  # once a catalog has been applied to its end
        self.secrets = Redactor()  # what a dialect's code has decrypted

    def say(self, message: Diagnostic) -> None:
        if message.severity not in ("debug", "info"):
            level = "err" if message.severity == "error" else message.severity
            self.report.logs.append(LogEntry(level, message.message, location=message.location))
        self.observer.on_message(message)

    @contextmanager
    def timing(self, phase: str) -> Iterator[None]:
        start = time.monotonic()
        try:
            yield
        finally:
            self.report.timings[phase] = self.report.timings.get(phase, 0) + time.monotonic() - start

    def finish(self, state_dir: str) -> Report:
        try:
            DriftJournal(state_dir).record(self.report)
        except OSError as error:
            message = f"the drift journal could not be written: {explain(error).message}"
            self.say(Diagnostic(message, severity="warning"))
        self.report.timings["total"] = time.monotonic() - self._started
        return self.report
