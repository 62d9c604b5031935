"""Walks the ordered graph: skips what must be skipped, gathers batches, and postpones what cannot run yet."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import Any

from trueup.engine.converger import Converger
from trueup.engine.inventory import Inventory
from trueup.engine.nodes import Step, Vertex
from trueup.engine.providers import NoSuitableProvider, provider_key
from trueup.model.diagnostics import TrueupError, UnsupportedError, reason_of
from trueup.resources.attributes import Unsupported
from trueup.resources.provider import Provider
from trueup.resources.resource import Resource

_PARTS_INHERIT = frozenset({"noop", "loglevel"})


class RunStopped(TrueupError):
    pass


class _Batch:
    """Neighbours in the order that share a provider, and of which none depends on another."""

    def __init__(self, provider: Provider[Any], first: Step) -> None:
        self.provider = provider
        self.key = provider_key(first.resource)
        self.steps: list[Step] = []
        self.boundaries: list[Vertex] = []  # of containers, passed meanwhile, that wait for one of the steps
        self.members: set[Vertex] = set()

    def precedes(self, vertex: Vertex) -> bool:
        return not self.members.isdisjoint(vertex.predecessors)

    def has_room_for(self, step: Step) -> bool:
        alike = not step.deferred and provider_key(step.resource) == self.key
        return alike and not self.precedes(step) and self.provider.batches(step.resource)


class Walk:
    def __init__(
        self, inventory: Inventory, converger: Converger, should_stop: Callable[[], bool] | None
    ) -> None:
        self._inventory = inventory
        self._converger = converger
        self._journal = converger.journal
        self._selection = converger.selection
        self._should_stop = should_stop
        self._batch: _Batch | None = None
        self._postponed: list[Vertex] = []
        self._last_chance = False
        self._parts: dict[Step, list[Resource]] = {}

    def run(self, order: list[Vertex]) -> None:
        while order:
            self._postponed = []
            for vertex in order:
                self._visit(vertex)
            self._flush()
            self._last_chance = len(self._postponed) == len(order)
            order = self._postponed

    def _visit(self, vertex: Vertex) -> None:
        batch = self._batch
        if isinstance(vertex, Step):
            if batch and not batch.has_room_for(vertex):
                self._flush()
        elif batch and batch.precedes(vertex):
            batch.boundaries.append(vertex)
            batch.members.add(vertex)
            return
        if vertex.done:
            return
        for earlier in vertex.predecessors:
            if not earlier.done:
                self._postponed.append(vertex)
                return
            vertex.blocked_by = vertex.blocked_by or earlier.blocked_by
        if isinstance(vertex, Step):
            self._take(vertex)
        else:
            vertex.done = True

    def _take(self, step: Step) -> None:
        if not self._selection.in_subset(step):
            self._refresh_only(step)
        elif provider := self._admit(step, may_wait=not self._last_chance):
            if not provider.batches(step.resource):
                self._apply(provider, [step])
                return
            self._batch = self._batch or _Batch(provider, step)
            self._batch.steps.append(step)
            self._batch.members.add(step)

    def _flush(self) -> None:
        batch, self._batch = self._batch, None
        if batch:
            self._apply(batch.provider, batch.steps)
            for boundary in batch.boundaries:
                self._visit(boundary)

    def _refresh_only(self, step: Step) -> None:
        """A resource outside the subset is not checked, but still gets its refresh."""
        refreshes = self._converger.refreshes
        if not (refreshes.is_owed(step) or refreshes.is_rehearsed(step)):
            step.done = True
        elif provider := self._admit(step, may_wait=False):
            self._converger.refresh(provider, step)
            self._journal.finish(step)

    def _admit(self, step: Step, *, may_wait: bool) -> Provider[Any] | None:
        """The step's provider. None if the step was skipped, has failed or must wait."""
        if self._should_stop and self._should_stop():
            raise RunStopped("the run was told to stop before it had finished")
        try:
            if not self._skips(step):
                return self._prepare(step)
            step.result.skipped = True
        except Exception as error:
            if may_wait and isinstance(error, NoSuitableProvider):
                self._postponed.append(step)
                return None
            self._journal.fail(step, reason_of(error))
        self._journal.finish(step)
        return None

    def _skips(self, step: Step) -> bool:
        if not (self._selection.has_wanted_tags(step) and self._selection.is_due(step)):
            return True
        if step.blocked_by:
            self._journal.log("warning", f"skipped, because {step.blocked_by} failed", step.resource)
        return step.blocked_by is not None

    def _prepare(self, step: Step) -> Provider[Any]:
        if step.fault:
            raise TrueupError(step.fault)
        self._inventory.resolve_deferred(step)
        resource = step.unresolved = step.resource
        provider = self._converger.providers.choose(resource)
        step.result.provider = provider.name or None
        _refuse_unsupported(resource, provider)
        step.resource = provider.resolve(resource)
        if parts := list(provider.expand(step.resource)):
            self._parts[step] = parts
        return provider

    def _apply(self, provider: Provider[Any], steps: Sequence[Step]) -> None:
        started = time.perf_counter()
        self._converger.converge(provider, steps)
        share = (time.perf_counter() - started) / len(steps)
        for step in steps:
            step.result.seconds = share
            if step.resource.refreshable and not step.blocked_by:
                started = time.perf_counter()
                self._converger.refresh(provider, step)
                step.result.seconds += time.perf_counter() - started
            self._journal.finish(step)
            parts = self._parts.pop(step, ())
            if not step.blocked_by:
                for part in parts:
                    self._apply_part(step, part)
            self._selection.note_applied(step)

    def _apply_part(self, whole: Step, part: Resource) -> None:
        """A part's changes and failures count as those of the whole, for whatever depends on that."""
        step = self._inventory.step_of(part)
        if step is None:
            self._journal.redactor.learn_from(part)
            step = whole.beget(part, _PARTS_INHERIT)
            step.whole = whole
        elif step.done or not all(earlier.done and not earlier.blocked_by for earlier in step.predecessors):
            return  # it has its own place in the order
        step.notifies = list(dict.fromkeys([*step.notifies, *whole.notifies]))
        if provider := self._admit(step, may_wait=False):
            self._apply(provider, [step])
        whole.blocked_by = whole.blocked_by or step.blocked_by
        if step.whole:
            whole.parts += [step.result, *step.parts] if step.result.events else step.parts


def _refuse_unsupported(resource: Resource, provider: Provider[Any]) -> None:
    for attribute in map(resource.attributes.get, resource.values):
        if type(attribute) is Unsupported:
            raise UnsupportedError(f"'{attribute.name}' is not supported: {attribute.doc}")
    for name in sorted(provider.lacks & resource.values.keys()):
        if resource.values[name] not in (None, resource.attributes[name].default):
            raise UnsupportedError(f"the provider {provider.name} does not support '{name}'")
