"""Proc, Method and UnboundMethod."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from trueup.ruby import procs
from trueup.ruby.contexts import Binding
from trueup.ruby.definitions import existing_method
from trueup.ruby.errors import SOURCE_MAP
from trueup.ruby.kernel.flow import new_proc
from trueup.ruby.kernel.objects import address_of
from trueup.ruby.methods import Method, Methods
from trueup.ruby.modules import RModule
from trueup.ruby.runtime import Runtime
from trueup.ruby.signatures import UNLIMITED, Signature
from trueup.ruby.values import Proc, RArray, RObject, RString, Value, symbol

PROC = Methods()
METHOD = Methods()
UNBOUND_METHOD = Methods()
DEFINITION = Methods()  # what Method and UnboundMethod share
COMPOSITION = Methods()  # what Proc and Method share


class UnboundMethod(RObject):
    class_name = "UnboundMethod"

    def __init__(self, owner: RModule, name: str, method: Method, receiver: Value = None) -> None:
        self.owner = owner
        self.name = name
        self.method = method
        self.receiver = receiver

    def hash_key(self) -> Hashable:
        return (self.method.function, id(self.receiver))


class BoundMethod(UnboundMethod):
    class_name = "Method"


def unbound_method(rt: Runtime, module: RModule, name: str) -> UnboundMethod:
    return UnboundMethod(module.locate_method(name)[0], name, existing_method(rt, module, name))


def bound_method(rt: Runtime, receiver: Value, name: str) -> BoundMethod:
    cls = rt.dispatch_class(receiver)
    owner, method = cls.locate_method(name)
    if method is None and rt.responds_to(receiver, name, private=True):
        method = Method(
            name, lambda rt, self, *args, block=None: rt.send(self, name, *args, block=block), 0, UNLIMITED
        )
        method.forwards = True
    return BoundMethod(owner, name, method or existing_method(rt, rt.class_of(receiver), name), receiver)


def _parameters(signature: Signature, strict: bool) -> RArray:
    return RArray(
        RArray([symbol("opt" if kind == "req" and not strict else kind), *([symbol(name)] if name else [])])
        for kind, name in signature.parameters
    )


def _native_parameters(arity: int) -> RArray:
    return RArray(RArray([symbol(kind)]) for kind in (["req"] * arity if arity >= 0 else ["rest"]))


def _source_location(function: Callable[..., Value], signature: Signature | None) -> RArray | None:
    source_map = getattr(function, "__globals__", {}).get(SOURCE_MAP)
    if source_map is None or signature is None:
        return None
    return RArray([RString(source_map.file), signature.line + source_map.offset])


@PROC.singleton("new")
def _new(rt: Runtime, self: RModule, *args: Value, block: Proc | None = None) -> RObject:
    proc = new_proc(rt, self, block=block).duplicate()
    proc.cls = self
    rt.send(proc, "initialize", *args, block=block)
    return proc


@PROC.method("call", "()", "[]", "===", "yield", forwards=True)
def _call(rt: Runtime, self: Proc, *args: Value, block: Proc | None = None) -> Value:
    return procs.call_proc(self, args, block)


PROC.method("to_proc")(lambda rt, self: self)
PROC.method("arity")(lambda rt, self: self.arity)
PROC.method("lambda?")(lambda rt, self: self.is_lambda)
PROC.method("source_location")(lambda rt, self: _source_location(self.body or self.call, self.signature))


@PROC.method("parameters")
def _proc_parameters(rt: Runtime, self: Proc) -> RArray:
    return _parameters(self.signature, self.is_lambda) if self.signature else _native_parameters(self.arity)


@PROC.method("binding")
def _binding(rt: Runtime, self: Proc) -> Binding:
    """It has the block's self and constants, but not its variables."""
    if self.signature is None:
        raise rt.error("ArgumentError", "Can't create Binding from C level Proc")
    return Binding(procs.captured(self, "self"), procs.captured(self, "cx"), None, {})


@PROC.method("to_s", "inspect")
def _to_s(rt: Runtime, self: Proc) -> RString:
    location = _source_location(self.body or self.call, self.signature)
    place = f" {location[0].text}:{location[1]}" if location else ""
    return RString(f"#<Proc:{address_of(rt, self)}{place}{' (lambda)' if self.is_lambda else ''}>")


@COMPOSITION.method("curry")
def _curry(rt: Runtime, self: Value, count: Value = None) -> Proc:
    arity = rt.send(self, "arity")
    wanted = rt.integer(count) if count is not None else arity if arity >= 0 else -arity - 1

    def holding(held: tuple[Value, ...]) -> Proc:
        def call(*args: Value, given: Proc | None = None) -> Value:
            return rt.send(self, "call", *held, *args) if len(held + args) >= wanted else holding(held + args)

        return procs.ForwardingProc(call, 1)

    return holding(())


@COMPOSITION.method(">>")
def _compose(rt: Runtime, first: Value, second: Value) -> Proc:
    if not (rt.responds_to(first, "call") and rt.responds_to(second, "call")):
        raise rt.error("TypeError", "callable object is expected")
    return procs.ForwardingProc(
        lambda *args, given=None: rt.send(second, "call", rt.send(first, "call", *args, block=given)), -1
    )


COMPOSITION.method("<<")(lambda rt, self, other: _compose(rt, other, self))

DEFINITION.method("name")(lambda rt, self: symbol(self.name))
DEFINITION.method("original_name")(lambda rt, self: symbol(self.method.name))
DEFINITION.method("owner")(lambda rt, self: self.owner)
DEFINITION.method("arity")(lambda rt, self: self.method.arity)
DEFINITION.method("source_location")(
    lambda rt, self: _source_location(self.method.function, self.method.signature)
)
DEFINITION.method("==")(
    lambda rt, self, other: type(self) is type(other) and self.hash_key() == other.hash_key()
)


@DEFINITION.method("parameters")
def _method_parameters(rt: Runtime, self: UnboundMethod) -> RArray:
    signature = self.method.signature
    return _parameters(signature, strict=True) if signature else _native_parameters(self.method.arity)


@DEFINITION.method("to_s", "inspect")
def _method_to_s(rt: Runtime, self: UnboundMethod) -> RString:
    return RString(f"#<{self.class_name}: {rt.inspect(self.owner)}#{self.name}>")


@METHOD.method("call", "()", "[]", "===", forwards=True)
def _call_method(rt: Runtime, self: BoundMethod, *args: Value, block: Proc | None = None) -> Value:
    return self.method.invoke(rt, self.receiver, args, block)


@METHOD.method("to_proc")
def _method_to_proc(rt: Runtime, self: BoundMethod) -> Proc:
    return procs.ForwardingProc(
        lambda *args, given=None: _call_method(rt, self, *args, block=given), self.method.arity
    )


METHOD.method("receiver")(lambda rt, self: self.receiver)
METHOD.method("unbind")(lambda rt, self: UnboundMethod(self.owner, self.name, self.method))


@METHOD.method("super_method")
def _super_method(rt: Runtime, self: BoundMethod) -> BoundMethod | None:
    owner, method = rt.dispatch_class(self.receiver).locate_method(self.name, self.owner)
    return BoundMethod(owner, self.name, method, self.receiver) if method else None


@UNBOUND_METHOD.method("bind")
def _bind(rt: Runtime, self: UnboundMethod, receiver: Value) -> BoundMethod:
    if self.owner.is_class and not rt.is_a(receiver, self.owner):
        raise rt.error("TypeError", f"bind argument must be an instance of {rt.inspect(self.owner)}")
    return BoundMethod(self.owner, self.name, self.method, receiver)


@UNBOUND_METHOD.method("bind_call", forwards=True)
def _bind_call(
    rt: Runtime, self: UnboundMethod, receiver: Value, *args: Value, block: Proc | None = None
) -> Value:
    return _call_method(rt, _bind(rt, self, receiver), *args, block=block)
