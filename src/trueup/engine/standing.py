"""An applied catalog, kept with its graph so that a few resources can be checked again at once."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from trueup.engine.nodes import Step, Vertex
from trueup.engine.settings import Options
from trueup.engine.walk import RunStopped
from trueup.model.diagnostics import TrueupError
from trueup.model.report import Report, ResourceResult
from trueup.resources.triggers import Trigger

if TYPE_CHECKING:
    from trueup.engine.run import Run


class Standing:
    def __init__(self, runs: Sequence[Run], report: Report, options: Options) -> None:
        self._runs = runs
        self.report = report  # of the whole run
        self.options = options
        self._run_of = {vertex: run for run in runs for vertex in run.order}
        self._rank = {vertex: rank for rank, vertex in enumerate(self._run_of)}
        self.steps = [vertex for vertex in self._run_of if isinstance(vertex, Step)]

    def after(self, earlier: Standing | None) -> Standing:
        """Both, where a host has code of several dialects. Each keeps its own graph and types."""
        return Standing([*earlier._runs, *self._runs], self.report, self.options) if earlier else self

    def triggers(self) -> Iterator[tuple[Step, Trigger]]:
        for step in self.steps:
            if not (step.result.skipped or step.deferred):
                resource = step.unresolved  # resolving a tree drops the source that says its content counts
                try:
                    triggers = list(self._run_of[step].providers.choose(resource).watch(resource))
                except (OSError, TrueupError):
                    continue  # the run has reported why this resource cannot be read
                yield from ((step, trigger) for trigger in triggers)

    def refreshed_by(self, step: Step) -> list[Step]:
        """All that a change of the step may refresh, directly or in turn."""
        return [vertex for vertex in _reach([step]) if isinstance(vertex, Step) and vertex is not step]

    def recheck(self, steps: Collection[Step], report: Report, options: Options) -> None:
        """Checks the steps in dependency order, and delivers the refreshes that they cause.

        Nothing else is read or run. The caller holds the run lock.
        """
        order = sorted(_reach(steps), key=self._rank.__getitem__)
        for vertex in order:
            vertex.done, vertex.blocked_by = False, None
            if isinstance(vertex, Step):
                old = vertex.result
                vertex.resource, vertex.parts = vertex.unresolved, []
                vertex.result = ResourceResult(old.ref, old.location, old.containers, old.tags)
        only = frozenset(step.result.ref for step in steps)
        with suppress(RunStopped):  # what was done until then is still to be reported
            for run in self._runs:
                if own := [vertex for vertex in order if self._run_of[vertex] is run]:
                    run.revisit(own, report, options._replace(only=only))

    def clean(self, text: str) -> str:
        """The text without the catalog's secrets."""
        for run in self._runs:
            text = run.journal.redactor.clean(text)
        return text


def _reach(steps: Iterable[Step]) -> set[Vertex]:
    reached: set[Vertex] = set(steps)
    waiting = list(reached)
    while waiting:
        for vertex in waiting.pop().notifies:
            if vertex not in reached:
                reached.add(vertex)
                if not isinstance(vertex, Step) or vertex.resource.refreshable:
                    waiting.append(vertex)
    return reached
