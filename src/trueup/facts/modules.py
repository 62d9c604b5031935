"""Facts that modules ship in Python, as `lib/trueup/facts/NAME.py`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from trueup.facts.collection import Facts
from trueup.facts.deadline import Attempt, Overdue
from trueup.model.diagnostics import Diagnostic, Location, TrueupError

FactFunction = Callable[[Mapping[str, Any]], Any]


class ModuleFact(NamedTuple):
    name: str
    function: FactFunction
    confine: Mapping[str, Any]
    weight: int
    timeout: float | None

    def resolve(self, facts: Facts) -> Any:
        if all(_is_among(facts.value(query), allowed) for query, allowed in self.confine.items()):
            return _plain(self.function(MappingProxyType(facts)))
        return None


def fact(
    name: str,
    *,
    confine: Mapping[str, Any] | None = None,
    weight: int | None = None,
    timeout: float | None = None,
) -> Callable[[FactFunction], ModuleFact]:
    """Declare a fact. The function gets the other facts, and returns the value or None.

    `confine` maps facts such as `os.family` to the value, or list of values, that they must have.
    Of several declarations of one fact, the heaviest that gives a value wins. The `weight` is the
    number of confines unless given, and must pass 0 to replace a core fact. `timeout` is in seconds.
    """
    conditions = confine or {}
    heaviness = len(conditions) if weight is None else weight
    return lambda function: ModuleFact(name, function, conditions, heaviness, timeout)


def add_module_facts(facts: Facts, lib_dirs: Iterable[str]) -> None:
    for lib in lib_dirs:
        folder = os.path.join(lib, "trueup", "facts")
        for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
            if name.endswith(".py") and not name.startswith("."):
                _add_file(facts, os.path.join(folder, name))


def _add_file(facts: Facts, path: str) -> None:
    import runpy

    try:
        namespace = Attempt(lambda: runpy.run_path(path)).result(facts.time_limit)
    except Overdue:
        facts.warn(Diagnostic(f"loading timed out after {facts.time_limit:g} s", Location(path), "warning"))
    except (Exception, SystemExit) as error:  # anyone's code: it costs only its own facts
        facts.warn(
            Diagnostic(f"cannot be loaded: {type(error).__name__}: {error}", Location(path), "warning")
        )
    else:
        for declared in namespace.values():
            if isinstance(declared, ModuleFact):
                place = Location(path, declared.function.__code__.co_firstlineno)
                facts.add(
                    declared.name,
                    declared.resolve,
                    weight=declared.weight,
                    location=place,
                    time_limit=declared.timeout,
                )


def _is_among(value: Any, allowed: Any) -> bool:
    choices = allowed if isinstance(allowed, (list, tuple, set)) else [allowed]
    return value is not None and any(str(value).lower() == str(choice).lower() for choice in choices)


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, (list, tuple)):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    raise TrueupError(f"a fact holds text, numbers, booleans, lists and dicts, not a {type(value).__name__}")
