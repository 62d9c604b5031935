"""`scope`, as templates and functions see it."""

from __future__ import annotations

from collections.abc import Hashable
from typing import cast

from trueup.model.diagnostics import TrueupError
from trueup.model.values import Value
from trueup.puppet.context import MISSING, Context
from trueup.puppet.rubyapi.conversion import Reference
from trueup.puppet.rubyapi.interpreter import PuppetRuby
from trueup.puppet.rubyapi.lazy_table import PartialTable
from trueup.puppet.rubyapi.mutation import current_value
from trueup.puppet.rubyapi.resources import find_resource
from trueup.ruby.errors import RubyError
from trueup.ruby.methods import Methods
from trueup.ruby.values import UNSET, Proc, RHash, RObject, RString, symbol, truthy

SCOPE = Methods()


class Scope(RObject):
    class_name = "Puppet::Parser::Scope"

    def __init__(self, rt: PuppetRuby, context: Context) -> None:
        self.context = context
        self._rt = rt
        self._converted: dict[str, tuple[Value, Value]] = {}

    def variable(self, name: str) -> Value:
        """The Ruby value or MISSING. It is converted once, so a change that Ruby makes to it lasts."""
        value, path = self.context.peek(name)
        if value is MISSING:
            return MISSING
        known = self._converted.get(name)
        if known is None or known[0] is not value:
            known = self._converted[name] = (value, self._rt.to_ruby(value, path))
        return known[1]

    def keep_changes(self) -> None:
        """Let Puppet code see what Ruby has changed in place."""
        for name, (value, converted) in self._converted.items():
            current, path = self.context.peek(name)
            if current is value and path is None and isinstance(value, (str, list, dict)):
                changed = current_value(self._rt, value, converted)
                if changed is not value:
                    self.context.amend_variable(name, changed)
                    self._converted[name] = (changed, converted)


class VariableTable(PartialTable):
    """The variables in sight. As in Puppet, one that is undef is left out unless it is asked for."""

    def __init__(self, scope: Scope, *, with_undef: bool = False, prefix: str = "") -> None:
        super().__init__()
        self._scope = scope
        self._with_undef = with_undef
        self._prefix = prefix

    def entry(self, key: str) -> Value:
        value = MISSING if "::" in key else self._scope.variable(key.removeprefix(self._prefix))
        return UNSET if value is MISSING or (value is None and not self._with_undef) else value

    def all_entries(self, known: dict[Hashable, Value]) -> dict[Hashable, Value]:
        context = self._scope.context
        keys = (self._prefix + name for name in context.variable_names())
        return {key: value for key in keys if (value := self.entry(key)) is not UNSET} | known


def scope_for(rt: PuppetRuby, context: Context) -> Scope:
    key = (Scope, id(context))  # the Scope keeps the context alive
    scope: Scope = rt.state.get(key) or rt.state.setdefault(key, Scope(rt, context))
    return scope


def _variable_name(rt: PuppetRuby, name: Value) -> str:
    if not isinstance(name, RString):
        raise rt.error("Puppet::ParseError", f"a variable's name must be a string, not {rt.inspect(name)}")
    return name.text


@SCOPE.method("lookupvar", "[]")
def lookupvar(rt: PuppetRuby, self: Scope, name: Value, options: Value = None) -> Value:
    value = self.variable(_variable_name(rt, name))
    if value is not MISSING:
        return value
    try:
        rt.send(self, "throw", symbol("undefined_variable"))
    except RubyError:  # no `catch` waits for it
        try:
            self.context.unknown_variable(name.text)
        except TrueupError as error:
            raise rt.error("ArgumentError", error.message) from None
    return None


@SCOPE.method("exist?", "bound?")
def exists(rt: PuppetRuby, self: Scope, name: Value) -> bool:
    return self.context.peek(rt.name(name))[0] is not MISSING


@SCOPE.method("include?")
def includes(rt: PuppetRuby, self: Scope, name: Value) -> bool:
    value = self.variable(_variable_name(rt, name))
    return value is not MISSING and value is not None


@SCOPE.method("setvar", "[]=")
def setvar(rt: PuppetRuby, self: Scope, name: Value, value: Value, options: Value = None) -> Value:
    try:
        self.context.set_variable(_variable_name(rt, name), rt.to_puppet(value))
    except TrueupError as error:
        raise rt.rescuable(error) from None
    return value


@SCOPE.method("to_hash")
def to_hash(rt: PuppetRuby, self: Scope, recursive: Value = True, include_undef: Value = False) -> RHash:
    if not truthy(recursive):
        raise rt.unsupported("scope.to_hash(false)")
    return RHash(cast("dict[Hashable, Value]", VariableTable(self, with_undef=truthy(include_undef))))


@SCOPE.method("call_function")
def call_function(
    rt: PuppetRuby, self: Scope, name: Value, arguments: Value, *, block: Proc | None = None
) -> Value:
    if not isinstance(arguments, list):
        arguments = rt.send(self, "Array", arguments)
    return rt.call_puppet(self.context, rt.name(name), arguments, block)


@SCOPE.method("findresource")
def findresource(rt: PuppetRuby, self: Scope, kind: Value, title: Value = None) -> Reference | None:
    return find_resource(rt, kind, title)


@SCOPE.method("resource")
def resource(rt: PuppetRuby, self: Scope) -> Reference:
    return Reference(self.context.resource)


@SCOPE.method("find_global_scope")
def find_global_scope(rt: PuppetRuby, self: Scope) -> Scope:
    return scope_for(rt, rt.top)


@SCOPE.method("is_topscope?")
def is_topscope(rt: PuppetRuby, self: Scope) -> bool:
    return self.context is rt.top


@SCOPE.method("with_local_scope")
def with_local_scope(rt: PuppetRuby, self: Scope, variables: Value, *, block: Proc) -> Value:
    outer = self.context
    self.context = outer.with_variables(rt.to_puppet(rt.hash(variables)))
    try:
        return block.call(self)
    finally:
        self.context = outer


@SCOPE.method("parent_module_name")
def parent_module_name(rt: PuppetRuby, self: Scope) -> Value:
    value = self.variable("caller_module_name")
    return None if value is MISSING else value


@SCOPE.method("source")
def source(rt: PuppetRuby, self: Scope) -> Value:
    context = self.context
    kind = {"Class": "hostclass", "Node": "node"}.get(context.resource.type, "definition")
    parts = (RString(context.source_name), symbol(kind), rt.to_ruby(context.module_name))
    return rt.send(rt.builtin("Trueup::Runtime"), "source", *parts)


@SCOPE.method("lookupdefaults")
def lookupdefaults(rt: PuppetRuby, self: Scope, kind: Value) -> Value:
    defaults = rt.to_ruby(self.context.resource_defaults(rt.name(kind)))
    return rt.send(rt.builtin("Trueup::Runtime"), "parameters", defaults)


@SCOPE.method("compiler")
def compiler(rt: PuppetRuby, self: Scope) -> Value:
    return rt.send(rt.builtin("Trueup::Runtime"), "compiler")


@SCOPE.method("catalog")
def catalog(rt: PuppetRuby, self: Scope) -> Value:
    return rt.send(compiler(rt, self), "catalog")


@SCOPE.method("environment")
def environment(rt: PuppetRuby, self: Scope) -> Value:
    return rt.send(compiler(rt, self), "environment")


@SCOPE.method("to_s", "inspect")
def to_s(rt: PuppetRuby, self: Scope) -> RString:
    return RString(f"Scope({self.context.resource})")
