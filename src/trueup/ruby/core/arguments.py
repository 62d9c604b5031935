"""Reading the arguments that many value classes share: counts, positions, ranges and paths."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

from trueup.ruby.errors import RubyError
from trueup.ruby.formats.errors import ValueFault
from trueup.ruby.values import UNSET, RArray, RHash, RRange, Value, truthy

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime

T = TypeVar("T")


def rescuable(rt: Runtime, function: Callable[..., T], *args: object) -> T:
    """Calls one of the plain formats, turning its refusal into the Ruby exception that it names."""
    try:
        return function(*args)
    except ValueFault as fault:
        raise rt.error(fault.ruby_class, fault.message) from None


def amount(rt: Runtime, value: Value, if_negative: str = "negative array size") -> int:
    number = rt.integer(value)
    if number < 0:
        raise rt.error("ArgumentError", if_negative)
    if number >> 63:
        raise rt.error("RangeError", "bignum too big to convert into `long'")
    return number


def describe(rt: Runtime, value: Value) -> str:
    """How Ruby's messages name an unsuitable value."""
    return rt.inspect(value) if value is None or type(value) is bool else rt.class_name(value)


def to_float(number: float) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def real(rt: Runtime, value: Value) -> float:
    """An argument that must be a number."""
    if type(value) in (int, float):
        return to_float(value)
    if not rt.is_a(value, "Numeric"):
        raise rt.error("TypeError", f"can't convert {describe(rt, value)} into Float")
    return rt.convert(value, float, "to_f")


def range_bounds(rt: Runtime, span: RRange, length: int) -> tuple[int, int]:
    """Start and stop, counted from the front. The start may lie outside the sequence, the stop past it."""
    start = 0 if span.begin is None else rt.integer(span.begin)
    start += length * (start < 0)
    if span.end is None:
        return start, max(start, length)
    end = rt.integer(span.end)
    return start, max(start, end + length * (end < 0) + (not span.exclusive))


def section(rt: Runtime, length: int, index: Value, count: Value = UNSET) -> slice | None:
    """What `[range]` or `[start, count]` selects from a sequence; None where Ruby gives nil."""
    if count is UNSET:
        start, stop = range_bounds(rt, index, length)
    else:
        start = rt.integer(index)
        start += length * (start < 0)
        stop = start + rt.integer(count)
    return slice(start, min(stop, length)) if 0 <= start <= length and start <= stop else None


def out_of_range(rt: Runtime, span: RRange) -> RubyError:
    return rt.error("RangeError", f"{rt.inspect(span)} out of range")


def dig_further(rt: Runtime, value: Value, keys: Sequence[Value]) -> Value:
    if value is None or not keys:
        return value
    if not isinstance(value, (RHash, RArray)) and not rt.responds_to(value, "dig"):
        raise rt.error("TypeError", f"{rt.class_name(value)} does not have #dig method")
    return rt.send(value, "dig", *keys)


def attempt(exception: Value, convert: Callable[[], T]) -> T | None:
    """The keyword `exception: false`, with which a conversion that fails gives nil."""
    try:
        return convert()
    except RubyError:
        if truthy(exception):
            raise
        return None
