"""The types that need no definition, by name."""

from __future__ import annotations

from importlib import import_module

from trueup.model.diagnostics import UnsupportedError
from trueup.puppet.types import aliases, base, callables, containers, iteration, references, scalars, unions
from trueup.puppet.types.base import Type

_COMMON: dict[str, Type] = {
    each.name.lower(): each
    for each in (
        *(base.ANY, base.UNDEF, base.DEFAULT_TYPE, base.TypeType()),
        *(
            scalars.SCALAR,
            scalars.SCALAR_DATA,
            scalars.NUMERIC,
            scalars.INTEGER,
            scalars.FLOAT,
            scalars.BOOLEAN,
        ),
        *(scalars.STRING, scalars.EnumType(), scalars.PatternType(), scalars.RegexpType(), scalars.BINARY),
        *(containers.CollectionType(), containers.ARRAY, containers.HASH),
        *(containers.TupleType(), containers.StructType()),
        *(unions.VariantType(), unions.OptionalType(), unions.NotUndefType(), unions.SensitiveType()),
        *(
            iteration.IterableType(),
            iteration.IteratorType(),
            callables.CallableType(),
            callables.RuntimeType(),
        ),
        *(references.CatalogEntryType(), references.ResourceType(), references.ClassType()),
        *(aliases.DATA, aliases.RICH_DATA, aliases.RICH_DATA_KEY, aliases.LOOKUP_KEY, aliases.LOOKUP_VALUE),
    )
}

# Most compiles never mention these, so their modules are loaded on demand.
_RARE = {
    "timespan": ("timespans", "TIMESPAN"),
    "timestamp": ("timestamps", "TIMESTAMP"),
    "semver": ("versions", "SEMVER"),
    "semverrange": ("versions", "SEMVER_RANGE"),
    "uri": ("uris", "URI_TYPE"),
    "object": ("objects", "OBJECT"),
    "deferred": ("objects", "DEFERRED"),
    "error": ("objects", "ERROR"),
    "init": ("conversions", "INIT"),
}

_UNSUPPORTED = frozenset({"typeset", "typealias", "typereference", "annotation"})


def core_type(name: str) -> Type | None:
    """Whatever the case of the name. None if it is not one of Puppet's own data types."""
    key = name.lower().removeprefix("::")
    if found := _COMMON.get(key):
        return found
    if key in _RARE:
        module, attribute = _RARE[key]
        rare: Type = getattr(import_module(f"{__package__}.{module}"), attribute)
        return rare
    if key in _UNSUPPORTED:
        raise UnsupportedError(f"the type {name} is not supported")
    return None
