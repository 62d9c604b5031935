"""One run of Puppet code on this host, whether its catalog is compiled here or comes from a server."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from trueup.engine.run import Engine
from trueup.engine.settings import Options
from trueup.engine.standing import Standing
from trueup.model.catalog import Catalog
from trueup.model.diagnostics import Diagnostic, TrueupError, explain
from trueup.model.files import FileServer
from trueup.model.report import LogEntry, Report, ResourceResult, new_transaction_uuid
from trueup.puppet.plugins import Plugins
from trueup.resources.resource import Resource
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

    def apply(
        self,
        engine: Engine,
        catalog: Catalog,
        plugins: Plugins,
        files: FileServer,
        more_types: Mapping[str, type[Resource]] | None = None,
    ) -> bool:
        """False if the engine refused the catalog as invalid, and so changed nothing."""
        report, observer = self.report, self.observer
        report.environment, report.configuration_version = catalog.environment, catalog.version
        report.catalog_uuid, report.code_id = catalog.catalog_uuid, catalog.code_id
        services = plugins.services(files)._replace(
            on_log=observer.on_log, on_result=observer.on_result, should_stop=observer.should_stop
        )
        if more_types:
            services = services._replace(
                find_type=lambda name: more_types.get(name) or plugins.find_type(name)
            )
        try:
            self.standing = engine.apply(catalog, report, services, self.options)
        except TrueupError as error:
            observer.on_message(error.diagnostic)  # the engine has put it in the report
            return bool(report.resources)
        return True

    def finish(self, state_dir: str) -> Report:
        try:
            DriftJournal(state_dir).record(self.report)
        except OSError as error:
            self.say(explain(error)._replace(severity="warning"))
        self.report.timings["total"] = time.monotonic() - self._started
        return self.report
