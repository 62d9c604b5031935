"""Symbol."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trueup.ruby.core.ordering import order_of
from trueup.ruby.formats.inspection import inspect_symbol
from trueup.ruby.methods import Methods
from trueup.ruby.procs import symbol_proc
from trueup.ruby.values import Proc, RString, Symbol, Value, frozen_string, symbol

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime

SYMBOL = Methods()


@SYMBOL.method("to_s", "id2name")
def to_s(rt: Runtime, self: Symbol) -> RString:
    return RString(self.name)


@SYMBOL.method("name")
def name(rt: Runtime, self: Symbol) -> RString:
    return frozen_string(self.name)


@SYMBOL.method("to_sym", "intern")
def to_sym(rt: Runtime, self: Symbol) -> Symbol:
    return self


@SYMBOL.method("to_proc")
def to_proc(rt: Runtime, self: Symbol) -> Proc:
    return symbol_proc(rt, self.name)


@SYMBOL.method("inspect")
def inspect(rt: Runtime, self: Symbol) -> RString:
    return RString(inspect_symbol(self.name))


@SYMBOL.method("==", "===")
def equal(rt: Runtime, self: Symbol, other: Value) -> bool:
    return self is other


@SYMBOL.method("<=>")
def compare(rt: Runtime, self: Symbol, other: Value) -> int | None:
    return order_of(self.name, other.name) if isinstance(other, Symbol) else None


@SYMBOL.method("encoding")
def encoding(rt: Runtime, self: Symbol) -> Value:
    return rt.builtin("Encoding").find_constant("US_ASCII" if self.name.isascii() else "UTF_8")


def _declare_as_on_string(method: str, gives_symbol: bool) -> None:
    @SYMBOL.method(method)
    def delegated(rt: Runtime, self: Symbol, *args: Value, block: Proc | None = None) -> Value:
        result = rt.send(RString(self.name), method, *args, block=block)
        return symbol(result.text) if gives_symbol else result


def _declare_comparison(method: str) -> None:
    @SYMBOL.method(method)
    def compared(rt: Runtime, self: Symbol, other: Value) -> Value:
        return rt.send(RString(self.name), method, RString(other.name)) if type(other) is Symbol else None


for _name in ("[]", "slice", "=~", "match", "match?", "empty?", "length", "size", "start_with?", "end_with?"):
    _declare_as_on_string(_name, gives_symbol=False)
for _name in ("upcase", "downcase", "capitalize", "swapcase", "succ", "next"):
    _declare_as_on_string(_name, gives_symbol=True)
_declare_comparison("casecmp")
_declare_comparison("casecmp?")
