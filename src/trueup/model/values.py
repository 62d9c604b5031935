"""The values that a catalog carries, and their form in Puppet's rich JSON."""

from __future__ import annotations

import binascii
from collections.abc import Iterator
from typing import Any, NamedTuple

from trueup.model.diagnostics import FormatError

REDACTED = "[redacted]"

# None, bool, int, float, str, bytes (Puppet's Binary), a list or dict of values, or a class below.
Value = Any
Json = Any

SCALARS = frozenset({str, int, float, bool, type(None)})  # the same in every form, so never converted


class Sensitive:
    """A secret. It prints as a placeholder, so it cannot reach a message by accident."""

    __slots__ = ("_value",)

    def __init__(self, value: Value) -> None:
        self._value = value

    def unwrap(self) -> Value:
        return self._value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sensitive) and bool(self._value == other._value)

    def __hash__(self) -> int:
        return hash(Sensitive)  # the value may be a list or a dict

    def __repr__(self) -> str:
        return "Sensitive [value redacted]"


class Deferred(NamedTuple):
    """A function call that the node makes when it applies the catalog."""

    name: str
    arguments: list[Value]
    empty_list_given: bool = False  # on the wire, Puppet tells `Deferred('f', [])` from `Deferred('f')`


class Rich(NamedTuple):
    """Any other typed value (a Regexp, a Timestamp, a Type...), kept in its wire form."""

    type: Json
    fields: dict[str, Json]  # usually just "__pvalue"

    def __str__(self) -> str:
        fields = {
            name: from_wire(field) for name, field in self.fields.items()
        }  # so that secrets stay hidden
        return str(fields.get("__pvalue", fields or self.type))

    def __repr__(self) -> str:
        return f"Rich({self.type!r}, {self})"


def to_wire(value: Value) -> Json:
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, list):
        return [item if type(item) in SCALARS else to_wire(item) for item in value]
    if isinstance(value, dict):
        if all(isinstance(key, str) for key in value) and "__ptype" not in value:
            return {key: item if type(item) in SCALARS else to_wire(item) for key, item in value.items()}
        return {"__ptype": "Hash", "__pvalue": [to_wire(part) for pair in value.items() for part in pair]}
    if isinstance(value, Sensitive):
        return {"__ptype": "Sensitive", "__pvalue": to_wire(value.unwrap())}
    if isinstance(value, bytes):
        return {"__ptype": "Binary", "__pvalue": binascii.b2a_base64(value, newline=False).decode()}
    if isinstance(value, Deferred):
        arguments = (
            {"arguments": to_wire(value.arguments)} if value.arguments or value.empty_list_given else {}
        )
        return {"__ptype": "Deferred", "name": value.name, **arguments}
    if isinstance(value, Rich):
        return {"__ptype": value.type, **value.fields}
    raise TypeError(f"a {type(value).__name__} cannot travel in a catalog")


def from_wire(data: Json) -> Value:
    if isinstance(data, list):
        return [from_wire(item) for item in data]
    if not isinstance(data, dict):
        return data
    kind = data.get("__ptype")
    if kind is None:
        return {key: from_wire(item) for key, item in data.items()}
    try:
        return _typed_from_wire(kind, data)
    except (KeyError, TypeError, ValueError) as error:
        raise FormatError(f"a value of type {kind} is malformed") from error


def _typed_from_wire(kind: Json, data: dict[str, Json]) -> Value:
    if kind == "Sensitive":
        return Sensitive(from_wire(data["__pvalue"]))
    if kind == "Binary":
        return binascii.a2b_base64(data["__pvalue"])
    if kind == "Deferred":
        return Deferred(data["name"], from_wire(data.get("arguments", [])), data.get("arguments") == [])
    if kind == "Hash":
        flat = from_wire(data["__pvalue"])
        if not any(isinstance(key, (list, dict, Deferred, Rich)) for key in flat[::2]):
            plain = dict(zip(flat[::2], flat[1::2]))
            if 2 * len(plain) == len(flat):  # or else Python has taken 1, 1.0 and true for one key
                return plain
    return Rich(kind, {key: item for key, item in data.items() if key != "__ptype"})


def walk(value: Value) -> Iterator[Value]:
    """The value and all that it holds, at any depth."""
    yield value
    if isinstance(value, Sensitive):
        yield from walk(value.unwrap())
    elif isinstance(value, Deferred):
        yield from walk(value.arguments)
    elif isinstance(value, Rich):
        yield from walk(from_wire(list(value.fields.values())))
    elif isinstance(value, list):
        for item in value:
            yield from walk(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from walk(key)
            yield from walk(item)


def holds_secret(value: Value) -> bool:
    return any(isinstance(part, Sensitive) for part in walk(value))


def unwrapped(value: Value) -> Value:
    """The value with every Sensitive wrapper removed."""
    if isinstance(value, Sensitive):
        return unwrapped(value.unwrap())
    if isinstance(value, list):
        return [unwrapped(item) for item in value]
    if isinstance(value, dict):
        return {unwrapped(key): unwrapped(item) for key, item in value.items()}
    return value
