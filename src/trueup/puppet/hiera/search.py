"""The circumstances of one lookup."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from trueup.model.diagnostics import LimitError
from trueup.model.values import Value
from trueup.puppet.context import Context
from trueup.puppet.hiera.explanation import Observer
from trueup.puppet.hiera.keys import HieraError

MAX_NESTING = 60
MAX_INNER_LOOKUPS = 20_000


class Trail:
    """The keys and variables that are being resolved, outermost first."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._inner_lookups = 0

    def enter(self, name: str) -> None:
        names = self._names
        if name in names:
            raise HieraError(
                f"Hiera's data refers to itself: {' -> '.join([*names[names.index(name) :], name])}"
            )
        if len(names) >= MAX_NESTING:
            raise LimitError(f"the lookups within '{names[0]}' nest deeper than the limit of {MAX_NESTING}")
        self._inner_lookups = self._inner_lookups + 1 if names else 0
        if self._inner_lookups > MAX_INNER_LOOKUPS:
            raise LimitError(
                f"'{names[0]}' makes more than the limit of {MAX_INNER_LOOKUPS:,} further lookups"
            )
        names.append(name)

    def leave(self) -> None:
        self._names.pop()


class Search(NamedTuple):
    scope: Context
    find: Callable[[str, Search], Value]  # answers the lookups that values interpolate
    trail: Trail
    observer: Observer
    overrides: Mapping[str, Value] = {}  # these beat both keys and variables
    defaults: Mapping[str, Value] = {}  # these stand in for both
    # The rest serve `hiera` and its kin.
    is_legacy_call: bool = False
    global_only: bool = False
    extra_paths: tuple[str, ...] = ()
