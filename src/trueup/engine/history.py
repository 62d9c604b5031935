"""What earlier runs knew of each resource: to tell drift from new code, and for schedules and audits."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Collection, Iterable

from trueup.engine.nodes import Step
from trueup.engine.state import StateFile
from trueup.model.values import Json

_FILE = "history.json"
_TOPICS = {"reached": dict, "audited": dict, "applied": float}

# Other catalogs share the state, so a resource that this run lacks is forgotten only when there are many.
_UNSEEN_LIMIT = 10_000
# Enough to notice a new value, and too little to confirm a guess at a secret.
_SECRET_FINGERPRINT_MASK = 0xFFF


class History:
    def __init__(self, state_dir: str | None, warn: Callable[[str], None]) -> None:
        self._file = StateFile(state_dir, _FILE, warn, _is_sound)
        self._entries = self._file.entries
        self._seen: set[str] = set()

    def members(self) -> Collection[str]:
        """The resources and containers that runs have met."""
        return self._entries.keys()

    def note_members(self, keys: Iterable[str]) -> None:
        for key in keys:
            self._seen.add(key)
            self._entries.setdefault(key, {})

    def was_reached(self, step: Step, name: str) -> bool:
        """Whether the property once had the value that is wanted now, so that a difference is drift."""
        reached = self._recall(step, "reached", {}).get(name)
        return step.resource.drifts() and bool(reached == _fingerprints(step).get(name, False))

    def note_reached(self, step: Step, unreached: Collection[str] = ()) -> None:
        reached, before = _fingerprints(step), self._recall(step, "reached", {})
        for name in unreached:
            reached[name] = before.get(name)
        self._seen.add(step.key)
        if reached != before:
            self._remember(step, "reached", reached)

    def last_applied(self, step: Step) -> float:
        return float(self._recall(step, "applied", 0))

    def note_applied(self, step: Step, now: float) -> None:
        self._remember(step, "applied", now)

    def swap_audit(self, step: Step, values: dict[str, Json]) -> dict[str, Json]:
        """Stores the audited values, and returns those of the run before."""
        before: dict[str, Json] = self._recall(step, "audited", {})
        self._remember(step, "audited", values)
        return before

    def save(self) -> None:
        if len(self._entries) - len(self._seen) > _UNSEEN_LIMIT:
            for key in self._entries.keys() - self._seen:
                del self._entries[key]
        self._file.save()

    def _recall(self, step: Step, topic: str, default: Json) -> Json:
        entry = self._entries.get(step.key)
        return entry.get(topic, default) if entry else default

    def _remember(self, step: Step, topic: str, value: Json) -> None:
        self._entries[step.key] = {**self._entries.get(step.key, {}), topic: value}


def _is_sound(entry: Json) -> bool:
    return isinstance(entry, dict) and all(type(entry[topic]) is _TOPICS.get(topic) for topic in entry)


def _fingerprints(step: Step) -> dict[str, int | None]:
    resource = step.resource
    fingerprints: dict[str, int | None] = {}
    for name in resource.properties.keys() & resource.values.keys():
        value = resource.values[name]
        fingerprint = zlib.crc32(value if isinstance(value, bytes) else ascii(value).encode())
        fingerprints[name] = (
            fingerprint & _SECRET_FINGERPRINT_MASK if name in resource.sensitive else fingerprint
        )
    return fingerprints
