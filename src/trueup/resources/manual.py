"""A type's entry in the manual, made from its declaration."""

from __future__ import annotations

import inspect
from typing import Any, NamedTuple

from trueup.resources.attributes import Attribute, Ignored, Namevar, Property, Unsupported
from trueup.resources.resource import Resource

_ROLES = {Namevar: "namevar", Property: "property", Ignored: "ignored", Unsupported: "unsupported"}


class AttributeEntry(NamedTuple):
    name: str
    role: str  # namevar, property, parameter, ignored or unsupported
    takes: str | None
    default: str | None
    doc: str


class ProviderEntry(NamedTuple):
    name: str
    doc: str
    commands: list[str]
    lacks: list[str]


class TypeEntry(NamedTuple):
    name: str
    doc: str
    attributes: list[AttributeEntry]
    providers: list[ProviderEntry]


def summary_of(declared: type) -> str:
    """The first sentence of its docstring."""
    paragraph = " ".join(_doc(declared).partition("\n\n")[0].split())
    sentence, stop, _ = paragraph.partition(". ")
    return sentence + stop.strip()


def entry_of(declared: type[Resource]) -> TypeEntry:
    attributes = [_attribute_entry(attribute) for attribute in declared.attributes.values()]
    providers = [
        ProviderEntry(provider.name, summary_of(provider), list(provider.commands), sorted(provider.lacks))
        for provider in declared.providers()
        if provider.name
    ]
    return TypeEntry(declared.type_name, _doc(declared), attributes, providers)


def _doc(declared: type) -> str:
    return inspect.cleandoc(declared.__doc__ or "")


def _attribute_entry(attribute: Attribute[Any]) -> AttributeEntry:
    role = next((word for kind, word in _ROLES.items() if isinstance(attribute, kind)), "parameter")
    takes = None if role in ("ignored", "unsupported") else attribute.kind.description
    default = None if attribute.default is None else _written(attribute.default)
    return AttributeEntry(attribute.name, role, takes, default, attribute.doc)


def _written(default: object) -> str:
    if isinstance(default, bool):
        return str(default).lower()
    if isinstance(default, float):
        return f"{default:g}"
    return default if isinstance(default, str) and default.isalnum() else repr(default)
