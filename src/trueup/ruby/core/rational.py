"""Rational."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import TYPE_CHECKING

from trueup.ruby.core import numeric
from trueup.ruby.core.arguments import describe
from trueup.ruby.core.ordering import order_of
from trueup.ruby.formats import numbers
from trueup.ruby.methods import Methods
from trueup.ruby.values import UNSET, RArray, RObject, RString, Value

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime

RATIONAL = Methods()

_RUN = "[0-9]{1,2000}(?:_[0-9]{1,20}){0,100}"
_WRITTEN = rf"\s*([-+]?(?:{_RUN}(?:\.{_RUN})?|\.{_RUN})(?:[eE][-+]?[0-9]{{1,4}})?)(?:/({_RUN}))?\s*"


class RRational(RObject):
    class_name = "Rational"
    frozen = True

    def __init__(self, fraction: Fraction) -> None:
        self.fraction = fraction

    def hash_key(self) -> Hashable:
        return self.fraction


def exact(rt: Runtime, value: Value) -> Fraction:
    """The value of any number."""
    if isinstance(value, RRational):
        return value.fraction
    if type(value) is float:
        numeric.whole(rt, value)
    elif type(value) is not int:
        raise rt.error("TypeError", f"can't convert {describe(rt, value)} into Rational")
    return Fraction(value)


def rational(rt: Runtime, self: Value, numerator: Value, denominator: Value = 1) -> RRational:
    """Kernel#Rational."""
    above, below = (
        _parse(rt, each.text) if isinstance(each, RString) else exact(rt, each)
        for each in (numerator, denominator)
    )
    numeric.check_divisor(rt, below)
    return RRational(above / below)


def _parse(rt: Runtime, text: str) -> Fraction:
    if not re.fullmatch(_WRITTEN, text):
        raise rt.error("ArgumentError", f'invalid value for convert(): "{text}"')
    return leading_rational(rt, text).fraction


def leading_rational(rt: Runtime, text: str) -> RRational:
    found = re.match(_WRITTEN, text)
    return (
        rational(rt, None, RRational(Fraction(found[1])), int(found[2] or 1))
        if found
        else rational(rt, None, 0)
    )


def _declare_operator(
    name: str, calculate: Callable[[Fraction, Fraction], Value], divides: bool = False
) -> None:
    @RATIONAL.method(name)
    def calculated(rt: Runtime, self: RRational, other: Value) -> Value:
        if type(other) is float:
            return rt.send(to_f(rt, self), name, other)
        if type(other) not in (int, RRational):
            return numeric.coerced(rt, self, name, other)
        if divides:
            numeric.check_divisor(rt, exact(rt, other))
        result = calculate(self.fraction, exact(rt, other))
        if not isinstance(result, Fraction):
            return result
        numeric.check_bits(rt, max(result.numerator.bit_length(), result.denominator.bit_length()))
        return RRational(result)


_declare_operator("+", operator.add)
_declare_operator("-", operator.sub)
_declare_operator("*", operator.mul)
_declare_operator("/", operator.truediv, divides=True)
_declare_operator("quo", operator.truediv, divides=True)
_declare_operator("%", operator.mod, divides=True)
_declare_operator("modulo", operator.mod, divides=True)
_declare_operator("div", operator.floordiv, divides=True)
_declare_operator("divmod", lambda a, b: RArray((a // b, RRational(a % b))), divides=True)
_declare_operator("remainder", lambda a, b: a - b * math.trunc(a / b), divides=True)


@RATIONAL.method("fdiv")
def fdiv(rt: Runtime, self: RRational, other: Value) -> Value:
    return rt.send(to_f(rt, self), "/", other)


@RATIONAL.method("**")
def power(rt: Runtime, self: RRational, exponent: Value) -> Value:
    if isinstance(exponent, RRational) and exponent.fraction.denominator == 1:
        exponent = exponent.fraction.numerator
    if type(exponent) is not int:
        return rt.send(to_f(rt, self), "**", exponent)
    above, below = (rt.send(part, "**", abs(exponent)) for part in self.fraction.as_integer_ratio())
    return rational(rt, None, above, below) if exponent >= 0 else rational(rt, None, below, above)


@RATIONAL.method("<=>")
def order(rt: Runtime, self: RRational, other: Value) -> Value:
    if type(other) is float:
        return numeric.order(rt, to_f(rt, self), other)
    if type(other) in (int, RRational):
        return order_of(self.fraction, exact(rt, other))
    return numeric.coerced_comparison(rt, self, "<=>", other)


@RATIONAL.method("coerce")
def coerce(rt: Runtime, self: RRational, other: Value) -> RArray:
    return RArray((other, to_f(rt, self)) if type(other) is float else (rational(rt, None, other), self))


@RATIONAL.method("-@")
def negated(rt: Runtime, self: RRational) -> RRational:
    return RRational(-self.fraction)


@RATIONAL.method("abs", "magnitude")
def magnitude(rt: Runtime, self: RRational) -> RRational:
    return RRational(abs(self.fraction))


@RATIONAL.method("to_r")
def to_r(rt: Runtime, self: RRational) -> RRational:
    return self


@RATIONAL.method("to_f")
def to_f(rt: Runtime, self: RRational) -> float:
    return float(rt.send(self.fraction.numerator, "fdiv", self.fraction.denominator))


@RATIONAL.method("to_i")
def to_i(rt: Runtime, self: RRational) -> int:
    return math.trunc(self.fraction)


@RATIONAL.method("to_s")
def to_s(rt: Runtime, self: RRational) -> RString:
    return RString("/".join(map(numbers.integer_to_s, self.fraction.as_integer_ratio())))


@RATIONAL.method("inspect")
def inspect(rt: Runtime, self: RRational) -> RString:
    return RString(f"({to_s(rt, self).text})")


def _to_places(rt: Runtime, self: RRational, places: Value, to_whole: Callable[[Fraction], int]) -> Value:
    digits = 0 if places is UNSET else rt.integer(places)
    numeric.check_bits(rt, abs(digits) * 4)
    scale = Fraction(10) ** digits
    result = to_whole(self.fraction * scale) / scale
    return RRational(result) if digits > 0 else int(result)


@RATIONAL.method("round")
def rounded(rt: Runtime, self: RRational, places: Value = UNSET, *, half: Value = None) -> Value:
    mode = numeric.rounding_mode(rt, half)
    return _to_places(rt, self, places, lambda value: numbers.round_ratio(*value.as_integer_ratio(), mode))


@RATIONAL.method("floor")
def floor(rt: Runtime, self: RRational, places: Value = UNSET) -> Value:
    return _to_places(rt, self, places, math.floor)


@RATIONAL.method("ceil")
def ceil(rt: Runtime, self: RRational, places: Value = UNSET) -> Value:
    return _to_places(rt, self, places, math.ceil)


@RATIONAL.method("truncate")
def truncate(rt: Runtime, self: RRational, places: Value = UNSET) -> Value:
    return _to_places(rt, self, places, math.trunc)


@RATIONAL.method("rationalize")
def rationalize(rt: Runtime, self: RRational, tolerance: Value = 0) -> RRational:
    size, margin = abs(self.fraction), abs(exact(rt, tolerance))
    simplest = _simplest_between(size - margin, size + margin) if margin else size
    return RRational(-simplest if self.fraction < 0 else simplest)


def _simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """By continued fractions: take off the whole part that the two share, and go on with the reciprocals."""
    if math.ceil(low) < high:
        return Fraction(math.ceil(low))
    whole = math.ceil(low) - 1
    return whole + 1 / _simplest_between(1 / (high - whole), 1 / (low - whole))
