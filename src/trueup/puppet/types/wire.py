"""Runtime values to the values of a catalog, and back."""

from __future__ import annotations

import math

from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.model.values import Deferred, Rich, Sensitive, from_wire, to_wire
from trueup.puppet.types.inference import type_name
from trueup.puppet.types.iteration import ValueIterator
from trueup.puppet.types.keys import make_hash
from trueup.puppet.types.operators import flatten
from trueup.puppet.types.references import ClassType, ResourceType
from trueup.puppet.types.values import DEFAULT, MAX_INTEGER, MIN_INTEGER, Regexp, RichValue, Value

_TEXT = frozenset({str})
_WRITTEN_AS_TEXT = frozenset({"Regexp", "Timespan", "Timestamp", "SemVer", "SemVerRange", "URI"})


def parameter_to_catalog(value: Value) -> Value:
    """`to_catalog` for the whole value of a parameter: an array that holds references is also flattened."""
    if isinstance(value, list):
        if _TEXT.issuperset(map(type, value)):
            return list(value)
        flat = flatten(value)
        if any(isinstance(item, (ResourceType, ClassType)) for item in flat):
            value = flat
    return _convert(value, references_as_text=True)


def to_catalog(value: Value) -> Value:
    """The value as `model.values` has it. References become strings such as `File[/etc/motd]`."""
    return value if isinstance(value, str) else _convert(value, references_as_text=True)


def _convert(value: Value, references_as_text: bool) -> Value:
    if value is None or isinstance(value, (str, bool, bytes)):
        return value
    if isinstance(value, float):
        if not math.isfinite(value):
            raise TrueupError("NaN and Infinity cannot be put in a catalog, since JSON has no such numbers")
        return value
    if isinstance(value, int):
        if not MIN_INTEGER <= value <= MAX_INTEGER:
            raise TrueupError("an Integer that does not fit in 64 bits cannot be put in a catalog")
        return value
    if isinstance(value, list):
        return [item if isinstance(item, str) else _convert(item, references_as_text) for item in value]
    if isinstance(value, dict):
        return _hash(value, references_as_text)
    if references_as_text and isinstance(value, (ResourceType, ClassType)):
        return value.catalog_text()
    if isinstance(value, Sensitive):
        return Sensitive(_convert(value.unwrap(), False))
    if isinstance(value, Deferred):
        return value._replace(arguments=_convert(value.arguments, False))
    return value if isinstance(value, Rich) else _rich(value)


def _hash(value: dict[Value, Value], references_as_text: bool) -> Value:
    if _TEXT.issuperset(map(type, value)):
        return {key: _convert(item, references_as_text) for key, item in value.items()}
    pairs = [(_convert(k, references_as_text), _convert(v, references_as_text)) for k, v in value.items()]
    if not all(key is None or isinstance(key, (str, int, float)) for key, _ in pairs):
        return Rich("Hash", {"__pvalue": [to_wire(part) for pair in pairs for part in pair]})
    return make_hash(pairs)


def _rich(value: Value) -> Rich:
    if value is DEFAULT:
        return Rich("Default", {})
    if isinstance(value, ValueIterator) or not isinstance(value, RichValue):
        raise TrueupError(f"a value of the type {type_name(value)} cannot be put in a catalog")
    kind = value.infer().name
    if kind in _WRITTEN_AS_TEXT:
        return Rich(kind, {"__pvalue": value.without_slashes() if isinstance(value, Regexp) else str(value)})
    from trueup.puppet.types.object_fields import fields_of

    kind, fields = fields_of(value)
    return Rich(kind, {name: to_wire(_convert(field, False)) for name, field in fields.items()})


def from_catalog(value: Value) -> Value:
    """For the arguments of a Deferred call, and for resources that another node exported."""
    if isinstance(value, Rich):
        return _from_rich(value)
    if isinstance(value, list):
        return [from_catalog(item) for item in value]
    if isinstance(value, dict):
        return make_hash((from_catalog(key), from_catalog(item)) for key, item in value.items())
    if isinstance(value, Sensitive):
        return Sensitive(from_catalog(value.unwrap()))
    if isinstance(value, Deferred):
        return value._replace(arguments=from_catalog(value.arguments))
    return value


def _from_rich(rich: Rich) -> Value:
    from trueup.puppet.types.conversions import new
    from trueup.puppet.types.parser import parse_type

    fields = {name: from_catalog(from_wire(field)) for name, field in rich.fields.items()}
    match rich.type:
        case "Default":
            return DEFAULT
        case "Hash":
            return make_hash(zip(fields["__pvalue"][::2], fields["__pvalue"][1::2], strict=True))
        case "Pcore::ResourceType":
            return ResourceType(fields.get("type_name"), fields.get("title"))
        case "Pcore::ClassType":
            return ClassType(fields.get("class_name"))
        case str(name) if name in _WRITTEN_AS_TEXT or name == "Error":
            return new(parse_type(name), [fields.get("__pvalue", fields)])
    raise UnsupportedError(f"a value of the type {rich.type} cannot be read back from a catalog")
