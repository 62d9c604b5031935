"""Functions made with `Puppet::Functions.create_function`."""

from __future__ import annotations

import math
from collections.abc import Sequence

from trueup.model.diagnostics import Location, TrueupError
from trueup.model.values import Value
from trueup.puppet.context import Context, Lambda
from trueup.puppet.rubyapi.blocks import PuppetProc, RubyLambda
from trueup.puppet.rubyapi.dispatch import Dispatch, LocalTypes
from trueup.puppet.rubyapi.interpreter import PuppetRuby, as_function_error
from trueup.puppet.rubyapi.mutation import file_may_mutate, keep_changed_arguments
from trueup.puppet.rubyapi.scope import Scope, scope_for
from trueup.puppet.types.mismatch import assert_instance
from trueup.ruby.methods import Methods
from trueup.ruby.modules import RModule
from trueup.ruby.procs import class_exec, instance_exec
from trueup.ruby.signatures import UNLIMITED
from trueup.ruby.values import Proc, RArray, RObject, RString

FUNCTIONS = Methods()
FUNCTION = Methods()
DISPATCHER = Methods()


class Dispatcher(RObject):
    """A function's name and signatures."""

    class_name = "Puppet::Pops::Functions::Dispatcher"

    def __init__(self, rt: PuppetRuby, name: str, cls: RModule) -> None:
        self.name = name
        self.function_class = cls
        self.local_types = LocalTypes(rt.top)
        self.dispatches: list[Dispatch] = []
        self._rt = rt

    def choose(self, arguments: Sequence[Value], block: Lambda | None) -> Dispatch:
        for dispatch in self.dispatches:
            if dispatch.accepts(arguments, block):
                return dispatch
        signatures = [each for each in self.dispatches if not each.reports_mismatch]
        objections = dict.fromkeys(each.objection(arguments, block) for each in signatures)
        raise self._rt.error("ArgumentError", f"{self.name}() {'; or it '.join(objections)}")

    def invoke(
        self, dispatch: Dispatch, function: Value, scope: Context, arguments: list[Value], block: Proc | None
    ) -> Value:
        """Takes Ruby values, and gives a Puppet value."""
        rt = self._rt
        for position, kind in dispatch.injections:
            injected = (
                scope_for(rt, scope) if kind == "scope" else rt.send(rt.builtin("Trueup::Runtime"), "cache")
            )
            arguments.insert(position, injected)
        result = rt.to_puppet(rt.send(function, dispatch.method, *arguments, block=block))
        if dispatch.reports_mismatch:
            raise rt.error("ArgumentError", f"{self.name}() {result}")
        if dispatch.return_type and not (
            expected := self.local_types.parse(dispatch.return_type)
        ).is_instance(result):
            assert_instance(expected, result, f"the result of {self.name}()")
        return result


class ModernFunction:
    """A function of one compile, as the compiler calls it."""

    def __init__(self, scope: Context, name: str, path: str) -> None:
        self._rt = rt = scope.per_compile(PuppetRuby)
        rt.load(path)
        if (Dispatcher, name) not in rt.state:
            raise TrueupError(f"this file should create the function '{name}'", Location(path))
        self._dispatcher: Dispatcher = rt.state[Dispatcher, name]
        self._instance = rt.call(self._dispatcher.function_class, "new", None, None)
        entry = self._dispatcher.function_class.find_method("call")
        self._overrides_call = entry is not None and entry.signature is not None
        self._may_mutate = scope.recorder.load(path, file_may_mutate)

    def __call__(self, scope: Context, arguments: Sequence[Value], block: Lambda | None) -> Value:
        try:
            with self._rt.guard():
                return self._run(scope, arguments, block)
        except TrueupError as error:
            moved = as_function_error(error, self._dispatcher.name)
        raise moved

    def _run(self, scope: Context, arguments: Sequence[Value], block: Lambda | None) -> Value:
        rt, dispatcher = self._rt, self._dispatcher
        copies = [rt.to_ruby(argument) for argument in arguments]
        proc = PuppetProc(rt, block) if block else None
        if self._overrides_call:
            return rt.to_puppet(rt.send(self._instance, "call", scope_for(rt, scope), *copies, block=proc))
        result = dispatcher.invoke(
            dispatcher.choose(arguments, block), self._instance, scope, list(copies), proc
        )
        if self._may_mutate:
            keep_changed_arguments(rt, scope, arguments, copies)
        return result


@FUNCTIONS.singleton("create_function")
def create_function(
    rt: PuppetRuby, self: RModule, name: Value, base: Value = None, *, block: Proc
) -> RModule:
    cls = rt.new_class(base or rt.builtin("Puppet::Functions::Function"))
    dispatcher = rt.state[cls] = rt.state[Dispatcher, rt.name(name)] = Dispatcher(rt, rt.name(name), cls)
    class_exec(rt, block, cls)
    if not dispatcher.dispatches:
        dispatcher.dispatches.append(_implied_dispatch(rt, dispatcher))
    return cls


def _implied_dispatch(rt: PuppetRuby, dispatcher: Dispatcher) -> Dispatch:
    """Without `dispatch`, a function takes whatever the method of its own name takes."""
    name = dispatcher.name.rpartition("::")[2]
    method = dispatcher.function_class.find_method(name)
    if method is None:
        raise rt.error("ArgumentError", f"{dispatcher.name} has neither a dispatch nor a method named {name}")
    dispatch = Dispatch(name, dispatcher.local_types)
    dispatch.parameters.append(("arguments", "Any"))
    dispatch.minimum = method.minimum
    dispatch.maximum = math.inf if method.maximum >= UNLIMITED else method.maximum
    return dispatch


@FUNCTION.singleton("dispatcher")
def dispatcher_of(rt: PuppetRuby, self: RModule) -> Dispatcher:
    if self not in rt.state:
        rt.state[self] = Dispatcher(rt, self.name or "", self)
    dispatcher: Dispatcher = rt.state[self]
    return dispatcher


@FUNCTION.singleton("name")
def function_name(rt: PuppetRuby, self: RModule) -> RString:
    return RString(dispatcher_of(rt, self).name)


@FUNCTION.singleton("dispatch")
def declare_dispatch(rt: PuppetRuby, self: RModule, method: Value, *, block: Proc) -> None:
    dispatcher = dispatcher_of(rt, self)
    dispatcher.dispatches.append(Dispatch(rt.name(method), dispatcher.local_types))
    instance_exec(rt, block, dispatcher.dispatches[-1])


@FUNCTION.singleton("argument_mismatch")
def argument_mismatch(rt: PuppetRuby, self: RModule, method: Value, *, block: Proc) -> None:
    declare_dispatch(rt, self, method, block=block)
    dispatcher_of(rt, self).dispatches[-1].reports_mismatch = True


@FUNCTION.singleton("local_types")
def local_types(rt: PuppetRuby, self: RModule, *, block: Proc) -> None:
    instance_exec(rt, block, Dispatch("", dispatcher_of(rt, self).local_types))


@FUNCTION.method("initialize", private=True)
def initialize(rt: PuppetRuby, self: RObject, closure_scope: Value, loader: Value) -> None:
    """Every function sees the same top scope and the same modules, so there is nothing to keep."""


@FUNCTION.method("closure_scope")
def closure_scope(rt: PuppetRuby, self: RObject) -> Scope:
    return scope_for(rt, rt.top)


@FUNCTION.method("loader")
def loader(rt: PuppetRuby, self: RObject) -> Value:
    return rt.send(rt.builtin("Trueup::Runtime"), "loader")


@FUNCTION.method("call")
def call_with_scope(
    rt: PuppetRuby, self: RObject, scope: Scope, *arguments: Value, block: Proc | None = None
) -> Value:
    return dispatch_call(
        rt, dispatcher_of(rt, rt.class_of(self)), self, scope, RArray(arguments), block=block
    )


@FUNCTION.method("call_function")
def call_function(
    rt: PuppetRuby, self: RObject, name: Value, *arguments: Value, block: Proc | None = None
) -> Value:
    return rt.call_puppet(rt.top, rt.name(name), arguments, block)


@FUNCTION.method("call_function_with_scope")
def call_function_with_scope(
    rt: PuppetRuby, self: RObject, scope: Scope, name: Value, *arguments: Value, block: Proc | None = None
) -> Value:
    return rt.call_puppet(scope.context, rt.name(name), arguments, block)


@DISPATCHER.method("dispatch")
def dispatch_call(
    rt: PuppetRuby,
    self: Dispatcher,
    function: Value,
    scope: Scope,
    arguments: Value,
    *,
    block: Proc | None = None,
) -> Value:
    given = list(rt.array(arguments))
    # Functions that override `call` put the scope among the arguments, where only Any can match it.
    seen = [each if isinstance(each, Scope) else rt.to_puppet(each) for each in given]
    dispatch = self.choose(seen, RubyLambda(rt, block) if block else None)
    return rt.to_ruby(self.invoke(dispatch, function, scope.context, given, block))
