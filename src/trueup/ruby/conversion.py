"""Between Ruby's values and plain Python ones. Both ways copy, so neither side sees the other's changes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from trueup.ruby.values import BINARY, RArray, RHash, RString, Symbol, Value, from_key, rejoined, to_key

Fallback = Callable[[Any], Any]


def to_ruby(value: Any, other: Fallback | None = None) -> Value:
    """Converts str, bytes, list and dict at any depth. Any other object goes through `other`, or as it is."""
    kind = type(value)
    if kind is str:
        return RString(value)
    if value is None or kind is int or kind is bool or kind is float:
        return value
    if kind is list:
        return RArray([to_ruby(item, other) for item in value])
    if kind is dict:
        return RHash(
            {
                key if type(key) is str else to_key(to_ruby(key, other)): to_ruby(item, other)
                for key, item in value.items()
            }
        )
    if other:
        return other(value)
    return RString.from_bytes(value, BINARY) if kind is bytes else value


def to_python(value: Value, other: Fallback | None = None) -> Any:
    """Converts String, Array and Hash at any depth. Any other object goes through `other`.

    Without `other`, a Symbol becomes its name and the rest stay as they are.
    """
    if isinstance(value, RString):
        return rejoined(value.text)
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, RArray):
        return [to_python(item, other) for item in value]
    if isinstance(value, RHash):
        return {
            rejoined(key) if type(key) is str else to_python(from_key(key), other): to_python(item, other)
            for key, item in value.table.items()
        }
    if other:
        return other(value)
    return value.name if isinstance(value, Symbol) else value
