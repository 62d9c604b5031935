"""Arguments as they reach the functions that Puppet still has in its older API."""

from __future__ import annotations

from collections.abc import Iterable

from trueup.puppet.types.keys import make_hash
from trueup.puppet.types.references import ClassType, ResourceType
from trueup.puppet.types.text import interpolate
from trueup.puppet.types.values import RichValue, Value


def as_legacy(arguments: Iterable[Value]) -> list[Value]:
    """Undef becomes an empty string, but only at the top, and rich scalars become strings."""
    return ["" if argument is None else _plain(argument) for argument in arguments]


def _plain(value: Value) -> Value:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return make_hash((_plain(key), _plain(item)) for key, item in value.items())
    if isinstance(value, (ResourceType, ClassType)):
        return value.catalog_text()
    if isinstance(value, bytes) or (isinstance(value, RichValue) and value.is_scalar):
        return interpolate(value)
    return value
