"""Kernel's control flow: raise, loop, catch, lambda, exit and the call stack."""

from __future__ import annotations

from trueup.ruby.errors import Jump, Place, RubyError, calling_frame_local, current_places
from trueup.ruby.global_variables import get_global
from trueup.ruby.methods import Methods
from trueup.ruby.procs import make_lambda
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import UNSET, Proc, RArray, RException, RHash, RObject, RRange, RString, Value, symbol

FLOW = Methods()


@FLOW.function("raise", "fail")
def _raise(rt: Runtime, self: Value, *args: Value, keywords: RHash | None = None) -> Value:
    cause = keywords.table.pop(symbol("cause"), UNSET) if keywords else UNSET
    exception = _exception_from(rt, (*args, keywords) if keywords and keywords.table else args)
    error = rt.raised(exception)
    if cause is not UNSET:
        exception.cause = cause
    raise error


def _exception_from(rt: Runtime, args: tuple[Value, ...]) -> RException:
    if not args:
        return rt.current_exception or rt.error("RuntimeError", "unhandled exception").exception
    if len(args) == 1 and isinstance(args[0], RString):
        return rt.error("RuntimeError", args[0].text).exception
    exception = rt.send(args[0], "exception", *args[1:2]) if rt.responds_to(args[0], "exception") else None
    if not isinstance(exception, RException):
        raise rt.error("TypeError", "exception class/object expected")
    if len(args) > 2:
        rt.send(exception, "set_backtrace", *args[2:])
    return exception


@FLOW.iterator("loop")
def _loop(rt: Runtime, self: Value, *, block: Proc) -> Value:
    try:
        while True:
            rt.tick()
            block.call()
    except RubyError as error:
        if not rt.is_a(error.exception, "StopIteration"):
            raise
        return rt.send(error.exception, "result")


@FLOW.function("catch")
def _catch(rt: Runtime, self: Value, tag: Value = UNSET, *, block: Proc) -> Value:
    entry = [RObject() if tag is UNSET else tag]
    open_tags = rt.state.setdefault("catch tags", [])
    open_tags.append(entry)
    try:
        return block.call(entry[0])
    except Jump as jump:
        if jump.tag is not entry:
            raise
        return jump.value
    finally:
        open_tags.pop()


@FLOW.function("throw")
def _throw(rt: Runtime, self: Value, tag: Value, value: Value = None) -> Value:
    for entry in reversed(rt.state.get("catch tags", ())):
        if rt.send(entry[0], "equal?", tag):
            raise Jump(entry, value)
    raise rt.error("UncaughtThrowError", f"uncaught throw {rt.inspect(tag)}")


@FLOW.function("proc")
def new_proc(rt: Runtime, self: Value, *, block: Proc | None = None) -> Proc:
    if block is None:
        raise rt.error("ArgumentError", "tried to create Proc object without a block")
    return block


@FLOW.function("lambda")
def _lambda(rt: Runtime, self: Value, *, block: Proc | None = None) -> Proc:
    return make_lambda(rt, new_proc(rt, self, block=block))


@FLOW.function("block_given?")
def _block_given(rt: Runtime, self: Value) -> bool:
    return calling_frame_local("block") is not None


@FLOW.function("__method__", "__callee__")
def _method_name(rt: Runtime, self: Value) -> Value:
    name = calling_frame_local("cx").method_name
    return name and symbol(name)


def describe_place(place: Place) -> RString:
    return RString("{}:{}:in `{}'".format(*place))


@FLOW.function("caller")
def _caller(rt: Runtime, self: Value, start: Value = 1, length: Value = None) -> Value:
    frames = RArray(map(describe_place, current_places()))
    if isinstance(start, RRange):
        return rt.send(frames, "[]", start)
    return rt.send(frames, "[]", start, len(frames) if length is None else length)


@FLOW.function("exit", "exit!")
def _exit(rt: Runtime, self: Value, status: Value = True) -> Value:
    raise rt.error(
        "SystemExit", "exit", status=int(not status) if type(status) is bool else rt.integer(status)
    )


@FLOW.function("abort")
def _abort(rt: Runtime, self: Value, message: Value = UNSET) -> Value:
    if message is not UNSET:
        rt.send(get_global(rt, "$stderr"), "puts", message)
    raise rt.error("SystemExit", "exit" if message is UNSET else rt.text(message), status=1)


@FLOW.method("__unsupported__", private=True)
def _unsupported(rt: Runtime, self: Value, what: Value) -> Value:
    """For our libraries that are written in Ruby."""
    raise rt.unsupported(rt.text(what))


@FLOW.function("sleep")
def _sleep(rt: Runtime, self: Value, duration: Value) -> int:
    if not rt.is_a(duration, "Numeric"):
        raise rt.error("TypeError", f"can't convert {rt.class_name(duration)} into time interval")
    duration = rt.convert(duration, float, "to_f")
    if not duration >= 0:
        raise rt.error("ArgumentError", "time interval must not be negative")
    left = rt.seconds_left()
    rt.world.sleep(duration if left is None else min(duration, left))
    rt.check_clock()
    return rt.integer(rt.send(duration, "round"))
