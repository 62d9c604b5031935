"""Rounding and the like."""

from __future__ import annotations

import math
import re

from trueup.model.diagnostics import TrueupError
from trueup.puppet.context import Context
from trueup.puppet.functions.declaration import builtin
from trueup.puppet.types.text import quote
from trueup.ruby.formats.numbers import float_to_integer, parse_float, parse_integer


def _number(ctx: Context, value: float | str, function: str) -> float:
    if not isinstance(value, str):
        return value
    ctx.log("warning", f"{function}() of a String is deprecated: convert it to a number first", once=True)
    return parse_float(value)


@builtin("Variant[Numeric, String]")
def abs_(ctx: Context, value: float | str) -> float:
    """The number without its sign."""
    if isinstance(value, str) and not re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", value):
        raise TrueupError(f"abs() needs a decimal number, got {quote(value)}")
    number = abs(_number(ctx, value, "abs"))
    return abs(parse_integer(value, 10)) if isinstance(value, str) and "." not in value else number


@builtin("Variant[Numeric, String]")
def ceiling(ctx: Context, value: float | str) -> int:
    """The least Integer that is not below the number."""
    return -_floor(-_number(ctx, value, "ceiling"))


@builtin("Variant[Numeric, String]")
def floor(ctx: Context, value: float | str) -> int:
    """The greatest Integer that is not above the number."""
    return _floor(_number(ctx, value, "floor"))


def _floor(number: float) -> int:
    return math.floor(number) if math.isfinite(number) else float_to_integer(number)


@builtin("Numeric")
def round_(number: float) -> int:
    """The nearest Integer. A half goes away from zero."""
    return float_to_integer(number + 0.5 if number > 0 else number - 0.5)
