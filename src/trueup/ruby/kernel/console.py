"""Kernel's printing and running of commands, which IO and Process carry out."""

from __future__ import annotations

from collections.abc import Callable

from trueup.ruby.global_variables import get_global
from trueup.ruby.methods import Methods
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import Proc, RArray, RString, Value

CONSOLE = Methods()


def _declare_printing(name: str) -> None:
    CONSOLE.function(name)(lambda rt, self, *args: rt.send(get_global(rt, "$stdout"), name, *args))


_declare_printing("puts")
_declare_printing("print")
_declare_printing("printf")


def _declare_showing(name: str, shown: Callable[[Runtime, Value], Value]) -> None:
    @CONSOLE.function(name)
    def show(rt: Runtime, self: Value, *values: Value) -> Value:
        for value in values:
            rt.send(get_global(rt, "$stdout"), "write", shown(rt, value))
        return RArray(values) if len(values) > 1 else next(iter(values), None)


_declare_showing("p", lambda rt, value: RString(rt.inspect(value) + "\n"))
_declare_showing("pp", lambda rt, value: rt.send(value, "pretty_inspect"))


@CONSOLE.method("display")
def _display(rt: Runtime, self: Value) -> None:
    rt.send(get_global(rt, "$stdout"), "write", self)


@CONSOLE.function("warn")
def _warn(rt: Runtime, self: Value, *messages: Value, uplevel: Value = None, category: Value = None) -> None:
    if messages and get_global(rt, "$VERBOSE") is not None:
        rt.send(get_global(rt, "$stderr"), "puts", *messages)


@CONSOLE.function("open", forwards=True)
def _open(rt: Runtime, self: Value, path: Value, *args: Value, block: Proc | None = None) -> Value:
    if isinstance(path, RString) and path.text.startswith("|"):
        return rt.send(rt.builtin("IO"), "popen", RString(path.text[1:]), *args, block=block)
    return rt.send(rt.builtin("File"), "open", path, *args, block=block)


@CONSOLE.function("`")
def _backticks(rt: Runtime, self: Value, command: Value) -> RString:
    from trueup.ruby.kernel.commands import capture

    return capture(rt, command)


@CONSOLE.function("system")
def _system(rt: Runtime, self: Value, first: Value, *args: Value) -> Value:
    from trueup.ruby.kernel.commands import system

    return system(rt, (first, *args))
