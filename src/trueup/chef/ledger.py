"""Keeps the report of a Chef run: one result for each type and name, however often that is acted on."""

from __future__ import annotations

from collections.abc import Sequence

from trueup.chef.dsl.resources import Declared
from trueup.dialect.run import Run
from trueup.engine.redaction import Redactor
from trueup.model.diagnostics import Location
from trueup.model.refs import Ref
from trueup.model.report import Event, LogEntry, ResourceResult
from trueup.ruby.values import RString


class Ledger:
    def __init__(self, run: Run, redactor: Redactor) -> None:
        self._run = run
        self._redactor = redactor
        self.changes = 0  # how many events have been filed
        self._entries: dict[Ref, ResourceResult] = {}

    def ref(self, resource: Declared) -> Ref:
        return Ref(resource.type_name.capitalize(), self._redactor.clean(resource.name))

    def describe(self, resource: Declared) -> ResourceResult:
        """A result with nothing in it yet, which is not in the report."""
        owners = [each.owner for each in resource.context.lineage() if each.owner][::-1]
        origin = [(owners or [resource])[0].state(name) for name in ("cookbook_name", "recipe_name")]
        recipe = "::".join(each.text for each in origin if isinstance(each, RString) and each.text)
        containers = [*([f"Recipe[{recipe}]"] if recipe else []), *(str(self.ref(each)) for each in owners)]
        return ResourceResult(self.ref(resource), resource.location, list(dict.fromkeys(containers)))

    def file(self, result: ResourceResult) -> None:
        """Adds what one action did, and shows it."""
        for event in result.events:
            self._redactor.clean_event(event)
        result.uncertain = result.uncertain and self._redactor.clean(result.uncertain)
        entry = self._entries.get(result.ref)
        if entry is None:
            entry = self._entries[result.ref] = result.replace(events=[], seconds=0.0, uncertain=None)
            self._run.report.resources.append(entry)
        news = result.replace(uncertain=None if entry.uncertain else result.uncertain)
        entry.events += result.events
        self.changes += len(result.events)
        entry.seconds += result.seconds
        entry.skipped &= result.skipped
        entry.refreshed |= result.refreshed
        entry.refresh_failed |= result.refresh_failed
        for name in ("provider", "held", "kept", "uncertain"):
            setattr(entry, name, getattr(entry, name) or getattr(result, name))
        self._log_events(result.ref, result.events, result.location)
        self._run.observer.on_result(news)

    def has(self, resource: Declared) -> bool:
        return self.ref(resource) in self._entries

    def log(self, level: str, message: str) -> None:
        self.pass_on(LogEntry(level, self._redactor.clean(message)))

    def pass_on(self, entry: LogEntry) -> None:
        if entry.level != "debug":
            self._run.report.logs.append(entry)
        self._run.observer.on_log(entry)

    def _log_events(self, ref: Ref, events: Sequence[Event], location: Location | None) -> None:
        for event in events:
            source = f"{ref}/{event.property}" if event.property else str(ref)
            level = "err" if event.status == "failure" else "notice"
            self._run.report.logs.append(LogEntry(level, event.message, source, location))
