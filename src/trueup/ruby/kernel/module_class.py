"""Module and Class: names, ancestry, mixing in, and defining methods."""

from __future__ import annotations

from collections.abc import Sequence

from trueup.ruby import definitions, procs
from trueup.ruby.contexts import MODULE_FUNCTION, Context
from trueup.ruby.dispatch import no_method_error
from trueup.ruby.errors import calling_frame_local
from trueup.ruby.kernel.objects import address_of, as_mixin
from trueup.ruby.methods import PRIVATE, PROTECTED, PUBLIC, Method, Methods
from trueup.ruby.modules import RModule
from trueup.ruby.operations import get_ivar, set_ivar
from trueup.ruby.runtime import Runtime
from trueup.ruby.signatures import UNLIMITED
from trueup.ruby.values import UNSET, Proc, RArray, RObject, RString, Symbol, Value, frozen_string, symbol

MODULE = Methods()
CLASS = Methods()

_WITHOUT_NEW = frozenset(
    {"Integer", "Float", "Rational", "Symbol", "NilClass", "TrueClass", "FalseClass"}
    | {"Binding", "Encoding", "MatchData", "Method", "UnboundMethod", "Process::Status"}
    | {"Data", "Enumerator::Yielder", "Proc", "Process::Waiter", "Struct"}
)


@MODULE.singleton("new")
def _new_module(rt: Runtime, self: RModule, *args: Value, block: Proc | None = None) -> RModule:
    module = rt.new_module()
    module.cls = self
    rt.send(module, "initialize", *args, block=block)
    return module


@MODULE.method("initialize", private=True)
def _initialize(rt: Runtime, self: RModule, *, block: Proc | None = None) -> None:
    if block:
        procs.class_exec(rt, block, self, self)


@CLASS.singleton("new")
def _new_class(
    rt: Runtime, self: RModule, superclass: Value = UNSET, *, block: Proc | None = None
) -> RModule:
    cls = rt.new_class(rt.object_class if superclass is UNSET else definitions.as_superclass(rt, superclass))
    rt.send(cls.superclass, "inherited", cls)
    _initialize(rt, cls, block=block)
    return cls


@CLASS.method("allocate")
def _allocate(rt: Runtime, self: RModule) -> RObject:
    if self.is_singleton:
        raise rt.error("TypeError", "can't create instance of singleton class")
    if self.builtin_name in _WITHOUT_NEW:
        raise no_method_error(rt, self, "new")
    instance = RObject()
    instance.cls = self
    return instance


@CLASS.method("new", forwards=True)
def _new(rt: Runtime, self: RModule, *args: Value, block: Proc | None = None) -> Value:
    instance = rt.find(self, "allocate 0f")(rt, self)
    rt.send(instance, "initialize", *args, block=block)
    return instance


@CLASS.method("superclass")
def _superclass(rt: Runtime, self: RModule) -> RModule | None:
    return self.superclass


@CLASS.method("inherited", private=True)
@MODULE.method("included", "extended", "prepended", *definitions.HOOKS, private=True)
def _hook(rt: Runtime, self: RModule, argument: Value) -> None:
    pass


@MODULE.method("name")
def _name(rt: Runtime, self: RModule) -> RString | None:
    return None if self.name is None else frozen_string(self.name)


@MODULE.method("to_s", "inspect")
def _to_s(rt: Runtime, self: RModule) -> RString:
    if isinstance(self.attached, RModule):
        return RString(f"#<Class:{rt.inspect(self.attached)}>")
    if self.is_singleton:
        return RString(f"#<Class:#<{rt.class_name(self.attached)}:{address_of(rt, self.attached)}>>")
    return RString(self.name or f"#<{rt.class_name(self)}:{address_of(rt, self)}>")


@MODULE.method("===")
def _case_equal(rt: Runtime, self: RModule, value: Value) -> bool:
    return self in rt.dispatch_class(value).ancestors()


@MODULE.method("<=>")
def _compare(rt: Runtime, self: RModule, other: Value) -> int | None:
    if self is other or not isinstance(other, RModule):
        return 0 if self is other else None
    return -1 if other in self.ancestors() else 1 if self in other.ancestors() else None


def _declare_comparison(operator: str, *orders: int) -> None:
    @MODULE.method(operator)
    def comparison(rt: Runtime, self: RModule, other: Value) -> bool | None:
        if not isinstance(other, RModule):
            raise rt.error("TypeError", "compared with non class/module")
        order = _compare(rt, self, other)
        return None if order is None else order in orders


_declare_comparison("<", -1)
_declare_comparison("<=", -1, 0)
_declare_comparison(">", 1)
_declare_comparison(">=", 1, 0)

MODULE.method("ancestors")(lambda rt, self: RArray(self.ancestors()))
MODULE.method("singleton_class?")(lambda rt, self: self.is_singleton)


@MODULE.method("included_modules")
def _included_modules(rt: Runtime, self: RModule) -> RArray:
    return RArray(each for each in self.ancestors() if not each.is_class and each is not self)


@MODULE.method("include?")
def _includes(rt: Runtime, self: RModule, module: Value) -> bool:
    return as_mixin(rt, module) in _included_modules(rt, self)


def _mix_in(rt: Runtime, target: RModule, modules: Sequence[Value], action: str, hook: str) -> RModule:
    rt.check_frozen(target)
    for module in reversed(modules):
        if target in as_mixin(rt, module).ancestors():
            raise rt.error("ArgumentError", "cyclic include detected")
        rt.send(module, action, target)
        rt.send(module, hook, target)
    return target


@MODULE.method("include")
def _include(rt: Runtime, self: RModule, first: Value, *others: Value) -> RModule:
    return _mix_in(rt, self, (first, *others), "append_features", "included")


@MODULE.method("prepend")
def _prepend(rt: Runtime, self: RModule, first: Value, *others: Value) -> RModule:
    return _mix_in(rt, self, (first, *others), "prepend_features", "prepended")


@MODULE.method("append_features", private=True)
def _append_features(rt: Runtime, self: RModule, target: Value) -> None:
    definitions.as_module(rt, target).include(self)


@MODULE.method("prepend_features", private=True)
def _prepend_features(rt: Runtime, self: RModule, target: Value) -> None:
    definitions.as_module(rt, target).prepend(self)


@MODULE.method("extend_object", private=True)
def _extend_object(rt: Runtime, self: RModule, target: Value) -> None:
    rt.check_frozen(target)
    rt.singleton_class(target).include(self)


@MODULE.method("class_exec", "module_exec", forwards=True)
def _class_exec(rt: Runtime, self: RModule, *args: Value, block: Proc) -> Value:
    return procs.class_exec(rt, block, self, *args)


@MODULE.method("class_eval", "module_eval")
def _class_eval(rt: Runtime, self: RModule, *source: Value, block: Proc | None = None) -> Value:
    if block:
        return procs.class_exec(rt, block, self, self)
    from trueup.ruby.kernel.loading import evaluate_within

    return evaluate_within(rt, self, self, source)


def _visibility_in_force(module: RModule) -> str | None:
    context: Context | None = calling_frame_local("cx")
    return context.visibility if context and context.nesting.parent and context.defines_in(module) else None


@MODULE.method("define_method")
def _define_method(
    rt: Runtime, self: RModule, name: Value, body: Value = None, *, block: Proc | None = None
) -> Symbol:
    name, body = rt.name(name), block if body is None else body
    if body is None:
        raise rt.error("ArgumentError", "tried to create Proc object without a block")
    method = (
        procs.method_from_proc(rt, self, name, body)
        if isinstance(body, Proc)
        else getattr(body, "method", None)
    )
    if not isinstance(method, Method):
        problem = f"wrong argument type {rt.class_name(body)} (expected Proc/Method/UnboundMethod)"
        raise rt.error("TypeError", problem)
    definitions.add_method(rt, self, name, method, _visibility_in_force(self) or PUBLIC)
    return symbol(name)


def _reader(variable: str) -> Method:
    return Method(variable[1:], lambda rt, self, block=None: get_ivar(self, variable), 0, 0)


def _writer(variable: str) -> Method:
    def write(rt: Runtime, self: Value, value: Value, block: Proc | None = None) -> Value:
        set_ivar(rt, self, variable, value)
        return value

    return Method(variable[1:] + "=", write, 1, 1)


def _attributes(rt: Runtime, module: RModule, names: Sequence[Value], reads: bool, writes: bool) -> RArray:
    visibility, methods = _visibility_in_force(module), []
    for name in map(rt.name, names):
        if not name.isidentifier():
            raise rt.error("NameError", f"invalid attribute name `{name}'")
        methods += [make(f"@{name}") for make, wanted in ((_reader, reads), (_writer, writes)) if wanted]
    for method in methods:
        definitions.add_method(rt, module, method.name, method, visibility)
    return RArray(symbol(method.name) for method in methods)


MODULE.method("attr_reader", "attr")(lambda rt, self, *names: _attributes(rt, self, names, True, False))
MODULE.method("attr_writer")(lambda rt, self, *names: _attributes(rt, self, names, False, True))
MODULE.method("attr_accessor")(lambda rt, self, *names: _attributes(rt, self, names, True, True))


def _names(rt: Runtime, args: Sequence[Value]) -> list[str]:
    return [rt.name(each) for each in (args[0] if len(args) == 1 and isinstance(args[0], RArray) else args)]


def _set_visibility(rt: Runtime, module: RModule, args: Sequence[Value], visibility: str) -> Value:
    if not args:
        calling_frame_local("cx").visibility = visibility
    for name in _names(rt, args):
        method = definitions.existing_method(rt, module, name)
        if visibility == MODULE_FUNCTION:
            definitions.add_method(rt, module, name, method.with_visibility(PUBLIC), visibility)
        elif method.visibility != visibility:
            own = module.own_method(name)
            module.define(
                name,
                (_inherited(module, name, method) if own is UNSET else own or method).with_visibility(
                    visibility
                ),
            )
    return RArray(args) if len(args) > 1 else next(iter(args), None)


def _inherited(module: RModule, name: str, current: Method) -> Method:
    """Runs what the receiver inherits at the time of the call: only the visibility is the module's own."""

    def function(rt: Runtime, self: Value, *args: Value, block: Proc | None = None) -> Value:
        return (rt.dispatch_class(self).locate_method(name, module)[1] or current).invoke(
            rt, self, args, block
        )

    method = Method(name, function, 0, UNLIMITED)
    method.forwards, method.signature = True, current.signature
    return method


def _declare_visibility(visibility: str) -> None:
    MODULE.method(visibility, private=True)(
        lambda rt, self, *args: _set_visibility(rt, self, args, visibility)
    )


_declare_visibility(PUBLIC)
_declare_visibility(PROTECTED)
_declare_visibility(PRIVATE)
_declare_visibility(MODULE_FUNCTION)


@MODULE.method("private_class_method")
def _private_class_method(rt: Runtime, self: RModule, *names: Value) -> RModule:
    _set_visibility(rt, rt.singleton_class(self), names or [RArray()], PRIVATE)
    return self


@MODULE.method("public_class_method")
def _public_class_method(rt: Runtime, self: RModule, *names: Value) -> RModule:
    _set_visibility(rt, rt.singleton_class(self), names or [RArray()], PUBLIC)
    return self


@MODULE.method("alias_method")
def _alias_method(rt: Runtime, self: RModule, new: Value, old: Value) -> Symbol:
    definitions.alias_method(rt, self, rt.name(new), rt.name(old))
    return symbol(rt.name(new))


@MODULE.method("undef_method")
def _undef_method(rt: Runtime, self: RModule, *names: Value) -> RModule:
    for name in names:
        definitions.undefine_method(rt, self, rt.name(name))
    return self


@MODULE.method("remove_method")
def _remove_method(rt: Runtime, self: RModule, *names: Value) -> RModule:
    for name in map(rt.name, names):
        if self.own_method(name) in (UNSET, None):
            raise rt.error(
                "NameError", f"method `{name}' not defined in {rt.inspect(self)}", name=symbol(name)
            )
        self.define(name, UNSET)
        definitions.announce(rt, self, "method_removed", name)
    return self


@MODULE.method("ruby2_keywords", private=True)
def _ruby2_keywords(rt: Runtime, self: RModule, *names: Value) -> None:
    for name in map(rt.name, names):
        method = definitions.existing_method(rt, self, name)
        forwarding = method.with_visibility(method.visibility)
        forwarding.forwards = not method.takes_keywords
        self.define(name, forwarding)
