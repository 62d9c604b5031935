"""The operations through which generated code builds the catalog."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from trueup.model.diagnostics import TrueupError
from trueup.model.refs import capitalize_name
from trueup.model.values import Value
from trueup.puppet.compiler.collectors import Collector, Query
from trueup.puppet.compiler.declaring import declare_resources
from trueup.puppet.compiler.overrides import Override
from trueup.puppet.compiler.relationships import Arrow, End
from trueup.puppet.compiler.resources import Setting
from trueup.puppet.evaluator.code import Site
from trueup.puppet.evaluator.scope import Scope
from trueup.puppet.types.base import TypeType
from trueup.puppet.types.inference import type_name as describe
from trueup.puppet.types.operators import flatten
from trueup.puppet.types.references import CatalogEntryType, ClassType, ResourceType
from trueup.puppet.types.values import DEFAULT

Attributes = dict[str, Value]
Body = tuple[Site, Sequence[Value], Attributes]
WrittenSetting = tuple[str, Value, bool, Site]  # the name (or "*"), the value, whether it has `+>`, and where


def titles(value: Value) -> list[Value]:
    if type(value) is str and value:
        return [value]
    found = flatten([value])
    for title in found:
        if title is not DEFAULT and not (isinstance(title, str) and title):
            given = "an empty String" if title == "" else describe(title)
            raise TrueupError(f"the title of a resource must be a String, got {given}")
    return found


def declared_type_name(value: Value) -> str:
    if isinstance(value, ClassType) and value.class_name is None:
        return "class"
    if isinstance(value, ResourceType) and value.type_name and value.title is None:
        return value.type_name.lower()
    raise TrueupError(f"{value} is not a type of resource")


def attribute_hash(value: Value) -> Attributes:
    if not isinstance(value, dict):
        raise TrueupError(f"attributes must come from a Hash, got {describe(value)}")
    if not all(isinstance(name, str) for name in value):
        raise TrueupError("the name of an attribute must be a String")
    return value


def merged_attributes(written: Sequence[tuple[str, Value]]) -> Attributes:
    attributes = {}
    for written_name, written_value in written:
        for name, value in written_value.items() if written_name == "*" else [(written_name, written_value)]:
            if name in attributes:
                raise TrueupError(f"the attribute '{name}' is set twice")
            attributes[name] = value
    return attributes


def own_relationships(scope: Scope, attributes: Attributes) -> Attributes:
    for name in ("before", "notify"):
        if name in attributes and isinstance(attributes[name], list):
            attributes[name] = scope.run.relationships.own_list(attributes[name])
    return attributes


def declare(scope: Scope, type_name: str, form: str, bodies: Sequence[Body]) -> list[CatalogEntryType]:
    site, names, attributes = bodies[0]
    if len(bodies) == 1 and len(names) == 1 and names[0] is not DEFAULT:
        return declare_resources(scope, type_name, names, own_relationships(scope, attributes), site, form)
    seen, defaults = set(), {}
    for _, names, attributes in bodies:
        own_relationships(scope, attributes)
        for name in names:
            if name in seen:
                raise TrueupError(f"the title '{name}' is used twice in this declaration")
            seen.add(name)
            if name is DEFAULT:
                defaults = attributes
    references = []
    for site, names, attributes in bodies:
        named = [name for name in names if name is not DEFAULT]
        references += declare_resources(scope, type_name, named, defaults | attributes, site, form)
    return references


def set_defaults(scope: Scope, subject: Value, written: Sequence[WrittenSetting]) -> Value:
    if not (isinstance(subject, ResourceType) and subject.type_name and subject.title is None):
        raise TrueupError(f"{subject} is not a type of resource that can have defaults")
    scope.run.types_with_defaults.add(subject.name)
    defaults = scope.container.defaults.setdefault(subject.name, {})
    for name, setting in _each_setting(scope, written):
        if name in defaults:
            raise TrueupError(f"'{name}' of {subject} already has a default in this scope", setting.location)
        defaults[name] = setting
    return subject


def override(scope: Scope, site: Site, references: Value, written: Sequence[WrittenSetting]) -> Value:
    change = _override(scope, site, written)
    for reference in flatten([references]):
        if not isinstance(reference, ResourceType):
            raise TrueupError(f"only a resource can be overridden, not {describe(reference)}")
        scope.run.overrides.add(reference.ref, change)
    return references


def collect(
    scope: Scope,
    site: Site,
    name: str,
    exported: bool,
    written: Sequence[WrittenSetting],
    query: Query | None,
) -> Collector:
    run, name = scope.run, name.lower()
    if name == "class":
        raise TrueupError("classes cannot be collected")
    run.definitions.resource_type(name)
    if exported and not run.options.storeconfigs:
        scope.log(
            "warning", "nothing is collected from other nodes without a server that stores it", once=True
        )
    type_name = capitalize_name(name)
    collector = Collector(scope, type_name, query, _override(scope, site, written), exported=exported)
    run.collectors.append(collector)
    return collector


def relate(scope: Scope, site: Site, arrow: str, left: Value, right: Value) -> list[End]:
    lefts, rights = _ends(scope, left), _ends(scope, right)
    sources, targets = (rights, lefts) if arrow[0] == "<" else (lefts, rights)
    attribute = "notify" if "~" in arrow else "before"
    scope.run.relationships.arrows.append(Arrow(sources, targets, attribute, site.location))
    if len(rights) == 1 and isinstance(rights[0], Collector):
        rights[0].stand_ins = lefts
    return rights or lefts


def _ends(scope: Scope, operand: Value) -> list[End]:
    ends: dict[End, None] = {}
    for item in flatten([operand]):
        end = item
        if isinstance(item, str):
            from trueup.puppet.types.parser import parse_type  # many manifests need no parser of types

            end = parse_type(item, scope.resolve_type)
        end = end.inner if isinstance(end, TypeType) else end
        if not isinstance(end, (CatalogEntryType, Collector)):
            raise TrueupError(f"an arrow joins resources, classes or collectors, not {describe(item)}")
        ends[end] = None
    return list(ends)


def _each_setting(scope: Scope, written: Sequence[WrittenSetting]) -> Iterator[tuple[str, Setting]]:
    for written_name, written_value, appends, site in written:
        attributes = dict(written_value) if written_name == "*" else {written_name: written_value}
        for name, value in own_relationships(scope, attributes).items():
            yield name, Setting(value, scope.container.definition, site.location, appends)


def _override(scope: Scope, site: Site, written: Sequence[WrittenSetting]) -> Override:
    settings = merged_attributes(list(_each_setting(scope, written)))
    return Override(settings, scope.container.definition, site.location)
