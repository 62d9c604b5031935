"""An applied catalog, kept with its graph so that a few resources can be checked again at once."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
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
    def __init__(self, run: Run, report: Report, options: Options) -> None:
        self._run = run
        self.report = report  # of the whole run
        self.options = options
        self._rank = {vertex: rank for rank, vertex in enumerate(run.order)}
        self.steps = [vertex for vertex in run.order if isinstance(vertex, Step)]

    def triggers(self) -> Iterator[tuple[Step, Trigger]]:
        for step in self.steps:
            if not (step.result.skipped or step.deferred):
                resource = step.unresolved  # resolving a tree drops the source that says its content counts
                try:
                    triggers = list(self._run.providers.choose(resource).watch(resource))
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
            self._run.revisit(order, report, options._replace(only=only))

    def clean(self, text: str) -> str:
        """The text without the catalog's secrets."""
        return self._run.journal.redactor.clean(text)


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
