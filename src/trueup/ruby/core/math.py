"""Math."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from trueup.ruby.core.arguments import real
from trueup.ruby.methods import Methods
from trueup.ruby.values import UNSET, RArray, Value

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime

MATH = Methods()

MATH.constant("PI", lambda rt: math.pi)
MATH.constant("E", lambda rt: math.e)

# Where Python raises and Ruby answers with an infinity.
_POLES: dict[str, dict[float, float]] = {
    "log": {0: -math.inf},
    "log2": {0: -math.inf},
    "log10": {0: -math.inf},
    "atanh": {1: math.inf, -1: -math.inf},
    "gamma": {0: math.inf},
}


def _calculate(rt: Runtime, name: str, value: Value) -> float:
    # Python takes the logarithm of an integer of any size.
    number = value if type(value) is int and name.startswith("log") else real(rt, value)
    if number in _POLES.get(name, ()):
        return _POLES[name][number]
    function: Callable[[float], float] = getattr(math, name)
    try:
        return function(number)
    except OverflowError:
        return math.copysign(math.inf, number) if name == "sinh" else math.inf
    except ValueError:
        if name in ("sin", "cos", "tan"):
            return math.nan
        raise rt.error("Math::DomainError", f"Numerical argument is out of domain - {name}") from None


def _declare(name: str) -> None:
    MATH.function(name)(lambda rt, self, value: _calculate(rt, name, value))


for _name in ("sin", "cos", "tan"):
    for _form in (_name, f"a{_name}", f"{_name}h", f"a{_name}h"):
        _declare(_form)
for _name in ("sqrt", "exp", "log2", "log10", "erf", "erfc", "gamma"):
    _declare(_name)


@MATH.function("log")
def log(rt: Runtime, self: Value, value: Value, base: Value = UNSET) -> Value:
    if base is UNSET:
        return _calculate(rt, "log", value)
    # Ruby's answers are those of binary logarithms. With natural ones, log(2**29, 2) is above 29.
    return rt.send(_calculate(rt, "log2", value), "/", _calculate(rt, "log2", base))


@MATH.function("atan2")
def atan2(rt: Runtime, self: Value, y: Value, x: Value) -> float:
    return math.atan2(real(rt, y), real(rt, x))


@MATH.function("hypot")
def hypot(rt: Runtime, self: Value, x: Value, y: Value) -> float:
    return math.hypot(real(rt, x), real(rt, y))


@MATH.function("frexp")
def frexp(rt: Runtime, self: Value, value: Value) -> RArray:
    return RArray(math.frexp(real(rt, value)))


@MATH.function("ldexp")
def ldexp(rt: Runtime, self: Value, fraction: Value, exponent: Value) -> float:
    try:
        return math.ldexp(real(rt, fraction), rt.integer(exponent))
    except OverflowError:
        return math.copysign(math.inf, real(rt, fraction))


@MATH.function("cbrt")
def cube_root(rt: Runtime, self: Value, value: Value) -> float:
    number = real(rt, value)
    root = math.cbrt(number)
    # One step of Newton's method, without which glibc's root of 27 is not 3.
    return (2 * root + number / root / root) / 3 if root and math.isfinite(root) else root
