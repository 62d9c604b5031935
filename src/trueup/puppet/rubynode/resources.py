"""A module's Ruby type as a type of the engine. Each resource holds its Ruby counterpart."""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, Self

from trueup.model.catalog import CatalogResource
from trueup.model.diagnostics import Location, TrueupError
from trueup.model.refs import Ref
from trueup.model.values import Value
from trueup.puppet.rubynode.interpreter import NodeRuby
from trueup.puppet.types.wire import from_catalog
from trueup.resources.attributes import Attribute, Namevar, Parameter, Property
from trueup.resources.context import Context
from trueup.resources.kinds import Anything, Kind
from trueup.resources.provider import Provider
from trueup.resources.registry import builtin_type
from trueup.resources.resource import METAPARAMETERS, InvalidResource, ListedBriefly, Relation, Resource

_NOTHING: frozenset[str] = frozenset()


class RubyResource(ListedBriefly):
    """`values` are only for the engine to show and remember: all decisions are the Ruby code's."""

    rt: ClassVar[NodeRuby]
    ruby_type: ClassVar[Value]
    provider_classes: ClassVar[Sequence[type[Provider[Any]]]]
    instance: Value = None

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        return cls.provider_classes

    @classmethod
    def parse_title(cls, title: str) -> dict[str, Value]:
        with cls.rt.working_on(None):
            parts: dict[str, Value] | None = cls.rt.ask(cls.ruby_type, "parse_title", title)
        if parts is None:
            raise InvalidResource(f"the title fits none of the patterns of the type {cls.type_name}")
        return parts

    @classmethod
    def build(cls, title: str, parameters: Mapping[str, Value], sensitive: frozenset[str] = _NOTHING) -> Self:
        given = cls(title, dict(parameters), sensitive)
        resource = cls.around(instantiate(cls.rt, given), given.values)
        resource.sensitive |= sensitive
        return resource

    @classmethod
    def around(cls, instance: Value, values: Mapping[str, Value]) -> Self:
        with cls.rt.working_on(None):
            title, identity, sensitive = cls.rt.ask(applier_of(cls.rt, instance), "summary")
        own = {name: value for name, value in values.items() if name not in METAPARAMETERS}
        resource = cls(title, {**own, **identity}, frozenset(sensitive))
        resource.instance = instance
        return resource

    def but(self, **values: Value) -> Self:
        copy = super().but(**values)
        copy.instance = self.instance
        return copy

    def validate(self) -> None:
        self._ask("validate")

    def check(self, context: Context) -> None:
        self._ask("check")

    def detailed(self) -> Resource:
        return self.found(**self._ask("read", True))

    def for_removal(self) -> Self:
        self._ask("doom")
        return self.but(ensure="absent")

    def relations(self, context: Context) -> Iterable[Relation]:
        return [Relation(*parts) for parts in self._ask("relations")]

    def generate(self, context: Context) -> Iterable[Resource]:
        with self.rt.working_on(self):
            return offspring(self.rt, context, self.rt.tell(applier_of(self.rt, self.instance), "generate"))

    def _ask(self, question: str, *arguments: Value) -> Value:
        with self.rt.working_on(self):
            return self.rt.ask(applier_of(self.rt, self.instance), question, *arguments)


def applier_of(rt: NodeRuby, instance: Value) -> Value:
    return rt.tell(rt.library_module("Trueup::Applier"), "of", instance)


def instantiate(rt: NodeRuby, resource: Resource) -> Value:
    """The Ruby counterpart of a resource, not yet validated as a whole."""
    parameters = from_catalog({name: value for name, value in resource.values.items() if value is not None})
    with rt.working_on(resource):
        return rt.tell(
            rt.library_module("Trueup::Applier"),
            "instantiate",
            resource.type_name,
            resource.title,
            parameters,
            sorted(resource.sensitive),
        )


def offspring(rt: NodeRuby, context: Context, instances: Iterable[Value]) -> list[Resource]:
    """Generated Ruby resources as the engine's. One that the catalog has already is given as that one."""
    children = []
    for instance in instances:
        type_name, title, given, tags, sensitive = rt.ask(applier_of(rt, instance), "declaration")
        children.append(context.neighbours.find(type_name, title))
        if children[-1] is None:
            if declared := builtin_type(type_name):
                child = declared.build(title, given, frozenset(sensitive))
                child.validate()
            else:
                child = declare_type(rt, type_name).around(instance, given)
            metaparameters = {name: value for name, value in given.items() if name in METAPARAMETERS}
            child.declaration = CatalogResource(Ref.of(type_name, title), metaparameters, tags)
            children[-1] = child
    return [child for child in children if child]


def declare_type(rt: NodeRuby, name: str) -> type[RubyResource]:
    """Loads the type and its providers, once."""
    from trueup.puppet.rubynode.providers import declare_providers

    if (declare_type, name) not in rt.state:
        ruby_type = load_type(rt, name)
        with rt.working_on(None):
            outline = rt.ask(rt.library_module("Trueup::Outline"), "of_type", ruby_type)
        members = {
            "__doc__": outline["doc"],
            "type_name": name,
            "attributes": {each["name"]: _attribute(each) for each in outline["attributes"]},
            "rt": rt,
            "ruby_type": ruby_type,
            "provider_classes": declare_providers(rt, name, outline),
            **outline["traits"],
        }
        rt.state[declare_type, name] = type(name, (RubyResource,), members)
    declared: type[RubyResource] = rt.state[declare_type, name]
    return declared


def load_type(rt: NodeRuby, name: str) -> Value:
    with rt.working_on(None):
        ruby_type = rt.tell(rt.library_module("Puppet::Type"), "type", name)
    if ruby_type is None:
        path = rt.surroundings.find(f"puppet/type/{name}")
        raise TrueupError(f"this file should declare the resource type '{name}'", Location(path or name))
    return ruby_type


def _attribute(outline: Mapping[str, Value]) -> Attribute[Any]:
    kind = Kind(outline["takes"], Anything.parse) if outline["takes"] else Anything
    doc = " ".join(inspect.cleandoc(outline["doc"]).split())
    if outline["role"] == "namevar":
        return Namevar(kind, doc)
    return Property(kind, doc) if outline["role"] == "property" else Parameter(kind, doc)
