"""Makes Ruby classes of the built-in resources' declarations, which cookbooks can then subclass or reopen."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from trueup.chef.declarations import BuiltIn, Entry, Prop
from trueup.chef.dsl import validation
from trueup.chef.dsl.properties import Property, Supplied, add_alias, add_property
from trueup.chef.dsl.resources import Declared
from trueup.chef.resources.index import BUILT_INS
from trueup.ruby.methods import Method
from trueup.ruby.modules import RModule
from trueup.ruby.values import RArray, RObject, RString, Value, symbol

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

_RESOURCES, _PROVIDERS = "Chef::Resource::", "Chef::Provider::"
_ANY_BYTES = ("code", "content", "input", "message")


def define(rt: ChefRuby, path: str) -> None:
    """`path` is the full name of a resource's or a provider's class in the index."""
    if path.startswith(_RESOURCES):
        cls = _resource_class(rt, next(each for each in BUILT_INS if _RESOURCES + each.ruby_class == path))
    else:
        name = path.removeprefix(_PROVIDERS)
        entry = next(each for each in BUILT_INS if name in each.providers)
        usual = rt.kinds[rt.builtin(_RESOURCES + entry.ruby_class)]
        assert usual.action_class
        cls = rt.new_class(usual.action_class)
        rt.kinds[cls].provider_word = entry.providers[name]
    holder, _, name = path.rpartition("::")
    rt.builtin(holder).set_constant(name, cls)
    rt.offer_autoloads(cls)


def _resource_class(rt: ChefRuby, entry: Entry) -> RModule:
    declared = entry.load()
    cls = rt.new_class(_superclass(rt, entry, declared))
    kind = rt.kinds[cls]
    kind.name, kind.built_in = next(iter(entry.names), None), declared
    kind.actions, kind.default_actions = list(declared.actions()), [declared.default_action]
    kind.action_class = _action_class(rt, declared)
    for prop in declared.properties().values():
        add_property(rt, cls, _property(rt, prop))
        for alias in prop.aliases:
            add_alias(cls, alias, prop.name)
    for base in reversed(declared.__mro__):
        if table := vars(base).get("methods"):
            cls.add_table(table)
            for name, method in table.instance_methods.items():
                cls.define(name, method)  # over a property of the same name
    return cls


def _superclass(rt: ChefRuby, entry: Entry, declared: type[BuiltIn]) -> RModule:
    by_place = {f"trueup.chef.resources.{each.place}": each for each in reversed(BUILT_INS)}
    for base in declared.__mro__:
        other = by_place.get(f"{base.__module__}:{base.__name__}", entry)
        if other is not entry:
            return rt.builtin(_RESOURCES + other.ruby_class)
    return rt.builtin("Chef::Resource")


def _action_class(rt: ChefRuby, declared: type[BuiltIn]) -> RModule:
    cls = rt.new_class(rt.builtin("Chef::Resource::ActionClass"))
    rt.kinds[cls].built_in = declared
    for name, function in declared.actions().items():
        for method in (f"action_{name}", f"compile_action_{name}"):  # the second is for `super` in an action
            cls.define(method, _action_method(method, declared, function))
    return cls


def _action_method(name: str, declared: type[BuiltIn], function: Callable[[Any], None]) -> Method:
    def run(rt: ChefRuby, provider: RObject) -> None:
        with rt.runner.serving(provider) as job:
            function(declared(job))

    return Method.native(name, run)


def _property(rt: ChefRuby, prop: Prop) -> Property:
    options: dict[str, Value] = {"sensitive": prop.secret, "name_property": prop.name_property}
    options["required"] = (
        prop.required if isinstance(prop.required, bool) else RArray(map(symbol, prop.required))
    )
    if prop.types:
        options["is"] = RArray(_pattern(rt, word) for word in prop.types)
    if prop.equal_to:
        options["coerce"] = Supplied(lambda resource, value: _chosen(rt, prop, value))
    if callable(prop.default):
        options["default"] = Supplied(lambda resource: rt.to_ruby(prop.default(rt, resource)))
    elif prop.default is not None:
        is_symbol = f":{prop.default}" in prop.types or (
            isinstance(prop.default, str) and prop.types == ["Symbol"]
        )
        options["default"] = symbol(prop.default) if is_symbol else rt.to_ruby(prop.default)
    elif prop.name_property and "Array" in prop.types:
        options["default"] = Supplied(lambda resource: _name_or_names(rt, resource))
    return _Refused(prop) if prop.unsupported else _BuiltInProperty(prop.name, options)


class _BuiltInProperty(Property):
    keeps_text_default = False

    def takes_nil(self, rt: ChefRuby) -> bool:
        return None in rt.listed(self.options.get("is"))

    def _accepted(self, rt: ChefRuby, owner: RObject, value: Value) -> Value:
        if isinstance(value, RString) and self.name not in _ANY_BYTES and "\0" in value.text:
            raise validation.invalid(rt, f"the property {self.name} cannot hold a null character")
        return super()._accepted(rt, owner, value)


class _Refused(Property):
    def __init__(self, prop: Prop) -> None:
        super().__init__(prop.name, {})
        self._reason = prop.doc

    def set(self, rt: ChefRuby, owner: RObject, value: Value) -> Value:
        if value is not None and isinstance(owner, Declared):
            raise rt.unsupported_here(f"the property `{self.name}` of {owner.type_name}", self._reason)
        return None


def _name_or_names(rt: ChefRuby, resource: Declared) -> Value:
    return resource.given_name if isinstance(resource.given_name, RArray) else rt.send(resource, "name")


def _pattern(rt: ChefRuby, word: str) -> Value:
    if word in ("true", "false", "nil"):
        return {"true": True, "false": False}.get(word)
    return symbol(word[1:]) if word.startswith(":") else rt.builtin(word)


def _chosen(rt: ChefRuby, prop: Prop, value: Value) -> Value:
    if rt.to_plain(value) not in prop.equal_to:
        choices = " or ".join(rt.inspect(rt.to_ruby(each)) for each in prop.equal_to)
        raise validation.invalid(rt, f"the property {prop.name} must be {choices}, not {rt.inspect(value)}")
    return value
