"""Numeric, and the arithmetic that Integer and Float share."""

from __future__ import annotations

import itertools
import math
import operator
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from trueup.ruby.core.arguments import real, rescuable, to_float
from trueup.ruby.core.ordering import compare, comparison_failed, name_of_operand, order_of
from trueup.ruby.formats import numbers
from trueup.ruby.methods import Methods
from trueup.ruby.values import UNSET, Proc, RArray, RObject, RRange, Value, truthy

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime

NUMERIC = Methods()
ARITHMETIC = Methods()  # of both Integer and Float

MAX_INTEGER_BITS = 1_000_000

_NATIVE = (int, float)


def check_bits(rt: Runtime, bits: float) -> None:
    if bits > MAX_INTEGER_BITS:
        raise rt.limit_error(f"an Integer would pass the size limit of {MAX_INTEGER_BITS:,} bits")


def coerced(rt: Runtime, self: Value, name: str, other: Value) -> Value:
    """An operator whose right side is of another class, which must bring the two to one."""
    if not isinstance(other, RObject) or not rt.responds_to(other, "coerce"):
        raise rt.error(
            "TypeError", f"{name_of_operand(rt, other)} can't be coerced into {rt.class_name(self)}"
        )
    pair = rt.send(other, "coerce", self)
    if not isinstance(pair, RArray) or len(pair) != 2:
        raise rt.error("TypeError", "coerce must return [x, y]")
    return rt.send(pair[0], name, pair[1])


def coerced_comparison(rt: Runtime, self: Value, name: str, other: Value) -> Value:
    return (
        coerced(rt, self, name, other)
        if isinstance(other, RObject) and rt.responds_to(other, "coerce")
        else None
    )


def check_divisor(rt: Runtime, divisor: Value) -> None:
    if divisor == 0:
        raise rt.error("ZeroDivisionError", "divided by 0")


def whole(rt: Runtime, value: float) -> int:
    return rescuable(rt, numbers.float_to_integer, value)


def _declare_operator(
    names: str,
    on_integers: Callable[[Runtime, int, int], Value],
    on_floats: Callable[[Runtime, float, float], Value],
) -> None:
    name = names.split()[0]

    @ARITHMETIC.method(*names.split())
    def calculate(rt: Runtime, self: Value, other: Value) -> Value:
        if type(other) is int and type(self) is int:
            return on_integers(rt, self, other)
        if type(other) in _NATIVE:
            return on_floats(rt, to_float(self), to_float(other))
        return coerced(rt, self, name, other)


def _multiply(rt: Runtime, left: int, right: int) -> int:
    check_bits(rt, left.bit_length() + right.bit_length())
    return left * right


def _divmod(rt: Runtime, left: float, right: float) -> tuple[float, float]:
    check_divisor(rt, right)
    quotient, remainder = divmod(left, right)
    return quotient, remainder or left * 0  # a Float's zero has the sign of the dividend


def _divide_floats(rt: Runtime, left: float, right: float) -> float:
    return left / right if right else left * math.copysign(math.inf, right)


def _divmod_floats(rt: Runtime, left: float, right: float) -> RArray:
    quotient, remainder = _divmod(rt, left, right)
    return RArray((whole(rt, left if math.isinf(left) else quotient), remainder))


def _floor_divide_floats(rt: Runtime, left: float, right: float) -> int:
    check_divisor(rt, right)
    whole(rt, left / right)
    return math.floor(left / right)


def _remainder(rt: Runtime, left: float, right: float) -> float:
    modulus = _divmod(rt, left, right)[1]
    if modulus and (left < 0) != (right < 0):
        return left if right in (math.inf, -math.inf) else modulus - right
    return modulus


def _power(rt: Runtime, base: int, exponent: int) -> Value:
    if exponent < 0:
        return rt.send(rt.send(base, "to_r"), "**", exponent)
    check_bits(rt, (abs(base).bit_length() - 1) * exponent)
    return base**exponent


def _power_of_floats(rt: Runtime, base: float, exponent: float) -> float:
    if base < 0 and math.isfinite(exponent) and not exponent.is_integer():
        raise rt.unsupported("Complex numbers")
    try:
        return math.pow(base, exponent)
    except (OverflowError, ValueError):
        return math.copysign(math.inf, base) if exponent % 2 == 1 else math.inf


def _divide_integers_exactly(rt: Runtime, left: int, right: int) -> float:
    try:
        return left / right
    except (OverflowError, ZeroDivisionError):
        return _divide_floats(rt, to_float(left), to_float(right))


_declare_operator("+", lambda rt, a, b: a + b, lambda rt, a, b: a + b)
_declare_operator("-", lambda rt, a, b: a - b, lambda rt, a, b: a - b)
_declare_operator("*", _multiply, lambda rt, a, b: a * b)
_declare_operator("/", lambda rt, a, b: _divmod(rt, a, b)[0], _divide_floats)
_declare_operator("% modulo", lambda rt, a, b: _divmod(rt, a, b)[1], lambda rt, a, b: _divmod(rt, a, b)[1])
_declare_operator("**", _power, _power_of_floats)
_declare_operator("div", lambda rt, a, b: _divmod(rt, a, b)[0], _floor_divide_floats)
_declare_operator("divmod", lambda rt, a, b: RArray(_divmod(rt, a, b)), _divmod_floats)
_declare_operator("fdiv", _divide_integers_exactly, _divide_floats)
_declare_operator("quo", lambda rt, a, b: rt.send(rt.send(a, "to_r"), "/", b), _divide_floats)
_declare_operator("remainder", _remainder, _remainder)


def _declare_comparison(name: str, holds: Callable[[float, float], bool]) -> None:
    @ARITHMETIC.method(name)
    def compared(rt: Runtime, self: Value, other: Value) -> Value:
        if type(other) in _NATIVE:
            return holds(self, other)
        result = coerced_comparison(rt, self, name, other)
        if result is None:
            raise comparison_failed(rt, self, other)
        return result


_declare_comparison("<", operator.lt)
_declare_comparison("<=", operator.le)
_declare_comparison(">", operator.gt)
_declare_comparison(">=", operator.ge)


@ARITHMETIC.method("==", "===")
def equal(rt: Runtime, self: float, other: Value) -> bool:
    if type(other) in _NATIVE:
        return bool(self == other)
    return isinstance(other, RObject) and truthy(rt.send(other, "==", self))


@ARITHMETIC.method("<=>")
def order(rt: Runtime, self: float, other: Value) -> Value:
    if type(other) not in _NATIVE:
        return coerced_comparison(rt, self, "<=>", other)
    return 0 if self == other else order_of(self, other) or None


@ARITHMETIC.method("-@")
def negated(rt: Runtime, self: float) -> float:
    return -self


@ARITHMETIC.method("abs", "magnitude")
def magnitude(rt: Runtime, self: float) -> float:
    return abs(self)


@ARITHMETIC.method("to_f")
def to_f(rt: Runtime, self: float) -> float:
    return to_float(self)


@ARITHMETIC.method("to_r")
def to_r(rt: Runtime, self: float) -> Value:
    from trueup.ruby.core.rational import rational

    return rational(rt, None, self)


@NUMERIC.method("coerce")
def coerce(rt: Runtime, self: Value, other: Value) -> RArray:
    if type(self) is type(other):
        return RArray((other, self))
    return RArray([rt.send(self, "Float", number) for number in (other, self)])


@NUMERIC.method("+@", "real", "dup")
def itself(rt: Runtime, self: Value) -> Value:
    return self


@NUMERIC.method("integer?")
def is_integer(rt: Runtime, self: Value) -> bool:
    return type(self) is int


@NUMERIC.method("real?", "finite?")
def always(rt: Runtime, self: Value) -> bool:
    return True


@NUMERIC.method("infinite?")
def infinity_sign(rt: Runtime, self: Value) -> int | None:
    return order_of(self, 0) if type(self) is float and math.isinf(self) else None


@NUMERIC.method("zero?")
def is_zero(rt: Runtime, self: Value) -> bool:
    return rt.equal(self, 0)


@NUMERIC.method("nonzero?")
def nonzero(rt: Runtime, self: Value) -> Value:
    return None if rt.equal(self, 0) else self


@NUMERIC.method("positive?")
def is_positive(rt: Runtime, self: Value) -> Value:
    return rt.send(self, ">", 0)


@NUMERIC.method("negative?")
def is_negative(rt: Runtime, self: Value) -> Value:
    return rt.send(self, "<", 0)


@NUMERIC.method("abs2")
def squared(rt: Runtime, self: Value) -> Value:
    return rt.send(self, "*", self)


@NUMERIC.method("to_int")
def to_int(rt: Runtime, self: Value) -> Value:
    return rt.send(self, "to_i")


@NUMERIC.method("numerator")
def numerator(rt: Runtime, self: Value) -> Value:
    return rt.send(self, "to_r").fraction.numerator


@NUMERIC.method("denominator")
def denominator(rt: Runtime, self: Value) -> Value:
    return rt.send(self, "to_r").fraction.denominator


def rounding_mode(rt: Runtime, half: Value) -> str:
    mode = "up" if half is None else rt.to_s(half)
    if mode not in ("up", "even", "down"):
        raise rt.error("ArgumentError", f"invalid rounding mode: {mode}")
    return mode


def steps(rt: Runtime, start: Value, stop: Value, stride: Value, exclusive: bool = False) -> Iterator[Value]:
    """The numbers from start to stop, which may be nil."""
    kinds = {type(start), type(stride), int if stop is None else type(stop)}
    if kinds == {int} and stop is not None:
        return iter(range(start, stop + (0 if exclusive else order_of(stride, 0)), stride))
    if float in kinds:
        end = math.copysign(math.inf, real(rt, stride)) if stop is None else real(rt, stop)
        if type(start) is not int or type(stride) is not int or stop is not None:
            return _float_steps(real(rt, start), end, real(rt, stride), exclusive)
    direction = compare(rt, stride, 0)
    values = itertools.accumulate(itertools.repeat(stride), lambda a, b: rt.send(a, "+", b), initial=start)
    return itertools.takewhile(
        lambda at: stop is None or compare(rt, stop, at) * direction >= exclusive, values
    )


def _float_steps(start: float, stop: float, stride: float, exclusive: bool) -> Iterator[float]:
    """Each is start + i * stride, and the count allows for rounding, so that 0.1 steps do reach 1.0."""
    span = (stop - start) / stride
    slack = min((abs(start) + abs(stop) + abs(stop - start)) / abs(stride) * sys.float_info.epsilon, 0.5)
    for index in itertools.takewhile(lambda index: index <= span + slack, itertools.count()):
        value = index * stride + start if index else start
        if (stop - value) * stride > 0:
            yield value
        elif not exclusive:
            yield stop


def check_stride(rt: Runtime, stride: Value) -> None:
    if rt.equal(stride, 0):
        raise rt.error("ArgumentError", "step can't be 0")


def _given_once(rt: Runtime, name: str, by_position: Value, by_keyword: Value, default: Value) -> Value:
    given = [value for value in (by_position, by_keyword) if value is not UNSET]
    if len(given) > 1:
        raise rt.error("ArgumentError", f"{name} is given twice")
    return given[0] if given else default


@NUMERIC.method("step")
def step(
    rt: Runtime,
    self: Value,
    limit: Value = UNSET,
    stride: Value = UNSET,
    *,
    to: Value = UNSET,
    by: Value = UNSET,
    block: Proc | None = None,
) -> Value:
    limit, stride = _given_once(rt, "to", limit, to, None), _given_once(rt, "step", stride, by, 1)
    check_stride(rt, stride)
    if block is None:
        from trueup.ruby.core.sequence import RSequence

        return RSequence(rt, RRange(self, limit), stride)
    for value in steps(rt, self, limit, stride):
        rt.tick()
        block.call(value)
    return self
