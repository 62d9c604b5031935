"""Chooses each resource's provider, and reads in bulk without ever serving a stale reading."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from trueup.engine.inventory import Inventory
from trueup.engine.journal import Journal
from trueup.engine.nodes import Step
from trueup.engine.settings import Services
from trueup.model.diagnostics import TrueupError, UnsupportedError, reason_of
from trueup.resources.context import Context
from trueup.resources.provider import Failure, Provider
from trueup.resources.resource import Resource

# Each change throws the readings away, so reading further ahead would make a first run quadratic.
_READ_AHEAD_LIMIT = 200

ProviderKey = tuple[type[Resource], Any]


class NoSuitableProvider(TrueupError):
    """None can work now. One may later, when other resources have installed what it needs."""


def provider_key(resource: Resource) -> ProviderKey:
    """Resources with the same key have the same provider."""
    return type(resource), resource.values.get("provider")


class Providers:
    def __init__(self, inventory: Inventory, context: Context, services: Services, journal: Journal) -> None:
        self._inventory = inventory
        self._context = context
        self._find_provider = services.find_provider
        self._journal = journal
        self._instances: dict[tuple[type[Resource], type[Provider[Any]]], Provider[Any]] = {}
        self._chosen: dict[ProviderKey, Provider[Any]] = {}
        self._upcoming: dict[ProviderKey, deque[Step]] = {}
        self._readings: dict[Step, Resource | Failure] = {}

    def choose(self, resource: Resource) -> Provider[Any]:
        key = provider_key(resource)
        if key not in self._chosen:
            self._chosen[key] = next(self._suitable(*key))
        return self._chosen[key]

    def instances(self, declared: type[Resource]) -> Iterator[Resource]:
        """What exists on the host. Of several providers that see the same thing, the preferred one counts."""
        seen = set()
        for number, provider in enumerate(self._suitable(declared, None)):
            for found in provider.instances():
                if found.title not in seen:
                    seen.add(found.title)
                    yield found.but(provider=provider.name) if number else found

    def read(
        self, provider: Provider[Any], steps: Sequence[Step], is_selected: Callable[[Step], bool]
    ) -> list[Resource | Failure]:
        unread = [step for step in steps if step not in self._readings]
        if unread:
            later = (
                self._later(provider, steps, is_selected) if provider.reads_ahead(unread[0].resource) else []
            )
            try:
                self._take_readings(provider, unread + later)
            except Exception:
                if not later:
                    raise
                self._take_readings(provider, unread)  # the fault may lie with a later resource
        return [self._readings.pop(step) for step in steps]

    def host_changed(self) -> None:
        self._readings.clear()
        for provider in self._instances.values():
            provider.forget()

    def close(self) -> None:
        for provider in self._instances.values():
            try:
                provider.close()
            except Exception as error:
                self._journal.log(
                    "err", f"the provider {provider.name} failed at the end: {reason_of(error)}"
                )

    def _take_readings(self, provider: Provider[Any], steps: list[Step]) -> None:
        readings = list(provider.read([step.resource for step in steps]))
        if len(readings) != len(steps):
            raise TrueupError(f"the provider {provider.name} read {len(readings)} of {len(steps)} resources")
        self._readings.update(zip(steps, readings))

    def _later(
        self, provider: Provider[Any], now: Sequence[Step], is_selected: Callable[[Step], bool]
    ) -> list[Step]:
        resource = now[0].resource
        key = provider_key(resource)
        if key not in self._upcoming:
            same_type = self._inventory.steps_of(resource.type_name)
            self._upcoming[key] = deque(
                step for step in same_type if provider_key(step.resource) == key and is_selected(step)
            )
        upcoming, known = self._upcoming[key], {*now, *self._readings}
        while upcoming and upcoming[0].done:
            upcoming.popleft()
        candidates = (step for step in upcoming if not (step.done or step.deferred or step in known))
        early = (step for step in candidates if provider.reads_ahead(step.resource))
        return list(itertools.islice(early, _READ_AHEAD_LIMIT))

    def _suitable(self, declared: type[Resource], name: str | None) -> Iterator[Provider[Any]]:
        """Best first. Raises rather than yield nothing."""
        reasons = []
        candidates = self._by_preference(declared) if name is None else [self._named(declared, name)]
        for candidate in candidates:
            if reason := candidate.unsuitable(self._context):
                reasons.append(f"{candidate.name}: {reason}")
                continue
            if (declared, candidate) not in self._instances:
                self._instances[declared, candidate] = candidate(self._context)
            yield self._instances[declared, candidate]
        if len(reasons) == len(candidates):
            why = "; ".join(reasons) or "none is the default on this system, so name one"
            raise NoSuitableProvider(f"no provider of {declared.type_name} can work on this host ({why})")

    def _by_preference(self, declared: type[Resource]) -> list[type[Provider[Any]]]:
        ranks = {each: each.preference(self._context.facts) for each in declared.providers() or (Provider,)}
        return sorted(
            (each for each in ranks if ranks[each] is not None), key=lambda each: -(ranks[each] or 0)
        )

    def _named(self, declared: type[Resource], name: str) -> type[Provider[Any]]:
        known = {provider.name: provider for provider in declared.providers()}
        found = known.get(name) or (self._find_provider(declared, name) if self._find_provider else None)
        if found is None:
            raise UnsupportedError(
                f"the type {declared.type_name} has no provider '{name}'", hint="it has " + ", ".join(known)
            )
        return found
