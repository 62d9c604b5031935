"""Exception, and those of its subclasses that carry more than a message."""

from __future__ import annotations

from trueup.ruby.kernel.flow import describe_place
from trueup.ruby.methods import Methods
from trueup.ruby.modules import RModule
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import UNSET, RArray, RException, RString, Value

EXCEPTION = Methods()
NAME_ERROR = Methods()
KEY_ERROR = Methods()
STOP_ITERATION = Methods()
FROZEN_ERROR = Methods()
LOAD_ERROR = Methods()
SYSTEM_EXIT = Methods()


EXCEPTION.allocates(RException)


@EXCEPTION.singleton("exception", forwards=True)
def _new(rt: Runtime, self: RModule, *args: Value) -> Value:
    return rt.send(self, "new", *args)


@EXCEPTION.method("initialize", private=True)
def _initialize(rt: Runtime, self: RException, message: Value = None, *others: Value) -> None:
    self.message = message


@EXCEPTION.method("exception")
def _exception(rt: Runtime, self: RException, message: Value = UNSET) -> Value:
    if message is UNSET or message is self:
        return self
    copy = rt.send(self, "clone")
    copy.message = message
    return copy


@EXCEPTION.method("to_s")
def _to_s(rt: Runtime, self: RException) -> RString:
    if isinstance(self.message, RString):
        return self.message
    return RString(rt.class_name(self) if self.message is None else rt.to_s(self.message))


@EXCEPTION.method("message")
def _message(rt: Runtime, self: RException) -> Value:
    return rt.send(self, "to_s")


@EXCEPTION.method("detailed_message")
def _detailed_message(rt: Runtime, self: RException, *, highlight: Value = False) -> RString:
    first, newline, rest = rt.to_s(rt.send(self, "message")).partition("\n")
    return RString(f"{first} ({rt.class_name(self)}){newline}{rest}")


@EXCEPTION.method("full_message")
def _full_message(rt: Runtime, self: RException, *, highlight: Value = False, order: Value = None) -> RString:
    innermost, *callers = [rt.to_s(line) for line in _backtrace(rt, self) or ()] or ["trueup"]
    lines = [f"{innermost}: {_detailed_message(rt, self).text}", *(f"\tfrom {caller}" for caller in callers)]
    return RString("\n".join(lines) + "\n")


@EXCEPTION.method("inspect")
def _inspect(rt: Runtime, self: RException) -> RString:
    name, message = rt.class_name(self), rt.to_s(self)
    if "\n" in message:
        return RString(f"#<{name}:{rt.inspect(RString(message))}>")
    return RString(f"#<{name}: {message}>" if message else name)


@EXCEPTION.method("backtrace")
def _backtrace(rt: Runtime, self: RException) -> Value:
    if self.backtrace is None and self.trace is not None:
        self.backtrace = RArray(map(describe_place, self.trace))
    return self.backtrace


@EXCEPTION.method("set_backtrace")
def _set_backtrace(rt: Runtime, self: RException, lines: Value) -> Value:
    self.backtrace = RArray([lines]) if isinstance(lines, RString) else lines
    return self.backtrace


EXCEPTION.method("cause")(lambda rt, self: self.cause)


@EXCEPTION.method("==")
def _equal(rt: Runtime, self: RException, other: Value) -> bool:
    return rt.class_of(self) is rt.class_of(other) and all(
        rt.equal(rt.send(self, name), rt.send(other, name)) for name in ("message", "backtrace")
    )


def _declare_reader(table: Methods, name: str) -> None:
    table.method(name)(lambda rt, self: (self.details or {}).get(name))


_declare_reader(NAME_ERROR, "name")
_declare_reader(NAME_ERROR, "receiver")
_declare_reader(KEY_ERROR, "key")
_declare_reader(KEY_ERROR, "receiver")
_declare_reader(FROZEN_ERROR, "receiver")
_declare_reader(STOP_ITERATION, "result")
_declare_reader(LOAD_ERROR, "path")
_declare_reader(SYSTEM_EXIT, "status")


@NAME_ERROR.method("initialize", private=True)
def _initialize_name_error(
    rt: Runtime,
    self: RException,
    message: Value = None,
    name: Value = None,
    *args: Value,
    receiver: Value = None,
) -> None:
    self.message, self.details = message, {"name": name, "receiver": receiver}


@KEY_ERROR.method("initialize", private=True)
@FROZEN_ERROR.method("initialize", private=True)
def _initialize_with_receiver(
    rt: Runtime, self: RException, message: Value = None, *, receiver: Value = None, key: Value = None
) -> None:
    self.message, self.details = message, {"key": key, "receiver": receiver}


@SYSTEM_EXIT.method("initialize", private=True)
def _initialize_exit(rt: Runtime, self: RException, status: Value = 0, message: Value = None) -> None:
    if not isinstance(status, int):
        status, message = 0, status
    self.message, self.details = message, {"status": int(not status) if type(status) is bool else status}


SYSTEM_EXIT.method("success?")(lambda rt, self: rt.send(self, "status") == 0)
