"""`Puppet::Resource`: a reference, through which Ruby reads what the catalog holds so far."""

from __future__ import annotations

from trueup.model.refs import Ref, capitalize_name
from trueup.model.values import Value
from trueup.puppet.rubyapi.conversion import Reference
from trueup.puppet.rubyapi.interpreter import PuppetRuby
from trueup.ruby.methods import Methods
from trueup.ruby.values import RArray, RHash, RString, symbol

RESOURCE = Methods()
SUPPORT = Methods()


def _ref(rt: PuppetRuby, kind: Value, title: Value) -> Ref:
    """From a type and a title, or from one string that holds both."""
    if kind is not None and title is not None:
        return Ref.of(rt.to_s(kind), rt.to_s(title))
    text = rt.to_s(title if kind is None else kind)
    name, bracket, rest = text.partition("[")
    if name and bracket and len(rest) > 1 and rest.endswith("]"):
        return Ref.of(name, rest[:-1])
    if kind is None:
        return Ref.of("Class", text)
    raise rt.error("ArgumentError", f"{text!r} is not a reference such as File[/etc/motd]")


def _namevar(rt: PuppetRuby, ref: Ref) -> str:
    kind = rt.top.find_resource_type(ref.type.lower())
    return kind.key_attributes[0] if kind and len(kind.key_attributes) == 1 else "name"


def find_resource(rt: PuppetRuby, kind: Value, title: Value) -> Reference | None:
    ref = _ref(rt, kind, title)
    return None if rt.top.resource_parameters(*ref) is None else Reference(ref)


@RESOURCE.singleton("new")
def new(rt: PuppetRuby, self: Value, kind: Value, title: Value = None) -> Reference:
    return Reference(_ref(rt, kind, title))


@RESOURCE.singleton("type_and_title")
def type_and_title(rt: PuppetRuby, self: Value, kind: Value, title: Value) -> RArray:
    return RArray(map(RString, _ref(rt, kind, title)))


@RESOURCE.method("type", "resource_type")
def resource_type(rt: PuppetRuby, self: Reference) -> RString:
    return RString(self.ref.type)


@RESOURCE.method("title")
def title(rt: PuppetRuby, self: Reference) -> RString:
    return RString(self.ref.title)


@RESOURCE.method("name")
def name(rt: PuppetRuby, self: Reference) -> Value:
    return parameter(rt, self, symbol("name")) or title(rt, self)


@RESOURCE.method("to_s", "ref", "inspect")
def to_s(rt: PuppetRuby, self: Reference) -> RString:
    return RString(str(self.ref))


@RESOURCE.method("==")
def equals(rt: PuppetRuby, self: Reference, other: Value) -> bool:
    return isinstance(other, Reference) and self.ref == other.ref


@RESOURCE.method("class?")
def is_class(rt: PuppetRuby, self: Reference) -> bool:
    return self.ref.type == "Class"


@RESOURCE.method("[]")
def parameter(rt: PuppetRuby, self: Reference, name: Value) -> Value:
    name = rt.to_s(name).lower()
    parameters = rt.top.resource_parameters(*self.ref) or {}
    return rt.to_legacy(parameters.get(_namevar(rt, self.ref) if name == "name" else name))


@RESOURCE.method("to_hash")
def to_hash(rt: PuppetRuby, self: Reference) -> RHash:
    parameters = {_namevar(rt, self.ref): self.ref.title, **(rt.top.resource_parameters(*self.ref) or {})}
    return RHash(
        {symbol(name): rt.to_legacy(value) for name, value in parameters.items() if value is not None}
    )


@RESOURCE.method("parameters")
def parameters(rt: PuppetRuby, self: Reference) -> Value:
    return rt.send(rt.builtin("Trueup::Runtime"), "parameters", to_hash(rt, self))


@RESOURCE.method("tags")
def tags(rt: PuppetRuby, self: Reference) -> Value:
    return rt.to_ruby(rt.top.resource_tags(*self.ref))


@RESOURCE.method("tagged?")
def is_tagged(rt: PuppetRuby, self: Reference, *wanted: Value) -> bool:
    return any(rt.to_s(tag).lower() in rt.top.resource_tags(*self.ref) for tag in wanted)


@SUPPORT.singleton("find_resource_type_or_class", "find_resource_type")
def find_resource_type(rt: PuppetRuby, self: Value, scope: Value, name: Value) -> RString | None:
    """Its name stands for the type: callers only pass it on to `findresource`."""
    name, top = rt.name(name).lower(), rt.top
    exists = top.find_resource_type(name) or top.is_defined_type(name)
    return RString(capitalize_name(name)) if exists else None
