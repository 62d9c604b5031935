"""Integer."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from itertools import count, takewhile
from typing import TYPE_CHECKING

from trueup.ruby.core import numeric
from trueup.ruby.core.arguments import rescuable
from trueup.ruby.core.iteration import yield_all
from trueup.ruby.core.ordering import compare
from trueup.ruby.formats import numbers
from trueup.ruby.methods import Methods
from trueup.ruby.values import UNSET, US_ASCII, Proc, RArray, RRange, RString, Value

if TYPE_CHECKING:
    from trueup.ruby.modules import RModule
    from trueup.ruby.runtime import Runtime

INTEGER = Methods()


@INTEGER.singleton("sqrt")
def sqrt(rt: Runtime, cls: RModule, value: Value) -> int:
    if rt.integer(value) < 0:
        raise rt.error("Math::DomainError", 'Numerical argument is out of domain - "isqrt"')
    return math.isqrt(rt.integer(value))


@INTEGER.singleton("try_convert")
def try_convert(rt: Runtime, cls: RModule, value: Value) -> int | None:
    return rt.try_convert(value, int, "to_int")


@INTEGER.method("to_s", "inspect")
def to_s(rt: Runtime, self: int, base: Value = 10) -> RString:
    if base == 10 and self.bit_length() < 1000:
        return RString(str(self))
    return RString(rescuable(rt, numbers.integer_to_s, self, rt.integer(base)))


@INTEGER.method("to_i", "to_int", "ord")
def to_i(rt: Runtime, self: int) -> int:
    return self


@INTEGER.method("chr")
def to_character(rt: Runtime, self: int, encoding: Value = UNSET) -> RString:
    from trueup.ruby.core.encoding import encoding_name
    from trueup.ruby.core.string import character

    return character(rt, self, US_ASCII if encoding is UNSET else encoding_name(rt, encoding))


@INTEGER.method("succ", "next")
def succ(rt: Runtime, self: int) -> int:
    return self + 1


@INTEGER.method("pred")
def pred(rt: Runtime, self: int) -> int:
    return self - 1


@INTEGER.method("even?")
def is_even(rt: Runtime, self: int) -> bool:
    return self % 2 == 0


@INTEGER.method("odd?")
def is_odd(rt: Runtime, self: int) -> bool:
    return self % 2 == 1


@INTEGER.iterator("times")
def times(rt: Runtime, self: int, *, block: Proc) -> Value:
    return yield_all(rt, self, range(self), block)


@INTEGER.iterator("upto")
def upto(rt: Runtime, self: int, last: Value, *, block: Proc) -> Value:
    return yield_all(rt, self, takewhile(lambda at: compare(rt, at, last) <= 0, count(self)), block)


@INTEGER.iterator("downto")
def downto(rt: Runtime, self: int, last: Value, *, block: Proc) -> Value:
    return yield_all(rt, self, takewhile(lambda at: compare(rt, at, last) >= 0, count(self, -1)), block)


def _declare_bitwise(name: str, combine: Callable[[int, int], int]) -> None:
    @INTEGER.method(name)
    def combined(rt: Runtime, self: int, other: Value) -> Value:
        return combine(self, other) if type(other) is int else numeric.coerced(rt, self, name, other)


_declare_bitwise("&", operator.and_)
_declare_bitwise("|", operator.or_)
_declare_bitwise("^", operator.xor)


@INTEGER.method("~")
def complement(rt: Runtime, self: int) -> int:
    return ~self


@INTEGER.method("<<")
def shift_left(rt: Runtime, self: int, bits: Value) -> int:
    distance = rt.integer(bits)
    if distance <= 0 or not self:
        return self >> abs(distance)
    numeric.check_bits(rt, self.bit_length() + distance)
    return self << distance


@INTEGER.method(">>")
def shift_right(rt: Runtime, self: int, bits: Value) -> int:
    return shift_left(rt, self, -rt.integer(bits))


@INTEGER.method("[]")
def bits_at(rt: Runtime, self: int, start: Value, length: Value = 1) -> int:
    if isinstance(start, RRange):
        span, start = start, rt.integer(start.begin)
        length = -1 if span.end is None else rt.integer(span.end) - start + (not span.exclusive)
    shifted = shift_right(rt, self, start)
    return shifted if rt.integer(length) < 0 else shifted & shift_left(rt, 1, length) - 1


@INTEGER.method("allbits?")
def has_all_bits(rt: Runtime, self: int, mask: Value) -> bool:
    return not ~self & rt.integer(mask)


@INTEGER.method("anybits?")
def has_any_bits(rt: Runtime, self: int, mask: Value) -> bool:
    return bool(self & rt.integer(mask))


@INTEGER.method("nobits?")
def has_no_bits(rt: Runtime, self: int, mask: Value) -> bool:
    return not self & rt.integer(mask)


@INTEGER.method("bit_length")
def bit_length(rt: Runtime, self: int) -> int:
    return (~self if self < 0 else self).bit_length()


@INTEGER.method("size")
def size(rt: Runtime, self: int) -> int:
    return max(8, (self.bit_length() + 7) // 8)


@INTEGER.method("digits")
def digits(rt: Runtime, self: int, base: Value = 10) -> RArray:
    radix, found = rt.integer(base), RArray()
    if radix < 2:
        raise rt.error("ArgumentError", "negative radix" if radix < 0 else f"invalid radix {radix}")
    if self < 0:
        raise rt.error("Math::DomainError", "out of domain")
    rest = self
    while rest or not found:
        rt.tick()
        rest, digit = divmod(rest, radix)
        found.append(digit)
    return found


def _strictly_integer(rt: Runtime, value: Value) -> int:
    if type(value) is not int:
        raise rt.error("TypeError", "not an integer")
    return value


@INTEGER.method("gcd")
def gcd(rt: Runtime, self: int, other: Value) -> int:
    return math.gcd(self, _strictly_integer(rt, other))


@INTEGER.method("lcm")
def lcm(rt: Runtime, self: int, other: Value) -> int:
    return math.lcm(self, _strictly_integer(rt, other))


@INTEGER.method("gcdlcm")
def gcdlcm(rt: Runtime, self: int, other: Value) -> RArray:
    return RArray((gcd(rt, self, other), lcm(rt, self, other)))


@INTEGER.method("pow")
def power(rt: Runtime, self: int, exponent: Value, modulus: Value = UNSET) -> Value:
    if modulus is UNSET:
        return rt.send(self, "**", exponent)
    if _strictly_integer(rt, exponent) < 0:
        raise rt.error(
            "RangeError", "Integer#pow() 1st argument cannot be negative when 2nd argument specified"
        )
    numeric.check_divisor(rt, _strictly_integer(rt, modulus))
    numeric.check_bits(rt, (exponent.bit_length() + modulus.bit_length()) * 50)
    return pow(self, exponent, modulus)


@INTEGER.method("ceildiv")
def ceildiv(rt: Runtime, self: int, other: Value) -> Value:
    return -rt.send(-self, "div", other)


@INTEGER.method("rationalize")
def rationalize(rt: Runtime, self: int, tolerance: Value = None) -> Value:
    return numeric.to_r(rt, self)


@INTEGER.method("round")
def rounded(rt: Runtime, self: int, places: Value = 0, *, half: Value = None) -> int:
    return numbers.round_integer(self, rt.integer(places), numeric.rounding_mode(rt, half))


@INTEGER.method("floor")
def floor(rt: Runtime, self: int, places: Value = 0) -> int:
    zeros = max(-rt.integer(places), 0)
    numeric.check_bits(rt, zeros * 4)
    unit: int = 10**zeros
    return self // unit * unit


@INTEGER.method("ceil")
def ceil(rt: Runtime, self: int, places: Value = 0) -> int:
    return -floor(rt, -self, places)


@INTEGER.method("truncate")
def truncate(rt: Runtime, self: int, places: Value = 0) -> int:
    return (ceil if self < 0 else floor)(rt, self, places)
