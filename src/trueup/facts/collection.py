"""The facts of one run: a mapping that resolves each fact when it is first read."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from trueup.facts.deadline import Attempt, Overdue
from trueup.facts.legacy import legacy_fact, legacy_facts
from trueup.model.diagnostics import Diagnostic, Location, TrueupError

DEFAULT_TIME_LIMIT = 30.0

# Facter's weights. A core fact has 0 and is added first, so a module's fact must weigh more to replace it.
EXTERNAL_WEIGHT = 10_000
ENVIRONMENT_WEIGHT = 1_000_000

Warn = Callable[[Diagnostic], None]
Resolver = Callable[["Facts"], Any]
# Adds facts whose names are costly to learn. It is called with each name before that fact is first
# resolved, and once with None when all names are needed. It must not add the same resolution twice.
Source = Callable[["Facts", "str | None"], None]


class _Resolution(NamedTuple):
    resolve: Resolver
    weight: int
    location: Location | None
    time_limit: float | None


class Facts(Mapping[str, Any]):
    """Of a fact's resolutions, the heaviest that gives a value wins. A fact that has no value is absent."""

    def __init__(self, warn: Warn, *, legacy: bool = False, time_limit: float = DEFAULT_TIME_LIMIT) -> None:
        self.warn = warn
        self.time_limit = time_limit
        self._legacy = legacy
        self._resolutions: dict[str, list[_Resolution]] = {}
        self._sources: list[Source] = []
        self._listed_sources = 0
        self._values: dict[str, Any] = {}
        self._resolving: set[str] = set()

    def add(
        self,
        name: str,
        resolve: Resolver,
        *,
        weight: int = 0,
        location: Location | None = None,
        time_limit: float | None = None,
    ) -> None:
        """Offer a way to resolve a fact. `resolve` returns None where it does not apply."""
        name = name.lower()
        self._resolutions.setdefault(name, []).append(_Resolution(resolve, weight, location, time_limit))
        self._values.pop(name, None)

    def add_value(self, name: str, value: Any, *, weight: int = 0) -> None:
        self.add(name, lambda _: value, weight=weight, time_limit=math.inf)

    def add_source(self, source: Source) -> None:
        self._sources.append(source)

    def forget(self, name: str) -> None:
        """The fact is resolved anew when it is next read."""
        self._values.pop(name, None)

    def is_offered(self, name: str) -> bool:
        """Whether there is a way to resolve the fact yet."""
        return name in self._resolutions

    def value(self, query: str) -> Any:
        """A fact or a part of one, such as `os.release.major`, or None. Legacy names always work here."""
        whole = self._lookup(query.lower(), legacy=True)
        if whole is not None or "." not in query:
            return whole
        name, *keys = [quoted or plain for quoted, plain in re.findall(r'"([^"]*)"|([^."]+)', query)] or [""]
        return _dig(self._lookup(name.lower(), legacy=True), keys)

    def __getitem__(self, name: str) -> Any:
        value = self._lookup(name, self._legacy) if isinstance(name, str) else None
        if value is None:
            raise KeyError(name)
        return value

    def __iter__(self) -> Iterator[str]:
        for source in self._sources[self._listed_sources :]:
            source(self, None)
        self._listed_sources = len(self._sources)
        names = set(self._resolutions)
        if self._legacy:
            names.update(legacy_facts(self))
        return iter([name for name in sorted(names) if name in self])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return True  # `len` would resolve every fact

    def _lookup(self, name: str, legacy: bool) -> Any:
        value = self._resolved(name)
        return legacy_fact(name, self) if value is None and legacy else value

    def _resolved(self, name: str) -> Any:
        if name not in self._values:
            for source in self._sources[self._listed_sources :]:
                source(self, name)
        if name in self._values or name in self._resolving:  # a fact that reads itself finds nothing
            return self._values.get(name)
        self._resolving.add(name)
        try:
            heaviest_first = sorted(self._resolutions.get(name, ()), key=lambda entry: -entry.weight)
            values = (self._attempt(name, resolution) for resolution in heaviest_first)
            self._values[name] = next((value for value in values if value is not None), None)
        finally:
            self._resolving.discard(name)
        return self._values[name]

    def _attempt(self, name: str, resolution: _Resolution) -> Any:
        seconds, location = resolution.time_limit or self.time_limit, resolution.location
        try:
            if seconds == math.inf:  # which needs no thread
                return resolution.resolve(self)
            return Attempt(lambda: resolution.resolve(self)).result(seconds)
        except Overdue:
            problem = f"timed out after {seconds:g} s"
        except TrueupError as error:
            problem, location = f"failed: {error.message}", error.location or location
        except (Exception, SystemExit) as error:  # a module's fact is anyone's code
            problem = f"failed: {type(error).__name__}: {error}"
        self.warn(Diagnostic(f"the fact '{name}' {problem}", location, "warning"))
        return None


def _dig(value: Any, keys: list[str]) -> Any:
    for key in keys:
        if isinstance(value, dict):
            value = value.get(key)
        elif isinstance(value, list) and key.isdecimal() and int(key) < len(value):
            value = value[int(key)]
        else:
            return None
    return value
