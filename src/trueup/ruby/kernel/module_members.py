"""Asking a module for its constants, class variables and methods."""

from __future__ import annotations

from trueup.ruby import definitions
from trueup.ruby.dispatch import lacking_owner
from trueup.ruby.errors import calling_frame_local
from trueup.ruby.kernel.loading import path_text
from trueup.ruby.kernel.reflection import method_names
from trueup.ruby.methods import PRIVATE, PROTECTED, PUBLIC, Methods
from trueup.ruby.modules import RModule
from trueup.ruby.real_ruby import has_constant
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import UNSET, RArray, RString, Value, symbol, truthy

MEMBERS = Methods()


def _constant_name(rt: Runtime, name: str) -> str:
    if not (name.isidentifier() and name[0].isupper()):
        raise rt.error("NameError", f"wrong constant name {name}", name=symbol(name))
    return name


def _lookup(rt: Runtime, module: RModule, path: Value, inherit: Value, must_exist: bool) -> Value:
    names = rt.name(path).split("::")
    value: Value = module if names[0] or len(names) == 1 else rt.object_class
    for name in names if names[0] or len(names) == 1 else names[1:]:
        owner = definitions.as_module(rt, value)
        _constant_name(rt, name)
        value = (
            definitions.inherited_constant(rt, owner, name) if truthy(inherit) else owner.own_constant(name)
        )
        if value is UNSET and must_exist:
            value = definitions.missing_constant(rt, owner, name, truthy(inherit))
        elif value is UNSET:
            return True if has_constant(owner.name or "", name) else UNSET
    return value


@MEMBERS.method("const_get")
def _const_get(rt: Runtime, self: RModule, path: Value, inherit: Value = True) -> Value:
    return _lookup(rt, self, path, inherit, must_exist=True)


@MEMBERS.method("const_defined?")
def _const_defined(rt: Runtime, self: RModule, path: Value, inherit: Value = True) -> bool:
    return _lookup(rt, self, path, inherit, must_exist=False) is not UNSET


@MEMBERS.method("const_set")
def _const_set(rt: Runtime, self: RModule, name: Value, value: Value) -> Value:
    definitions.set_scoped_constant(rt, self, _constant_name(rt, rt.name(name)), value)
    return value


@MEMBERS.method("const_missing")
def _const_missing(rt: Runtime, self: RModule, name: Value) -> Value:
    prefix = "" if self is rt.object_class else f"{rt.inspect(self)}::"
    raise rt.error("NameError", f"uninitialized constant {prefix}{rt.name(name)}", name=name, receiver=self)


@MEMBERS.method("remove_const", private=True)
def _remove_const(rt: Runtime, self: RModule, name: Value) -> Value:
    value = self.own_constant(rt.name(name))
    if value is UNSET:
        raise rt.error("NameError", f"constant {rt.inspect(self)}::{rt.name(name)} not defined", name=name)
    self.set_constant(rt.name(name), UNSET)
    return value


@MEMBERS.method("constants")
def _constants(rt: Runtime, self: RModule, inherit: Value = True) -> RArray:
    modules = self.ancestors() if truthy(inherit) else [self]
    if self is not rt.object_class and rt.object_class in modules:
        modules = modules[: modules.index(rt.object_class)]
    names = [
        name for each in modules for name in each.own_constant_names() if name not in each.private_constants
    ]
    return RArray(map(symbol, dict.fromkeys(names)))


@MEMBERS.method("private_constant")
def _private_constant(rt: Runtime, self: RModule, *names: Value) -> None:
    self.private_constants |= {rt.name(name) for name in names}
    rt.constant_cache.clear()


@MEMBERS.method("public_constant")
def _public_constant(rt: Runtime, self: RModule, *names: Value) -> None:
    self.private_constants -= {rt.name(name) for name in names}


@MEMBERS.method("deprecate_constant")
def _deprecate_constant(rt: Runtime, self: RModule, *names: Value) -> RModule:
    return self  # Ruby shows such warnings only when asked to


@MEMBERS.method("autoload")
def _autoload(rt: Runtime, self: RModule, name: Value, feature: Value) -> None:
    self.autoloads = {**(self.autoloads or {}), _constant_name(rt, rt.name(name)): path_text(rt, feature)}


@MEMBERS.method("autoload?")
def _autoload_feature(rt: Runtime, self: RModule, name: Value) -> RString | None:
    feature = (self.autoloads or {}).get(rt.name(name))
    return None if feature is None else RString(feature)


@MEMBERS.singleton("nesting")
def _nesting(rt: Runtime, self: RModule) -> RArray:
    return RArray(calling_frame_local("cx").nesting.modules())


@MEMBERS.method("class_variable_get")
def _class_variable_get(rt: Runtime, self: RModule, name: Value) -> Value:
    return definitions.read_class_variable(rt, self, rt.name(name))


@MEMBERS.method("class_variable_set")
def _class_variable_set(rt: Runtime, self: RModule, name: Value, value: Value) -> Value:
    definitions.write_class_variable(self, rt.name(name), value)
    return value


@MEMBERS.method("class_variable_defined?")
def _class_variable_defined(rt: Runtime, self: RModule, name: Value) -> bool:
    return definitions.class_variable_table(self, rt.name(name)) is not None


@MEMBERS.method("remove_class_variable")
def _remove_class_variable(rt: Runtime, self: RModule, name: Value) -> Value:
    value = (self.class_variables or {}).pop(rt.name(name), UNSET)
    if value is UNSET:
        raise rt.error("NameError", f"class variable {rt.name(name)} not defined for {rt.inspect(self)}")
    return value


@MEMBERS.method("class_variables")
def _class_variables(rt: Runtime, self: RModule, inherit: Value = True) -> RArray:
    modules = self.ancestors() if truthy(inherit) else [self]
    return RArray(symbol(name) for module in modules for name in module.class_variables or ())


def _declare_queries(prefix: str, *visibilities: str) -> None:
    @MEMBERS.method(f"{prefix}instance_methods")
    def listing(rt: Runtime, self: RModule, inherit: Value = True) -> RArray:
        return method_names(self.ancestors() if truthy(inherit) else [self], visibilities)

    @MEMBERS.method(f"{prefix}method_defined?")
    def is_defined(rt: Runtime, self: RModule, name: Value, inherit: Value = True) -> bool:
        owner, method = self.locate_method(rt.name(name))
        if method is None:
            return PUBLIC in visibilities and truthy(inherit) and bool(lacking_owner(self, rt.name(name)))
        return method.visibility in visibilities and (truthy(inherit) or owner is self)


_declare_queries("", PUBLIC, PROTECTED)
_declare_queries("public_", PUBLIC)
_declare_queries("protected_", PROTECTED)
_declare_queries("private_", PRIVATE)


@MEMBERS.method("instance_method", "public_instance_method")
def _instance_method(rt: Runtime, self: RModule, name: Value) -> Value:
    from trueup.ruby.kernel.callables import unbound_method

    return unbound_method(rt, self, rt.name(name))
