"""Defining classes, modules, methods and constants, and looking up constants and class variables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from trueup.ruby.contexts import MODULE_FUNCTION, Context
from trueup.ruby.dispatch import call_missing, lacking_owner
from trueup.ruby.methods import PRIVATE, Function, Method, refuse_construction
from trueup.ruby.modules import RModule
from trueup.ruby.real_ruby import has_constant as real_ruby_has_constant
from trueup.ruby.signatures import Signature
from trueup.ruby.values import UNSET, Proc, Symbol, Value, symbol

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime

# Compiled code does these without a call, so it would not notice a redefinition.
INLINED = {"Integer": ("+", "-", "<", "<=", ">", ">=", "==", "!="), "String": ("==", "!=", "===")}
HOOKS = ("const_added", "method_added", "method_removed", "method_undefined")
_ALWAYS_PRIVATE = (
    "initialize",
    "initialize_copy",
    "initialize_dup",
    "initialize_clone",
    "respond_to_missing?",
)


def open_class(rt: Runtime, namespace: Value, name: str, superclass: Value = UNSET) -> RModule:
    existing = _existing(rt, namespace, name)
    if existing is UNSET:
        cls = rt.new_class(rt.object_class if superclass is UNSET else as_superclass(rt, superclass))
        set_scoped_constant(rt, namespace, name, cls)
        rt.send(cls.superclass, "inherited", cls)
        return cls
    if not (isinstance(existing, RModule) and existing.is_class):
        raise rt.error("TypeError", f"{name} is not a class")
    if superclass is not UNSET and existing.superclass is not superclass:
        raise rt.error("TypeError", f"superclass mismatch for class {name}")
    return existing


def as_superclass(rt: Runtime, value: Value) -> RModule:
    if not (isinstance(value, RModule) and value.is_class):
        given = rt.inspect(value) if value is None else f"an instance of {rt.class_name(value)}"
        raise rt.error("TypeError", f"superclass must be an instance of Class (given {given})")
    return value


def open_module(rt: Runtime, namespace: Value, name: str) -> RModule:
    existing = _existing(rt, namespace, name)
    if existing is UNSET:
        existing = rt.new_module()
        set_scoped_constant(rt, namespace, name, existing)
    if not isinstance(existing, RModule) or existing.is_class:
        raise rt.error("TypeError", f"{name} is not a module")
    return existing


def _existing(rt: Runtime, namespace: Value, name: str) -> Value:
    module = as_module(rt, namespace)
    return module.find_constant(name) if module is rt.object_class else module.own_constant(name)


def as_module(rt: Runtime, value: Value) -> RModule:
    if not isinstance(value, RModule):
        raise rt.error("TypeError", f"{rt.inspect(value)} is not a class/module")
    return value


def define_method(
    rt: Runtime, cx: Context | None, own: Context, function: Function, signature: Signature
) -> Symbol:
    """`def`. `cx` is where it stands, or None for a singleton method, and `own` is the method's context."""
    assert own.method_name and own.owner
    method = Method.written_in_ruby(own.method_name, function, signature)
    add_method(rt, own.owner, own.method_name, method, cx.visibility if cx else None)
    return symbol(own.method_name)


def add_method(rt: Runtime, owner: RModule, name: str, method: Method, visibility: str | None = None) -> None:
    """Defines the method, with the visibility in force, and runs the hook."""
    if name == "!" or name in INLINED.get(owner.builtin_name or "", ()):
        raise rt.unsupported(f"redefining the operator {name} of {rt.inspect(owner)}")
    if owner.frozen or getattr(owner.attached, "frozen", False):
        rt.check_frozen(owner.attached if owner.is_singleton else owner)
    if visibility == MODULE_FUNCTION:
        add_method(rt, rt.singleton_class(owner), name, method)
    if visibility == MODULE_FUNCTION or name in _ALWAYS_PRIVATE:
        visibility = PRIVATE
    owner.define(
        name, method.with_visibility(visibility) if visibility not in (None, method.visibility) else method
    )
    if name == "initialize" and (new := rt.dispatch_class(owner).find_method("new")) and new.skips_initialize:
        rt.singleton_class(owner).define("new", Method.native("new", refuse_construction))
    rt.has_hooks = rt.has_hooks or name.removeprefix("singleton_") in HOOKS
    announce(rt, owner, "method_added", name)


def announce(rt: Runtime, owner: RModule, hook: str, name: str) -> None:
    if not rt.has_hooks:
        return
    if owner.is_singleton and hook != "const_added":
        rt.send(owner.attached, f"singleton_{hook}", symbol(name))
    else:
        rt.send(owner, hook, symbol(name))


def existing_method(rt: Runtime, module: RModule, name: str) -> Method:
    method = module.find_method(name) or (None if module.is_class else rt.object_class.find_method(name))
    if method:
        return method
    if lacking := lacking_owner(module, name, private=True):
        raise rt.unsupported(f"the method {lacking}")
    owner = f"{'class' if module.is_class else 'module'} `{rt.inspect(module)}'"
    raise rt.error("NameError", f"undefined method `{name}' for {owner}", name=symbol(name), receiver=module)


def alias_method(rt: Runtime, module: RModule, new: str, old: str) -> None:
    add_method(rt, module, new, existing_method(rt, module, old))


def undefine_method(rt: Runtime, module: RModule, name: str) -> None:
    if not lacking_owner(module, name, private=True):
        existing_method(rt, module, name)
    module.define(name, None)
    announce(rt, module, "method_undefined", name)


def call_super(rt: Runtime, cx: Context, receiver: Value, args: Sequence[Value], block: Proc | None) -> Value:
    if cx.method_name is None:
        raise rt.error("RuntimeError", "super called outside of method")
    method = rt.dispatch_class(receiver).locate_method(cx.method_name, cx.owner)[1]
    if method is None:
        return call_missing(rt, receiver, cx.method_name, args, block, "super")
    return method.invoke(rt, receiver, args, block)


def has_super(rt: Runtime, cx: Context, receiver: Value) -> bool:
    return bool(cx.method_name and rt.dispatch_class(receiver).locate_method(cx.method_name, cx.owner)[1])


def implicit_super_refused(rt: Runtime, cx: Context) -> Value:
    if cx.method_name is None:
        raise rt.error("RuntimeError", "super called outside of method")
    problem = "implicit argument passing of super from method defined by define_method() is not supported"
    raise rt.error("RuntimeError", f"{problem}. Specify all arguments explicitly.")


def _lexical_constant(rt: Runtime, cx: Context, name: str) -> Value:
    for module in cx.nesting.modules():
        value = module.own_constant(name)
        if value is not UNSET:
            return value
    return inherited_constant(rt, cx.nesting.module, name)


def inherited_constant(rt: Runtime, module: RModule, name: str) -> Value:
    """What `const_get` finds, or UNSET."""
    value = module.find_constant(name)
    if value is UNSET and isinstance(module.attached, RModule):
        value = module.attached.find_constant(name)
    return rt.object_class.find_constant(name) if value is UNSET and not module.is_class else value


def get_constant(rt: Runtime, cx: Context, name: str) -> Value:
    known = rt.constant_cache.get(name)
    if known and cx.nesting in known:
        return known[cx.nesting]
    value = _lexical_constant(rt, cx, name)
    if value is UNSET:
        return missing_constant(rt, cx.nesting.module, name, at_top_level_too=True)
    rt.constant_cache.setdefault(name, {})[cx.nesting] = value
    return value


def has_constant(rt: Runtime, cx: Context, name: str) -> bool:
    return _lexical_constant(rt, cx, name) is not UNSET or real_ruby_has_constant("Object", name)


def set_constant(rt: Runtime, cx: Context, name: str, value: Value) -> None:
    set_scoped_constant(rt, cx.nesting.module, name, value)


def _scoped_constant(rt: Runtime, module: RModule, name: str) -> tuple[RModule, Value]:
    for ancestor in module.ancestors():
        if ancestor is not rt.object_class or module is ancestor:
            value = ancestor.own_constant(name)
            if value is not UNSET:
                return ancestor, value
    return module, UNSET


def get_scoped_constant(rt: Runtime, namespace: Value, name: str) -> Value:
    known = rt.constant_cache.get(name)
    if known and type(namespace) is RModule and namespace in known:
        return known[namespace]
    owner, value = _scoped_constant(rt, as_module(rt, namespace), name)
    if value is UNSET:
        return missing_constant(rt, owner, name)
    if name in owner.private_constants:
        raise rt.error(
            "NameError", f"private constant {rt.inspect(owner)}::{name} referenced", name=symbol(name)
        )
    rt.constant_cache.setdefault(name, {})[namespace] = value
    return value


def has_scoped_constant(rt: Runtime, namespace: Value, name: str) -> bool:
    owner, value = _scoped_constant(rt, as_module(rt, namespace), name)
    if value is UNSET:
        return _lacks_constant(owner, name)
    return name not in owner.private_constants


def set_scoped_constant(rt: Runtime, namespace: Value, name: str, value: Value) -> None:
    rt.check_frozen(as_module(rt, namespace))
    namespace.set_constant(name, value)
    announce(rt, namespace, "const_added", name)


def _lacks_constant(module: RModule, name: str) -> bool:
    """Whether real Ruby would find `module::name`."""
    owners = [each for each in module.ancestors() if each is module or each.name != "Object"]
    return any(real_ruby_has_constant(each.name or "", name) for each in owners)


def missing_constant(rt: Runtime, module: RModule, name: str, at_top_level_too: bool = False) -> Value:
    for owner in (module, rt.object_class) if at_top_level_too else (module,):
        if _lacks_constant(owner, name):
            prefix = "" if owner is rt.object_class else f"{rt.inspect(owner)}::"
            raise rt.unsupported(f"the constant {prefix}{name}")
    for library in rt.lacking_libraries:
        if name.lower() in library.replace("-", "").replace("_", "").split("/"):
            raise rt.unsupported(f"the constant {name}, of the library '{library}'")
    return rt.send(module, "const_missing", symbol(name))


def class_variable_table(module: RModule, name: str) -> dict[str, Value] | None:
    """The table that holds the variable, in the module or an ancestor."""
    for ancestor in module.ancestors():
        if ancestor.class_variables and name in ancestor.class_variables:
            return ancestor.class_variables
    return None


def read_class_variable(rt: Runtime, module: RModule, name: str) -> Value:
    table = class_variable_table(module, name)
    if table is None:
        problem = f"uninitialized class variable {name} in {rt.inspect(module)}"
        raise rt.error("NameError", problem, name=symbol(name))
    return table[name]


def write_class_variable(module: RModule, name: str, value: Value) -> None:
    if module.class_variables is None:
        module.class_variables = {}
    (class_variable_table(module, name) or module.class_variables)[name] = value


def _class_variable_home(rt: Runtime, cx: Context) -> RModule:
    for module in cx.nesting.modules():
        if not module.is_singleton:
            return module
    raise rt.error("RuntimeError", "class variable access from toplevel")


def get_class_variable(rt: Runtime, cx: Context, name: str) -> Value:
    return read_class_variable(rt, _class_variable_home(rt, cx), name)


def set_class_variable(rt: Runtime, cx: Context, name: str, value: Value) -> None:
    write_class_variable(_class_variable_home(rt, cx), name, value)


def has_class_variable(rt: Runtime, cx: Context, name: str) -> bool:
    return bool(cx.nesting.parent and class_variable_table(_class_variable_home(rt, cx), name))
