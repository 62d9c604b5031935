"""Comparing and matching: `==`, `<`, `=~`, `in`, and the options of a case."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from trueup.model.diagnostics import TrueupError
from trueup.puppet.types.base import Type
from trueup.puppet.types.inference import type_name
from trueup.puppet.types.iteration import ValueIterator
from trueup.puppet.types.keys import hash_get, pairs_of, same
from trueup.puppet.types.text import fold_case
from trueup.puppet.types.values import Regexp, RichValue, Value, VersionSet, is_number
from trueup.ruby.formats.text import to_bytes

if TYPE_CHECKING:
    from trueup.ruby.formats.regexps import Match

    # False, True, or the match of a regular expression, whose groups become $0, $1...
    Outcome = bool | Match


def equals(left: Value, right: Value) -> bool:
    if isinstance(left, str):
        return isinstance(right, str) and (
            left == right or (len(left) == len(right) and fold_case(left) == fold_case(right))
        )
    if left is None or left is True or left is False:
        return left is right
    if isinstance(left, Type):
        return isinstance(right, Type) and (left == right or (left.accepts(right) and right.accepts(left)))
    return _equal_items(left, right)


def _equal_items(left: Value, right: Value) -> bool:
    """Inside a collection, two types are equal only if they are written alike."""
    if isinstance(left, str):
        return equals(left, right)
    if isinstance(left, list):
        return isinstance(right, list) and len(left) == len(right) and all(map(_equal_items, left, right))
    if isinstance(left, dict):
        return (
            isinstance(right, dict)
            and len(left) == len(right)
            and all(_equal_items(hash_get(right, key), item) for key, item in left.items())
        )
    return same(left, right)


def order(left: Value, right: Value, *, ignore_case: bool = True) -> int:
    """Negative, zero or positive."""
    if isinstance(left, str) and isinstance(right, str):
        if ignore_case:
            left, right = fold_case(left), fold_case(right)
    elif not (is_number(left) and is_number(right)):
        if isinstance(left, RichValue) and (result := left.compare(right)) is not None:
            return result
        if isinstance(right, RichValue) and (result := right.compare(left)) is not None:
            return -result
        raise TrueupError(f"{type_name(left)} and {type_name(right)} values cannot be put in order")
    return int(left > right) - int(left < right)


def less(left: Value, right: Value) -> bool:
    if isinstance(left, Type):
        return less_or_equal(left, right) and not equals(left, right)
    return order(left, right) < 0


def less_or_equal(left: Value, right: Value) -> bool:
    if isinstance(left, Type):
        return isinstance(right, Type) and right.accepts(left)
    return order(left, right) <= 0


def greater(left: Value, right: Value) -> bool:
    if isinstance(left, Type):
        return greater_or_equal(left, right) and not equals(left, right)
    return order(left, right) > 0


def greater_or_equal(left: Value, right: Value) -> bool:
    if isinstance(left, Type):
        return isinstance(right, Type) and left.accepts(right)
    return order(left, right) >= 0


def match(value: Value, pattern: Value) -> Outcome:
    """`value =~ pattern`."""
    if isinstance(pattern, Type):
        return pattern.is_instance(value)
    if isinstance(pattern, str):
        pattern = Regexp(pattern)
    elif isinstance(pattern, VersionSet):
        return pattern.covers(value)
    elif not isinstance(pattern, Regexp):
        raise TrueupError(
            f"the right side of a match must be a Regexp, String or Type, got {type_name(pattern)}"
        )
    if not isinstance(value, str):
        raise TrueupError(
            f"only a String can be matched against a regular expression, got {type_name(value)}"
        )
    return pattern.search(value) or False


def option_matches(value: Value, option: Value) -> Outcome:
    """Whether an option of a case or selector is chosen by the value."""
    if isinstance(option, str):
        return equals(option, value)
    if isinstance(option, Regexp):
        return (isinstance(value, str) and option.search(value)) or False
    if isinstance(option, RichValue):
        return option.covers(value)
    if isinstance(option, list):
        return (
            isinstance(value, list)
            and len(value) == len(option)
            and _all_match(zip(value, option, strict=True))
        )
    if isinstance(option, dict):
        return isinstance(value, dict) and _all_match(
            (hash_get(value, key), part) for key, part in option.items()
        )
    return _equal_items(value, option)


def _all_match(pairs: Iterable[tuple[Value, Value]]) -> Outcome:
    last: Outcome = True
    for value, option in pairs:
        outcome = option_matches(value, option)
        if not outcome:
            return False
        if outcome is not True:
            last = outcome
    return last


def constraint_covers(wider: Value, narrower: Value) -> bool:
    """For the parameters of URI[] and Error[], each of which is a value or a type."""
    if isinstance(wider, Type) and isinstance(narrower, Type):
        return wider.accepts(narrower)
    return bool(option_matches(narrower, wider))


def contains(container: Value, item: Value) -> Outcome:
    """`item in container`."""
    if isinstance(container, (list, dict)):
        return _among(container, item)
    if isinstance(container, str):
        if isinstance(item, Regexp):
            return item.search(container) or False
        return isinstance(item, str) and item.lower() in container.lower()
    if isinstance(container, bytes):
        if is_number(item):
            return any(byte == item for byte in container)
        return (
            isinstance(item, (str, bytes))
            and (to_bytes(item) if isinstance(item, str) else item) in container
        )
    return isinstance(container, VersionSet) and container.covers(item)


def _among(elements: Iterable[Value], item: Value) -> Outcome:
    if isinstance(item, Type):
        return any(map(item.is_instance, elements))
    if isinstance(item, Regexp):
        return next(filter(None, (option_matches(element, item) for element in elements)), False)
    if isinstance(item, str) or (isinstance(item, RichValue) and item.infer().name == "SemVer"):
        # Each element then acts as an option of a case: 'a' in [/a/] holds.
        for element in elements:
            if outcome := equals(element, item) if type(element) is str else option_matches(item, element):
                return outcome
        return False
    return any(_equal_items(element, item) for element in elements)


def unfold(value: Value) -> list[Value]:
    """`*value`."""
    if isinstance(value, list):
        return value
    if isinstance(value, dict):
        return pairs_of(value)
    if isinstance(value, ValueIterator):
        return list(value)
    return [] if value is None else [value]


def flatten(values: Iterable[Value]) -> list[Value]:
    flat: list[Value] = []
    for value in values:
        if isinstance(value, list):
            flat += flatten(value)
        else:
            flat.append(value)
    return flat
