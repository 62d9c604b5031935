"""Ansible's filters for lists, mappings, numbers and missing values."""

import functools
import itertools
import math
import random
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from jinja2 import Environment, Undefined, filters, pass_environment

from trueup.ansible.templating.undefined import Missing, settled
from trueup.ansible.values import Source, as_json, as_list
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Value

_UNITS = "BKMGTPEZY"


def flatten(items: Iterable[Value], levels: int | None = None, skip_nulls: bool = True) -> list[Value]:
    flat = []
    for item in items:
        if isinstance(item, (list, tuple)) and levels != 0:
            flat += flatten(item, levels and levels - 1, skip_nulls)
        elif not (skip_nulls and item in (None, "None", "null")):
            flat.append(item)
    return flat


def subelements(parents: Value, subelements: Value, skip_missing: bool = False) -> list[Value]:
    path = subelements.split(".") if isinstance(subelements, str) else subelements
    pairs = []
    for parent in parents.values() if isinstance(parents, Mapping) else parents:
        try:
            children = functools.reduce(lambda value, key: value[key], path, parent)
        except KeyError as error:
            if skip_missing:
                continue
            raise TrueupError(f"an item has no key {error}") from None
        if not isinstance(children, list):
            raise TrueupError(f"'{'.'.join(path)}' of an item is not a list")
        pairs += [[parent, child] for child in children]
    return pairs


def _distinct(items: Iterable[Value]) -> list[Value]:
    items = list(items)
    try:
        return list(dict.fromkeys(items))
    except TypeError:
        return [item for index, item in enumerate(items) if item not in items[:index]]


@pass_environment
def _unique(
    environment: Environment, items: Value, case_sensitive: bool = False, attribute: Value = None
) -> Value:
    try:
        return list(filters.sync_do_unique(environment, items, case_sensitive, attribute))
    except TypeError:
        if attribute is not None:
            raise TrueupError("unique cannot go by an attribute that holds a list or a mapping") from None
        return _distinct(items)


def _difference(left: Value, right: Value) -> list[Value]:
    others = list(right)  # or text would be searched for parts
    return _distinct(item for item in left if item not in others)


_LIST_MERGES: dict[str, Callable[[list[Value], list[Value]], list[Value]]] = {
    "replace": lambda _, new: new,
    "keep": lambda old, _: old,
    "append": lambda old, new: old + new,
    "prepend": lambda old, new: new + old,
    "append_rp": lambda old, new: [item for item in old if item not in new] + new,
    "prepend_rp": lambda old, new: new + [item for item in old if item not in new],
}


def combine(*mappings: Value, recursive: bool = False, list_merge: str = "replace") -> Value:
    if list_merge not in _LIST_MERGES:
        raise TrueupError(f"list_merge should be one of {', '.join(_LIST_MERGES)}")

    def merge(old: Value, new: Value) -> Value:
        if not isinstance(new, Mapping):
            raise TrueupError(f"combine needs mappings, not {new!r}")
        merged = {**old, **new}
        if old == new:  # Ansible does not append the lists of equal mappings
            return merged
        for key in old.keys() & new.keys():
            if recursive and isinstance(old[key], Mapping) and isinstance(new[key], Mapping):
                merged[key] = merge(old[key], new[key])
            elif isinstance(old[key], list) and isinstance(new[key], list):
                merged[key] = _LIST_MERGES[list_merge](old[key], new[key])
        return merged

    return functools.reduce(merge, flatten(mappings, levels=1), dict[Value, Value]())


def _dict2items(mapping: Value, key_name: str = "key", value_name: str = "value") -> list[Value]:
    if not isinstance(mapping, Mapping):
        raise TrueupError(f"dict2items needs a mapping, not {_type_name(mapping)}")
    return [{key_name: key, value_name: value} for key, value in mapping.items()]


@pass_environment
def _extract(environment: Environment, key: Value, container: Value, morekeys: Value = None) -> Value:
    return functools.reduce(environment.getitem, [key, *as_list(morekeys)], container)


def _rekey_on_member(items: Value, key: str, duplicates: str = "error") -> Value:
    if duplicates not in ("error", "overwrite"):
        raise TrueupError(f"duplicates should be error or overwrite, not {duplicates!r}")
    items = list(items.values() if isinstance(items, Mapping) else items)
    rekeyed = {item[key]: item for item in items}
    if duplicates == "error" and len(rekeyed) < len(items):
        raise TrueupError(f"two items have the same '{key}'")
    return rekeyed


def _lists_mergeby(*given: Value, index: str | None = None, **how: Value) -> list[Value]:
    *lists, key = given if index is None else (*given, index)
    merged: dict[Value, Value] = {}
    for item in flatten(lists):
        if key in item:
            merged[item[key]] = combine(merged.get(item[key], {}), item, **how)
    return [merged[name] for name in sorted(merged)]


def _json_query(data: Value, expression: str) -> Value:
    import jmespath

    return jmespath.search(str(expression), as_json(settled(data)))


def _default(value: Value, default_value: Value = "", boolean: bool = False) -> Value:
    return default_value if isinstance(value, Undefined) or (boolean and not value) else value


def _list(items: Value) -> Value:
    """Missing if an item is, so that `map(attribute='a') | list | default([])` gives the default."""
    listed = list(items)
    return next((item for item in listed if type(item) is Missing), listed)


def _mandatory(value: Value, msg: str | None = None) -> Value:
    if isinstance(value, Undefined):
        raise TrueupError(msg or f"a mandatory variable is missing: {value._undefined_message}")
    return value


def _ternary(value: Value, true_val: Value, false_val: Value, none_val: Value = None) -> Value:
    if isinstance(value, Missing):
        return value
    return none_val if value is None and none_val is not None else true_val if value else false_val


def _bool(value: Value) -> bool:
    return value.lower() in ("yes", "on", "1", "true") if isinstance(value, str) else bool(value == 1)


def _type_name(value: Value) -> str:
    if isinstance(value, Undefined):
        return "UndefinedMarker"
    return "str" if isinstance(value, Source) else type(value).__name__


def _random(end: Value, start: int = 0, step: int = 1, seed: Value = None) -> Value:
    chooser = random.Random(seed)
    return chooser.randrange(start, end, step) if isinstance(end, int) else chooser.choice(end)


def _shuffle(items: Value, seed: Value = None) -> list[Value]:
    shuffled = list(items)
    random.Random(seed).shuffle(shuffled)
    return shuffled


def _human_readable(size: Value, isbits: bool = False, unit: str | None = None) -> str:
    fitting = max((power for power in range(len(_UNITS)) if size >= 1024**power), default=0)
    power = _UNITS.index(unit[0].upper()) if unit else fitting
    name = _UNITS[power] + "Bb"[isbits] if power else ("Bytes", "bits")[isbits]
    return f"{size / 1024**power:.2f} {name}"


def _human_to_bytes(size: Value, default_unit: str | None = None, isbits: bool = False) -> int:
    parts = re.fullmatch(rf"(?i)\s*(\d*\.?\d+)\s*(?:([{_UNITS}])([a-z]*))?\s*", str(size))
    # After a multiple, `B` is bytes and `b` is bits.
    other = r"B|(?i:[a-z]*ytes?)" if isbits else r"b|(?i:[a-z]*its?)"
    if parts is None or re.fullmatch(other, parts[3] or ""):
        raise TrueupError(f"{size!r} is not a number of {'bits' if isbits else 'bytes'}")
    return round(float(parts[1]) * (1 << 10 * _UNITS.index((parts[2] or default_unit or "B")[0].upper())))


FILTERS: dict[str, Callable[..., Any]] = {
    "bool": _bool,
    "combinations": itertools.combinations,
    "combine": combine,
    "d": _default,
    "default": _default,
    "dict": dict,
    "dict_kv": lambda value, key: {key: value},
    "dict2items": _dict2items,
    "difference": _difference,
    "extract": _extract,
    "flatten": flatten,
    "groupby_as_dict": _rekey_on_member,
    "human_readable": _human_readable,
    "human_to_bytes": _human_to_bytes,
    "intersect": lambda left, right: _difference(left, _difference(left, right)),
    "items2dict": lambda items, key_name="key", value_name="value": {
        i[key_name]: i[value_name] for i in items
    },
    "json_query": _json_query,
    "list": _list,
    "lists_mergeby": _lists_mergeby,
    "log": lambda number, base=math.e: math.log10(number) if base == 10 else math.log(number, base),
    "mandatory": _mandatory,
    "permutations": itertools.permutations,
    "pow": math.pow,
    "product": itertools.product,
    "random": _random,
    "rekey_on_member": _rekey_on_member,
    "root": lambda number, base=2: math.pow(number, 1 / base),
    "shuffle": _shuffle,
    "subelements": subelements,
    "symmetric_difference": lambda left, right: _difference(left, right) + _difference(right, left),
    "ternary": _ternary,
    "type_debug": _type_name,
    "union": lambda left, right: _distinct([*left, *right]),
    "unique": _unique,
    "zip": zip,
    "zip_longest": itertools.zip_longest,
}
