"""`Trueup::Compile`: what the parts of the API that are written in Ruby may ask of the compile."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trueup.model.diagnostics import TrueupError
from trueup.model.values import Value
from trueup.puppet.context import Context
from trueup.puppet.rubyapi.conversion import Reference
from trueup.puppet.rubyapi.interpreter import PuppetRuby
from trueup.puppet.rubyapi.loading import type_file
from trueup.puppet.rubyapi.scope import Scope, scope_for
from trueup.puppet.types.inference import infer, infer_detailed
from trueup.puppet.types.parser import parse_type
from trueup.ruby.methods import Methods
from trueup.ruby.values import RArray, RString, truthy

if TYPE_CHECKING:
    from trueup.facts.collection import Facts

COMPILE = Methods()


@COMPILE.singleton("top_scope")
def top_scope(rt: PuppetRuby, self: Value) -> Scope:
    return scope_for(rt, rt.top)


@COMPILE.singleton("node_name")
def node_name(rt: PuppetRuby, self: Value) -> RString:
    return RString(rt.top.node_name)


@COMPILE.singleton("environment")
def environment(rt: PuppetRuby, self: Value) -> Value:
    found = rt.top.environment
    return rt.to_ruby([found.name, found.root, list(found.modulepath)])


@COMPILE.singleton("module_paths")
def module_paths(rt: PuppetRuby, self: Value) -> Value:
    return rt.to_ruby(dict(rt.top.modules.all()))


@COMPILE.singleton("module_file")
def module_file(rt: PuppetRuby, self: Value, name: Value, folder: Value) -> Value:
    return rt.to_ruby(rt.top.modules.find(rt.text(name), rt.text(folder)))


@COMPILE.singleton("location")
def location(rt: PuppetRuby, self: Value) -> Value:
    place = rt.top.location
    return rt.to_ruby([place.file, place.line] if place else [])


@COMPILE.singleton("resources")
def resources(rt: PuppetRuby, self: Value) -> RArray:
    return RArray(map(Reference, rt.top.declared_resources()))


@COMPILE.singleton("classes")
def classes(rt: PuppetRuby, self: Value) -> Value:
    return rt.to_ruby(rt.top.classes())


@COMPILE.singleton("tags")
def tags(rt: PuppetRuby, self: Value) -> Value:
    return rt.to_ruby(rt.top.catalog_tags())


@COMPILE.singleton("function?")
def has_function(rt: PuppetRuby, self: Value, name: Value) -> bool:
    return rt.top.find_function(rt.name(name)) is not None


@COMPILE.singleton("load_type")
def load_type(rt: PuppetRuby, self: Value, name: Value) -> Value:
    """Run a module's type. For a core type, give its attributes and namevars instead."""
    if rt.text(name) != "file" and (path := type_file(rt.top, rt.text(name))):
        rt.require(path)
        return None
    core = rt.top.find_resource_type(rt.text(name))
    return core and rt.to_ruby([sorted(core.attributes), list(core.key_attributes)])


@COMPILE.singleton("parse_type")
def parse(rt: PuppetRuby, self: Value, text: Value) -> Value:
    try:
        return rt.to_ruby(parse_type(rt.text(text), rt.top.resolve_type))
    except TrueupError as error:
        raise rt.rescuable(error) from None


@COMPILE.singleton("infer")
def infer_type(rt: PuppetRuby, self: Value, value: Value, detailed: Value) -> Value:
    return rt.to_ruby((infer_detailed if truthy(detailed) else infer)(rt.to_puppet(value)))


@COMPILE.singleton("to_data")
def to_data(rt: PuppetRuby, self: Value, value: Value) -> Value:
    from trueup.model.values import to_wire
    from trueup.puppet.types.wire import to_catalog

    return rt.to_ruby(to_wire(to_catalog(rt.to_puppet(value))))


@COMPILE.singleton("own_facts")
def own_facts(rt: PuppetRuby, self: Value, name: Value) -> Value:
    """As in Puppet, Facter describes the machine that compiles, and not the node."""
    facts = rt.top.per_compile(_gather_facts)
    return rt.to_ruby(dict(facts) if name is None else facts.value(rt.name(name)))


def _gather_facts(top: Context) -> Facts:
    from trueup.facts.gather import gather

    top.recorder.volatile("asked Facter about this machine")
    return gather(lambda problem: top.log("warning", str(problem)))
