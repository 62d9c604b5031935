"""Numbers to text and back, and rounding, as Ruby does them."""

from __future__ import annotations

import math
import re

from trueup.model.diagnostics import LimitError
from trueup.ruby.formats.errors import ValueFault
from trueup.ruby.formats.text import WHITESPACE

MAX_DIGITS = 4300  # Python's own bound: decimal conversion takes quadratic time

_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_PREFIXES = {"0b": 2, "0o": 8, "0d": 10, "0x": 16}
_FORMATS = {2: "b", 8: "o", 10: "d", 16: "x"}
_RUN = "[0-9]+(?:_[0-9]+)*"
_DECIMAL = rf"[-+]?(?:{_RUN}(?:\.{_RUN})?|\.{_RUN})(?:[eE][-+]?{_RUN})?"
_HEXADECIMAL = r"[-+]?0[xX][0-9a-fA-F]+(?:\.[0-9a-fA-F]+)?(?:[pP][-+]?[0-9]{1,3})?"


def float_to_s(value: float) -> str:
    text = repr(value)
    if "e" in text:
        return text if "." in text else text.replace("e", ".0e")
    if math.isfinite(value):
        # Ruby turns to an exponent one digit sooner than Python, unless there is a fraction to show.
        return _sixteen_digits(text) if abs(value) >= 1e15 and text.endswith(".0") else text
    return "NaN" if math.isnan(value) else text.replace("inf", "Infinity")


def _sixteen_digits(text: str) -> str:
    whole = text.removesuffix(".0")
    return f"{whole[:-15]}.{whole[-15:].rstrip('0') or '0'}e+15"


def integer_to_s(value: int, base: int = 10) -> str:
    _check_base(base)
    if value.bit_length() > MAX_DIGITS * math.log2(10) - 1:
        raise _too_many_digits()
    if base in _FORMATS:
        return format(value, _FORMATS[base])
    digits, rest = [], abs(value)
    while rest:
        rest, digit = divmod(rest, base)
        digits.append(_DIGITS[digit])
    return "-" * (value < 0) + ("".join(reversed(digits)) or "0")


def parse_integer(text: str, base: int = 0) -> int:
    """Kernel#Integer. With base 0, a prefix such as 0x or 0 chooses the base."""
    value, rest = _scan_integer(text, base)
    if value is None or rest.strip(WHITESPACE):
        raise _invalid("Integer", text)
    return value


def leading_integer(text: str, base: int = 10) -> int:
    """String#to_i. A negative base is only the default, which a prefix overrides (String#oct)."""
    if base == 10 and len(text) < 100 and text.isascii() and text.isdigit():
        return int(text)
    return _scan_integer(text, base)[0] or 0


def _scan_integer(text: str, base: int) -> tuple[int | None, str]:
    rest = text.lstrip(WHITESPACE).lower()
    sign = -1 if rest.startswith("-") else 1
    rest = rest[rest.startswith(("-", "+")) :]
    if rest[:2] in _PREFIXES and (base <= 0 or base == _PREFIXES[rest[:2]]):
        base, rest = _PREFIXES[rest[:2]], rest[2:]
    elif base <= 0:
        base = 8 if rest.startswith("0") else -base or 10
    _check_base(base)
    found = re.match(f"[{_DIGITS[:base]}]+(?:_[{_DIGITS[:base]}]+)*", rest)
    if not found:
        return None, rest
    if found.end() > MAX_DIGITS:
        raise _too_many_digits()
    return sign * int(found[0], base), rest[found.end() :]


def parse_float(text: str) -> float:
    """Kernel#Float."""
    trimmed = text.strip(WHITESPACE)
    if re.fullmatch(_DECIMAL, trimmed):
        return float(trimmed)
    if re.fullmatch(_HEXADECIMAL, trimmed):
        return float.fromhex(trimmed)
    raise _invalid("Float", text)


def leading_float(text: str) -> float:
    """String#to_f."""
    found = re.match(_DECIMAL, text.lstrip(WHITESPACE))
    return float(found[0]) if found else 0.0


def float_to_integer(value: float) -> int:
    if not math.isfinite(value):
        raise ValueFault(float_to_s(value), "FloatDomainError")
    return int(value)


def round_ratio(numerator: int, denominator: int, half: str = "up") -> int:
    """The nearest integer; `half` is "up" (away from zero), "even" or "down"."""
    quotient, remainder = divmod(abs(numerator), denominator)
    if remainder * 2 == denominator:
        quotient += half == "up" or (half == "even" and quotient % 2 == 1)
    else:
        quotient += remainder * 2 > denominator
    return -quotient if numerator < 0 else quotient


def round_integer(value: int, digits: int, half: str = "up") -> int:
    if digits >= 0:
        return value
    unit: int = 10 ** min(-digits, value.bit_length() + 1)
    return round_ratio(value, unit, half) * unit


def round_float(value: float, digits: int = 0, half: str = "up") -> int | float:
    """Float#round: an Integer unless `digits` is positive."""
    if digits <= 0:
        whole = float_to_integer(value)
        return round_integer(whole, digits, half) if digits else round_ratio(*value.as_integer_ratio(), half)
    if is_exact_to(value, digits):
        return value
    if vanishes_at(value, digits):
        return 0.0
    scale: int = 10**digits
    if digits > 14:
        numerator, denominator = value.as_integer_ratio()
        return math.copysign(round_ratio(numerator * scale, denominator, half) / scale, value)
    # Ruby rounds the product as a float, so 2.675 counts as a tie although its binary value is lower.
    size = abs(value)
    rounded = float(round_ratio(*(size * scale).as_integer_ratio(), half))
    if half == "down":
        rounded -= (rounded - 0.5) / scale >= size
    elif half == "up":
        rounded += (rounded + 0.5) / scale <= size
    else:
        numerator, denominator = size.as_integer_ratio()
        rounded = max(rounded, round_ratio(numerator * scale, denominator, half))
    return math.copysign(rounded / scale, value)


def is_exact_to(value: float, digits: int) -> bool:
    """Whether the value has no significant digits past that many decimal places."""
    if not value or not math.isfinite(value):
        return True
    exponent = math.frexp(value)[1]
    return digits >= 17 - (exponent // 4 if exponent > 0 else -(-exponent // 3) - 1)


def vanishes_at(value: float, digits: int) -> bool:
    """Whether the value lies so far below the last decimal place that Ruby rounds it to 0.0, with no sign."""
    return digits < -math.frexp(value)[1] // 4


def _check_base(base: int) -> None:
    if not 2 <= base <= 36:
        raise ValueFault(f"invalid radix {base}")


def _too_many_digits() -> LimitError:
    return LimitError(f"an integer is longer than the limit of {MAX_DIGITS:,} digits")


def _invalid(kind: str, text: str) -> ValueFault:
    return ValueFault(f'invalid value for {kind}(): "{text}"')
