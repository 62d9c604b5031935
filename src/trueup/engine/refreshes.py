"""Which resources are owed a refresh. The debt is on disk before the change that causes it is made."""

from __future__ import annotations

import time
from collections.abc import Callable, Container, Iterable

from trueup.engine.nodes import Step, Vertex
from trueup.engine.state import StateFile

_EXPIRY_SECONDS = 30 * 86_400  # for a debt to a resource that has left the catalog


class Refreshes:
    def __init__(self, state_dir: str | None, warn: Callable[[str], None]) -> None:
        self._file = StateFile(
            state_dir, "refreshes.json", warn, lambda since: isinstance(since, (int, float))
        )
        self._owed = self._file.entries  # since when, by resource
        self._rehearsed: set[str] = set()  # would be owed, but for noop
        self._beyond: dict[Vertex, frozenset[str]] = {}

    def expire(self, members: Container[str]) -> None:
        """A debt to a member of the catalog stays, however long the host was off, or its clock wrong."""
        old = [key for key, since in self._owed.items() if time.time() - since > _EXPIRY_SECONDS]
        self.cancel(key for key in old if key not in members)

    def debts(self) -> list[str]:
        return list(self._owed)

    def is_owed(self, step: Step) -> bool:
        return step.key in self._owed

    def is_rehearsed(self, step: Step) -> bool:
        return step.key in self._rehearsed

    def targets(self, step: Step) -> set[str]:
        """The resources that a change of this one refreshes."""
        targets = self._reached(step.notifies)
        if step.resource.refreshes_itself and not step.resource.is_absent():
            targets.add(step.key)
        return targets

    def promise(self, targets: set[str]) -> set[str]:
        """Makes the refreshes durable, and returns those that were not owed already."""
        new = {key for key in targets if key not in self._owed}
        if new:
            self._owed.update(dict.fromkeys(new, time.time()))
            try:
                self._file.save()
            except BaseException:
                self.cancel(new)
                raise
        return new

    def cancel(self, keys: Iterable[str]) -> None:
        """Takes effect on disk with the next `save`."""
        for key in keys:
            self._owed.pop(key, None)

    def rehearse(self, step: Step) -> None:
        self._rehearsed |= self.targets(step)

    def save(self) -> None:
        self._file.save()

    def _reached(self, vertices: list[Vertex]) -> set[str]:
        """A refresh passes through the starts and ends of containers, and stops at the first resource."""
        targets: set[str] = set()
        for vertex in vertices:
            if not isinstance(vertex, Step):
                if vertex not in self._beyond:
                    self._beyond[vertex] = frozenset(self._reached(vertex.notifies))
                targets |= self._beyond[vertex]
            elif vertex.resource.refreshable:
                targets.add(vertex.key)
        return targets
