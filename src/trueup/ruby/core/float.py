"""Float."""

from __future__ import annotations

import math
import sys
from typing import TYPE_CHECKING

from trueup.ruby.core import integer, numeric
from trueup.ruby.core.arguments import rescuable
from trueup.ruby.formats import numbers
from trueup.ruby.methods import Methods
from trueup.ruby.values import UNSET, RString, Value

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime

FLOAT = Methods()

FLOAT.constant("INFINITY", lambda rt: math.inf)
FLOAT.constant("NAN", lambda rt: math.nan)
FLOAT.constant("EPSILON", lambda rt: sys.float_info.epsilon)
FLOAT.constant("MAX", lambda rt: sys.float_info.max)
FLOAT.constant("MIN", lambda rt: sys.float_info.min)
FLOAT.constant("DIG", lambda rt: sys.float_info.dig)
FLOAT.constant("MANT_DIG", lambda rt: sys.float_info.mant_dig)
FLOAT.constant("RADIX", lambda rt: sys.float_info.radix)
FLOAT.constant("MAX_EXP", lambda rt: sys.float_info.max_exp)
FLOAT.constant("MIN_EXP", lambda rt: sys.float_info.min_exp)
FLOAT.constant("MAX_10_EXP", lambda rt: sys.float_info.max_10_exp)
FLOAT.constant("MIN_10_EXP", lambda rt: sys.float_info.min_10_exp)


@FLOAT.method("to_s", "inspect")
def to_s(rt: Runtime, self: float) -> RString:
    return RString(numbers.float_to_s(self))


@FLOAT.method("to_i", "to_int")
def to_i(rt: Runtime, self: float) -> int:
    return numeric.whole(rt, self)


@FLOAT.method("nan?")
def is_nan(rt: Runtime, self: float) -> bool:
    return math.isnan(self)


@FLOAT.method("finite?")
def is_finite(rt: Runtime, self: float) -> bool:
    return math.isfinite(self)


@FLOAT.method("next_float")
def next_float(rt: Runtime, self: float) -> float:
    return math.nextafter(self, math.inf)


@FLOAT.method("prev_float")
def prev_float(rt: Runtime, self: float) -> float:
    return math.nextafter(self, -math.inf)


@FLOAT.method("round")
def rounded(rt: Runtime, self: float, places: Value = 0, *, half: Value = None) -> float:
    return rescuable(rt, numbers.round_float, self, rt.integer(places), numeric.rounding_mode(rt, half))


def _is_unchanged(self: float, digits: int) -> bool:
    return numbers.is_exact_to(self, digits) or digits > sys.float_info.max_10_exp


@FLOAT.method("floor")
def floor(rt: Runtime, self: float, places: Value = 0) -> float:
    digits = rt.integer(places)
    if digits <= 0:
        return integer.floor(rt, numeric.whole(rt, self) - (self < int(self)), digits)
    if _is_unchanged(self, digits):
        return self
    # The product may land just under a whole number, as 0.29 * 100 does, so the next one is tried first.
    scale = 10.0**digits
    lower = math.floor(self * scale)
    return (lower + 1) / scale if (lower + 1) / scale <= self else lower / scale


@FLOAT.method("ceil")
def ceil(rt: Runtime, self: float, places: Value = 0) -> float:
    digits = rt.integer(places)
    if digits <= 0:
        return integer.ceil(rt, numeric.whole(rt, self) + (self > int(self)), digits)
    if _is_unchanged(self, digits):
        return self
    raised = math.ceil(self * 10.0**digits) / 10.0**digits
    return raised if numbers.vanishes_at(self, digits) else math.copysign(raised, self)


@FLOAT.method("truncate")
def truncate(rt: Runtime, self: float, places: Value = 0) -> float:
    return (ceil if self < 0 else floor)(rt, self, places)


@FLOAT.method("rationalize")
def rationalize(rt: Runtime, self: float, tolerance: Value = UNSET) -> Value:
    exactly = numeric.to_r(rt, self)
    return rt.send(
        exactly,
        "rationalize",
        math.ulp(self) / 2 * (not self.is_integer()) if tolerance is UNSET else tolerance,
    )
