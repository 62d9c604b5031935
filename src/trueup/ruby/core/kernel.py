"""The Kernel methods that make values: conversions, sprintf, rand and to_enum."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trueup.ruby.core.arguments import attempt, describe, rescuable, to_float
from trueup.ruby.methods import Methods
from trueup.ruby.values import UNSET, Proc, RArray, RHash, RObject, RString, Value

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime

KERNEL = Methods()

# The imports inside these functions keep Kernel, which every program loads, cheap.


def _unconvertible(rt: Runtime, value: Value, target: str) -> Exception:
    return rt.error("TypeError", f"can't convert {describe(rt, value)} into {target}")


@KERNEL.function("Integer")
def to_integer(
    rt: Runtime, self: Value, value: Value, base: Value = None, *, exception: Value = True
) -> Value:
    from trueup.ruby.formats.numbers import parse_integer

    def convert() -> int:
        if isinstance(value, RString):
            return rescuable(rt, parse_integer, value.text, 0 if base is None else rt.integer(base))
        if base is not None:
            raise rt.error("ArgumentError", "base specified for non string value")
        for method in ("to_int", "to_i") if value is not None else ():
            if (number := rt.try_convert(value, int, method)) is not None:
                return number
        raise _unconvertible(rt, value, "Integer")

    return attempt(exception, convert)


@KERNEL.function("Float")
def to_real(rt: Runtime, self: Value, value: Value, *, exception: Value = True) -> Value:
    from trueup.ruby.formats.numbers import parse_float

    def convert() -> float:
        if type(value) in (int, float):
            return to_float(value)
        if isinstance(value, RString):
            return rescuable(rt, parse_float, value.text)
        number = rt.try_convert(value, float, "to_f") if isinstance(value, RObject) else None
        if number is None:
            raise _unconvertible(rt, value, "Float")
        return number

    return attempt(exception, convert)


@KERNEL.function("Rational")
def to_rational(
    rt: Runtime, self: Value, numerator: Value, denominator: Value = 1, *, exception: Value = True
) -> Value:
    from trueup.ruby.core.rational import rational

    return attempt(exception, lambda: rational(rt, self, numerator, denominator))


@KERNEL.function("String")
def to_string(rt: Runtime, self: Value, value: Value) -> RString:
    return rt.try_convert(value, RString, "to_str") or RString(rt.to_s(value))


@KERNEL.function("Array")
def to_array(rt: Runtime, self: Value, value: Value) -> RArray:
    for method in ("to_ary", "to_a"):
        if (array := rt.try_convert(value, RArray, method)) is not None:
            return array
    return RArray((value,))


@KERNEL.function("Hash")
def to_hash(rt: Runtime, self: Value, value: Value) -> RHash:
    if value is None or (isinstance(value, RArray) and not value):
        return RHash()
    converted = rt.try_convert(value, RHash, "to_hash")
    if converted is None:
        raise rt.error("TypeError", f"can't convert {rt.class_name(value)} into Hash")
    return converted


@KERNEL.function("sprintf", "format")
def sprintf(rt: Runtime, self: Value, template: Value, *values: Value) -> RString:
    from trueup.ruby.core.formatting import format_values

    return RString(format_values(rt, rt.text(template), values))


@KERNEL.function("rand")
def rand(rt: Runtime, self: Value, bound: Value = None) -> Value:
    from trueup.ruby.core.random import lenient_rand

    return lenient_rand(rt, bound)


@KERNEL.function("srand")
def srand(rt: Runtime, self: Value, seed: Value = UNSET) -> Value:
    from trueup.ruby.core.random import reseed

    return reseed(rt, self, seed)


@KERNEL.method("to_enum", "enum_for", forwards=True)
def to_enum(rt: Runtime, self: Value, name: Value = UNSET, *args: Value, block: Proc | None = None) -> Value:
    from trueup.ruby.core.enumerator import over_method

    return over_method(rt, self, "each" if name is UNSET else rt.name(name), args, block)
