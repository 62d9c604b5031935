"""How the levels of attributes combine."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import reduce

from trueup.ruby.values import UNSET, RArray, RHash, Value, to_key

# Lowest first. Within a group arrays are joined; a higher group's array replaces a lower one's.
DEFAULTS = ("default", "env_default", "role_default", "force_default")
OVERRIDES = ("override", "role_override", "env_override", "force_override")
GROUPS = (DEFAULTS, ("normal",), OVERRIDES, ("automatic",))
LEVELS = tuple(level for group in GROUPS for level in group)


def merged(lower: Value, higher: Value, *, join_arrays: bool) -> Value:
    """Changes neither, but may share parts with both. UNSET stands for a value that is not there."""
    if isinstance(lower, RHash) and isinstance(higher, RHash):
        table = dict(lower.table)
        for key, value in higher.table.items():
            table[key] = merged(table.get(key, UNSET), value, join_arrays=join_arrays)
        return RHash(table)
    if join_arrays and isinstance(lower, RArray) and isinstance(higher, RArray):
        return RArray({to_key(item): item for item in [*lower, *higher]}.values())
    return lower if higher is UNSET else higher


def merge_all(values: Iterable[Value], *, join_arrays: bool) -> Value:
    return reduce(lambda lower, higher: merged(lower, higher, join_arrays=join_arrays), values, UNSET)


def by_precedence(at_level: Callable[[str], Value]) -> Value:
    groups = [merge_all(map(at_level, group), join_arrays=True) for group in GROUPS]
    return merge_all(groups, join_arrays=False)
