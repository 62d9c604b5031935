"""`value[keys]` and `value.member`."""

from __future__ import annotations

import re
from typing import TypeVar

from trueup.model.diagnostics import TrueupError
from trueup.model.refs import capitalize_name
from trueup.model.values import Deferred
from trueup.puppet.types.arithmetic import OnCoercion, parse_number, to_number
from trueup.puppet.types.base import Type
from trueup.puppet.types.inference import type_name
from trueup.puppet.types.keys import hash_get
from trueup.puppet.types.operators import flatten
from trueup.puppet.types.parameters import parameterize
from trueup.puppet.types.references import ClassType, ResourceType
from trueup.puppet.types.text import deferred_fields, literal
from trueup.puppet.types.values import Member, RichValue, Value, is_integer

Sliceable = TypeVar("Sliceable", str, bytes, list[Value])

_NAME = re.compile(r"(?:::)?[a-z]\w*(?:::[a-z]\w*)*", re.ASCII | re.IGNORECASE)


def access(value: Value, keys: list[Value], on_coercion: OnCoercion) -> Value:
    if not keys:
        raise TrueupError("[] needs at least one key")
    if isinstance(value, dict):
        if len(keys) == 1:
            return hash_get(value, keys[0])
        return [item for key in keys if (item := hash_get(value, key)) is not None]
    if isinstance(value, ResourceType):
        return _resources(value, keys)
    if isinstance(value, ClassType):
        return _one_or_many(keys, [_class(name) for name in flatten(keys) if name is not None])
    if isinstance(value, list):
        start, *count = _positions([to_number(key, on_coercion) for key in flatten(keys)])
        if count:
            return _slice(value, start, count[0])
        return value[start] if -len(value) <= start < len(value) else None
    if isinstance(value, (str, bytes)):
        start, *count = _positions(
            [parse_number(key) if isinstance(key, str) else key for key in flatten(keys)]
        )
        return _slice(value, start, count[0] if count else 1)  # type: ignore[type-var]  # either one, not a mix
    if isinstance(value, Type):
        return parameterize(value, keys)
    raise TrueupError(f"the operator [] does not apply to {type_name(value)}")


def _positions(keys: list[Value]) -> list[int]:
    if len(keys) not in (1, 2) or not all(map(is_integer, keys)):
        raise TrueupError("[] on an Array or a String takes an Integer index, and perhaps an Integer count")
    return keys


def _slice(items: Sliceable, start: int, count: int) -> Sliceable:
    """A negative start counts from the end; a negative count names the last item that way."""
    if start < 0:
        start += len(items)
    end = len(items) + count + 1 if count < 0 else start + count
    return items[max(start, 0) : max(end, 0)]


def _resources(base: ResourceType, keys: list[Value]) -> Value:
    name = base.type_name
    if name is None:
        first, *keys = keys
        if isinstance(first, ResourceType) and not keys:
            return first
        name = _resource_type_name(first)
        if not keys:
            return ResourceType(name)
    if len(keys) == 1 and isinstance(keys[0], str):
        return ResourceType(name, keys[0])
    titles = [title for title in flatten(keys) if title is not None]
    for title in titles:
        if not isinstance(title, str):
            raise TrueupError(f"the title in a reference to {name} must be a String, got {type_name(title)}")
    return _one_or_many(keys, [ResourceType(name, title) for title in titles])


def _resource_type_name(key: Value) -> str:
    if isinstance(key, ResourceType) and key.type_name:
        return key.type_name
    if isinstance(key, str) and _NAME.fullmatch(key):
        return capitalize_name(key)
    raise TrueupError(f"Resource[] takes the name of a resource type first, got {literal(key)}")


def _class(name: Value) -> ClassType:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise TrueupError(f"{literal(name)} is not the name of a class")
    return ClassType(name.lower().removeprefix("::"))


def _one_or_many(keys: list[Value], references: list[Value]) -> Value:
    if len(keys) > 1 or isinstance(keys[0], list):
        return references
    return references[0] if references else None


def member(value: Value, name: str) -> Member | None:
    """What `$value.name(...)` calls in place of the function of that name, if anything."""
    if isinstance(value, Deferred) and name in ("name", "arguments"):
        return lambda _: deferred_fields(value).get(name)
    return value.member(name) if isinstance(value, RichValue) else None
