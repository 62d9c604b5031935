"""Calling blocks: binding their arguments, lambdas, jumps, and running them with another self."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from trueup.ruby.contexts import Context
from trueup.ruby.errors import Jump, RubyError
from trueup.ruby.methods import Method
from trueup.ruby.modules import RModule
from trueup.ruby.signatures import UNLIMITED, Signature, describe_arity
from trueup.ruby.values import UNSET, Keywords, Proc, RArray, RHash, Symbol, Value, from_key, symbol

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime


class Tag:
    """The target of `return` or `break` from a block, while the call that owns it lasts."""

    is_live = True


class ForwardingProc(Proc):
    """A lambda made of a Symbol or a Method, whose `call` takes keywords and a block to pass on."""

    is_lambda = True

    def __init__(self, call: Callable[..., Value], arity: int) -> None:
        super().__init__(call)
        self._arity = arity

    @property
    def arity(self) -> int:
        return self._arity


def jump(rt: Runtime, tag: Tag, value: Value, kind: str) -> Jump | RubyError:
    if tag.is_live:
        return Jump(tag, value)
    return rt.error("LocalJumpError", "unexpected return" if kind == "return" else "break from proc-closure")


def no_block(rt: Runtime) -> Proc:
    raise rt.error("LocalJumpError", "no block given (yield)")


def to_block(rt: Runtime, value: Value) -> Proc | None:
    """What `&value` passes."""
    if value is None or isinstance(value, Proc):
        return value
    if isinstance(value, Symbol):
        return symbol_proc(rt, value.name)
    block = rt.try_convert(value, Proc, "to_proc")
    if block is None:
        raise rt.error("TypeError", f"wrong argument type {rt.class_name(value)} (expected Proc)")
    return block


def symbol_proc(rt: Runtime, name: str) -> Proc:
    plain_site, general_site = f"{name} 0", f"{name} *"

    def call(receiver: Value = UNSET, *args: Value, given: Proc | None = None) -> Value:
        if receiver is UNSET:
            raise rt.error("ArgumentError", "no receiver given")
        if args or given:
            return rt.find(receiver, general_site)(rt, receiver, *args, block=given)
        return rt.find(receiver, plain_site)(rt, receiver)

    return ForwardingProc(call, -2)


def call_proc(proc: Proc, args: Sequence[Value], block: Proc | None = None, **rebound: Value) -> Value:
    """A call that may carry keywords or a block."""
    signature = proc.signature
    if isinstance(proc, ForwardingProc):
        return proc.call(*args, given=block)
    if args and type(args[-1]) is Keywords:
        if not args[-1].table:
            args = args[:-1]
        elif not (signature and signature.takes_keywords):
            args = (*args[:-1], RHash(args[-1].table))
    if signature is None:
        return proc.call(*args)
    if signature.takes_block:
        rebound["given"] = block
    return proc.call(*args, **rebound)


def make_lambda(rt: Runtime, proc: Proc) -> Proc:
    signature, body = proc.signature, proc.call
    if proc.is_lambda or signature is None:
        return proc
    is_simple = all(kind in ("req", "block") for kind, _ in signature.parameters)

    def call(*args: Value, **rebound: Value) -> Value:
        count = len(args) - bool(args and type(args[-1]) is Keywords)
        if not signature.minimum <= count <= signature.maximum:
            raise rt.error("ArgumentError", describe_arity(count, signature.minimum, signature.maximum))
        if not is_simple:
            rebound["strict"] = True
        elif count == 1:
            args = (*args, None)  # so that `|a,|` does not spread
        if not signature.returns:
            return body(*args, **rebound)
        tag = Tag()
        try:
            return body(*args, home=tag, leave=tag, **rebound)
        except Jump as jumped:
            if jumped.tag is not tag:
                raise
            return jumped.value
        finally:
            tag.is_live = False

    result = Proc(call, signature)
    result.is_lambda, result.body = True, body
    return result


def captured(proc: Proc, name: str) -> Value:
    """The `self` or `cx` of a block that is written in Ruby."""
    return ((proc.body or proc.call).__kwdefaults__ or {})[name]


def instance_exec(rt: Runtime, proc: Proc, receiver: Value, *args: Value) -> Value:
    if proc.signature is None:
        return call_proc(proc, args)
    return call_proc(proc, args, self=receiver, cx=captured(proc, "cx").evaluating(receiver))


def class_exec(rt: Runtime, proc: Proc, module: RModule, *args: Value) -> Value:
    if proc.signature is None:
        return call_proc(proc, args)
    return call_proc(proc, args, self=module, cx=captured(proc, "cx").evaluating(module, module))


def method_from_proc(rt: Runtime, owner: RModule, name: str, proc: Proc) -> Method:
    """What `define_method` makes of a block. The caller defines it."""
    strict = make_lambda(rt, proc)
    context: Context | None = captured(proc, "cx").for_method(name, owner) if proc.signature else None

    def function(rt: Runtime, receiver: Value, *args: Value, block: Proc | None = None) -> Value:
        return call_proc(strict, args, block, self=receiver, cx=context)

    method = Method(name, function, 0, UNLIMITED)
    method.signature, method.forwards = proc.signature, True
    return method


def bind_positional(signature: Signature, args: Sequence[Value]) -> list[Value]:
    """A value for each positional parameter: UNSET for an optional one that has none."""
    leading, trailing = signature.leading, signature.minimum - signature.leading
    values = [*args, *[None] * (signature.minimum - len(args))][: signature.maximum]
    middle = values[leading : len(values) - trailing]
    optional = [*middle, *[UNSET] * signature.optional][: signature.optional]
    rest = [RArray(middle[signature.optional :])] if signature.has_rest else []
    return [*values[:leading], *optional, *rest, *values[len(values) - trailing :]]


def bind_block(rt: Runtime, signature: Signature, args: Sequence[Value], strict: bool) -> list[Value]:
    """As `bind_positional`, and then the keywords."""
    keywords = None
    if args and type(args[-1]) is Keywords:
        args, keywords = args[:-1], args[-1]
    if not strict and len(args) == 1 and signature.minimum + signature.optional + signature.has_rest > 1:
        items = rt.try_convert(args[0], RArray, "to_ary")
        args = args if items is None else items
    return [*bind_positional(signature, args), keywords]


def bind_keywords(rt: Runtime, signature: Signature, keywords: RHash | None) -> list[Value]:
    table = dict(keywords.table) if keywords else {}
    if missing := [symbol(name) for name in signature.required_keywords if symbol(name) not in table]:
        raise _keyword_error(rt, "missing", missing)
    values = [table.pop(symbol(name), UNSET) for name in signature.keywords]
    if signature.has_keyword_rest:
        return [*values, RHash(table)]
    if table:
        raise _keyword_error(rt, "unknown", [from_key(key) for key in table])
    return values


def _keyword_error(rt: Runtime, problem: str, keys: Sequence[Value]) -> RubyError:
    plural = "s" if len(keys) > 1 else ""
    return rt.error("ArgumentError", f"{problem} keyword{plural}: {', '.join(map(rt.inspect, keys))}")
