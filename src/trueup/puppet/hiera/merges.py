"""The ways in which values from several places become one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from trueup.model.diagnostics import UnsupportedError
from trueup.model.values import Value
from trueup.puppet.hiera.keys import NOT_FOUND, HieraError
from trueup.puppet.types.inference import type_name
from trueup.puppet.types.keys import merge_hashes, unique
from trueup.puppet.types.operators import flatten
from trueup.puppet.types.parser import parse_type
from trueup.ruby.formats import regexps

T = TypeVar("T")

_DEEP_OPTIONS = {
    "knockout_prefix": str,
    "sort_merged_arrays": bool,
    "merge_hash_arrays": bool,
    "merge_debug": bool,  # only makes Puppet print
}


class Merge:
    """The `first` merge, and the base of the others. No merge changes the values that it is given."""

    description: Value = "first"

    def over(self, places: Sequence[T], find: Callable[[T], Value]) -> Value:
        """Merge what `find` gives for each place, the one that counts most first."""
        return self.fold(map(find, places))

    def fold(self, values: Iterable[Value]) -> Value:
        for value in values:
            if value is not NOT_FOUND:
                return value
        return NOT_FOUND


class _Combining(Merge):
    def fold(self, values: Iterable[Value]) -> Value:
        result: Value = NOT_FOUND
        for value in values:
            if value is not NOT_FOUND:
                result = self.begin(value) if result is NOT_FOUND else self.combine(result, value)
        return result

    def begin(self, value: Value) -> Value:
        return value

    def combine(self, higher: Value, lower: Value) -> Value:
        raise NotImplementedError

    def _require(self, kind: str, what: str, *values: Value) -> None:
        for value in values:
            if not parse_type(kind).is_instance(value):
                raise HieraError(f"a {self.description} merge takes {what}, but found {type_name(value)}")


class HashMerge(_Combining):
    description = "hash"

    def combine(self, higher: Value, lower: Value) -> Value:
        self._require("Hash[String, Data]", "hashes of plain data", higher, lower)
        return merge_hashes(lower, higher)


class UniqueMerge(_Combining):
    description = "unique"

    def over(self, places: Sequence[T], find: Callable[[T], Value]) -> Value:
        if len(places) != 1:
            return super().over(places, find)
        value = find(places[0])
        return unique(value) if isinstance(value, list) else value

    def begin(self, value: Value) -> Value:
        return flatten([value])

    def combine(self, higher: Value, lower: Value) -> Value:
        self._require("Variant[Scalar, Array[Data]]", "scalars and arrays of plain data", higher, lower)
        return unique(flatten([higher, lower]))


class DeepMerge(_Combining):
    """As Ruby's deep_merge library does it, in which undef never replaces a value."""

    def __init__(self, options: Mapping[str, Value], *, lower_wins: bool = False) -> None:
        self.description = {"strategy": "deep", **options} if options else "deep"
        self._prefix = options.get("knockout_prefix")
        if self._prefix == "":
            raise HieraError("knockout_prefix cannot be empty")
        self._knockout = regexps.pattern(f"^{self._prefix}") if self._prefix else None
        self._sorts = bool(options.get("sort_merged_arrays"))
        self._pairs_hashes = bool(options.get("merge_hash_arrays"))
        self._lower_wins = lower_wins

    @classmethod
    def of_version_3(cls, merge: Mapping[str, Value]) -> DeepMerge:
        options = {name: value for name, value in merge.items() if name != "strategy"}
        if unknown := options.keys() - _DEEP_OPTIONS.keys():
            raise UnsupportedError(f"the deep merge option {min(unknown)} is not supported")
        return cls(options, lower_wins=merge["strategy"] == "reverse_deep")

    def combine(self, higher: Value, lower: Value) -> Value:
        return self._merge(lower, higher) if self._lower_wins else self._merge(higher, lower)

    def _merge(self, winner: Value, base: Value) -> Value:
        if winner is None:
            return base
        if base is None or base is False:
            return winner
        if isinstance(winner, dict):
            if isinstance(base, dict):
                return self._merge_hashes(winner, base)
            return winner or base
        if isinstance(winner, list):
            return self._merge_arrays(winner, base)
        return "" if self._knocked_out(winner) is not None else winner

    def _merge_hashes(self, winner: dict[Value, Value], base: dict[Value, Value]) -> Value:
        merged = dict(base)
        for key, value in winner.items():
            below = base.get(key)
            # A new entry is merged with itself, which removes its knockouts and repeats.
            merged[key] = self._merge(value, value if below is None or below is False else below)
        return merged

    def _merge_arrays(self, winner: list[Value], base: Value) -> Value:
        kept = [item for item in winner if self._knocked_out(item) is None]
        if not isinstance(base, list):
            return kept
        if len(kept) < len(winner):
            marks = [item for item in winner if self._knocked_out(item) is not None]
            doomed = {*marks, *map(self._knocked_out, marks)}
            base = [] if self._prefix in marks else base
            base = [item for item in base if not (isinstance(item, str) and item in doomed)]
        if self._pairs_hashes and all(isinstance(item, dict) for item in (*kept, *base)):
            paired = [self._merge(mine, theirs) for mine, theirs in zip(kept, base, strict=False)]
            merged = paired + base[len(paired) :] + kept[len(paired) :]
        else:
            merged = unique(base + kept)
        return _sorted(merged) if self._sorts else merged

    def _knocked_out(self, item: Value) -> str | None:
        """What an item with the knockout prefix removes."""
        if self._knockout and isinstance(item, str) and self._knockout.search(item):
            return self._knockout.replace(item, "")
        return None


FIRST = Merge()


def merge_named(merge: Value) -> Merge:
    """The merge for a name such as "deep", or for a hash with a `strategy` and its options."""
    if merge is None or merge is False:
        return FIRST
    options = dict(merge) if isinstance(merge, dict) else {"strategy": merge}
    strategy = options.pop("strategy", None)
    if strategy in ("unconstrained_deep", "reverse_deep"):
        return DeepMerge.of_version_3({**options, "strategy": strategy})
    if strategy not in ("first", "default", "unique", "hash", "deep"):
        problem = (
            "a merge given as a hash needs a 'strategy'"
            if strategy is None
            else f"{strategy!r} is not a merge"
        )
        raise HieraError(problem, hint="the strategies are first, unique, hash and deep")
    for name, value in options.items():
        if strategy != "deep" or name not in _DEEP_OPTIONS:
            raise HieraError(f"the {strategy} merge has no option named '{name}'")
        if value is not None and not isinstance(value, _DEEP_OPTIONS[name]):
            raise HieraError(f"the merge option '{name}' cannot be {type_name(value)}")
    if strategy == "deep":
        return DeepMerge(options)
    return HashMerge() if strategy == "hash" else UniqueMerge() if strategy == "unique" else FIRST


def _sorted(items: list[Value]) -> list[Value]:
    try:
        if len(items) < 2 or not any(isinstance(item, bool) for item in items):
            return sorted(items)
    except TypeError:
        pass
    raise HieraError("sort_merged_arrays cannot sort an array of hashes, booleans or mixed types")
