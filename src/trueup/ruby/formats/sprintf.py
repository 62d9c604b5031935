"""Kernel#sprintf."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any

from trueup.ruby.formats import inspection, numbers
from trueup.ruby.formats.errors import ValueFault, check_text_length

_DIRECTIVE_PART = (
    r"(?s)(?P<flag>[-+ #0])|(?P<position>[0-9]{1,18})\$|<(?P<name>[^>]*)>|\{(?P<text>[^}]*)\}"
    r"|(?P<dot>\.)?(?:(?P<star>\*)(?:(?P<star_position>[0-9]{1,18})\$)?|(?P<number>[0-9]{1,18}))"
    r"|(?P<conversion>.)"
)
_BASES = {"d": 10, "i": 10, "u": 10, "o": 8, "x": 16, "X": 16, "b": 2, "B": 2}


class Operands:
    """How sprintf sees its arguments. This one knows plain values; a subclass may know more."""

    def to_s(self, value: Any) -> str:
        return inspection.to_s(value)

    def inspect(self, value: Any) -> str:
        return inspection.inspect(value)

    def integer(self, value: Any) -> int:
        if isinstance(value, str):
            return numbers.parse_integer(value)
        if isinstance(value, float):
            return numbers.float_to_integer(value)
        if type(value) is int:
            return value
        raise ValueFault(f"can't convert {_kind(value)} into Integer", "TypeError")

    def real(self, value: Any) -> float:
        if isinstance(value, str):
            return numbers.parse_float(value)
        if type(value) in (int, float):
            return float(value)
        raise ValueFault(f"can't convert {_kind(value)} into Float", "TypeError")

    def character(self, value: Any) -> str:
        if isinstance(value, str):
            return value[:1]
        code = self.integer(value)
        if not 0 <= code <= 0x10FFFF:
            raise ValueFault("invalid character")
        return chr(code)

    def named(self, value: Any, name: str) -> object:
        if not isinstance(value, dict):
            raise ValueFault("one hash required")
        if name not in value:
            raise ValueFault(f"key<{name}> not found", "KeyError")
        return value[name]


def _kind(value: object) -> str:
    if value is None or isinstance(value, bool):
        return inspection.inspect(value)
    return "Array" if isinstance(value, list) else "Hash" if isinstance(value, dict) else type(value).__name__


_PLAIN = Operands()


class _Arguments:
    """Hands out arguments in turn, by position or by name. One template may use only one of these ways."""

    def __init__(self, values: Sequence[object], operands: Operands) -> None:
        self._values = values
        self._operands = operands
        self._taken = 0
        self._way = ""

    def _use(self, way: str) -> None:
        if self._way not in ("", way):
            raise ValueFault(f"{way} arguments are mixed with {self._way} ones")
        self._way = way

    def take(self, position: str | None = None) -> object:
        self._use("numbered" if position else "unnumbered")
        self._taken = int(position) if position else self._taken + 1
        if not 0 < self._taken <= len(self._values):
            raise ValueFault("too few arguments")
        return self._values[self._taken - 1]

    def named(self, name: str) -> object:
        self._use("named")
        if len(self._values) != 1:
            raise ValueFault("one hash required")
        return self._operands.named(self._values[0], name)


class _Directive:
    __slots__ = ("chosen", "conversion", "flags", "precision", "width")

    def __init__(self) -> None:
        self.flags = self.conversion = ""
        self.width: int | None = None
        self.precision: int | None = None
        self.chosen: list[object] = []  # the argument, if the directive names or numbers it

    def pad(self, text: str) -> str:
        return text.ljust(self.width or 0) if "-" in self.flags else text.rjust(self.width or 0)

    def sign(self, negative: bool) -> str:
        return "-" if negative else "+" if "+" in self.flags else " " if " " in self.flags else ""

    @property
    def zero_padded(self) -> bool:
        return "0" in self.flags and "-" not in self.flags


def sprintf(template: str, arguments: Sequence[object], operands: Operands = _PLAIN) -> str:
    source = _Arguments(arguments, operands)
    pieces, start, length = [], 0, 0
    while (percent := template.find("%", start)) >= 0:
        pieces.append(template[start:percent])
        directive, start = _read_directive(template, percent + 1, source, operands)
        pieces.append(_convert(directive, source, operands))
        length = check_text_length(length + len(pieces[-1]))
    return "".join(pieces) + template[start:]


def _read_directive(
    template: str, start: int, source: _Arguments, operands: Operands
) -> tuple[_Directive, int]:
    directive = _Directive()
    for part in re.compile(_DIRECTIVE_PART).finditer(template, start):
        if part["conversion"] == ".":
            _set_size(directive, 0, is_precision=True)
        elif part["conversion"]:
            directive.conversion = part["conversion"]
        elif part["flag"]:
            if directive.width is not None or directive.precision is not None:
                raise ValueFault("flag after width or precision")
            directive.flags += part["flag"]
        elif part["number"] or part["star"]:
            size = part["number"] or operands.integer(source.take(part["star_position"]))
            _set_size(directive, int(size), is_precision=bool(part["dot"]))
        elif part["position"]:
            directive.chosen.append(source.take(part["position"]))
        else:
            directive.chosen.append(source.named(part["name"] or part["text"] or ""))
            directive.conversion = "" if part["text"] is None else "s"
        if directive.conversion:
            return directive, part.end()
    raise ValueFault("incomplete format specifier; use %% (double %) instead")


def _set_size(directive: _Directive, size: int, is_precision: bool) -> None:
    check_text_length(abs(size))
    if directive.precision is not None or (directive.width is not None and not is_precision):
        raise ValueFault("width or precision given twice, or in the wrong order")
    if is_precision:
        directive.precision = size if size >= 0 else None
    else:
        directive.width = abs(size)
        directive.flags += "-" * (size < 0)


def _convert(directive: _Directive, source: _Arguments, operands: Operands) -> str:
    conversion = directive.conversion
    if conversion in "%\n\0":
        if directive.flags or directive.width is not None or directive.precision is not None:
            raise ValueFault("invalid format character - %")
        return "%" + conversion.strip("%")
    if conversion not in "spcdiuoxXbBfeEgGaA":
        raise ValueFault(f"malformed format string - %{conversion}")
    value: Any = directive.chosen[0] if directive.chosen else source.take()
    if conversion in "sp":
        text = operands.to_s(value) if conversion == "s" else operands.inspect(value)
        return directive.pad(text[: directive.precision])
    if conversion == "c":
        return directive.pad(operands.character(value))
    if conversion in _BASES:
        return _integer(directive, operands.integer(value))
    return _real(directive, value if conversion == "f" and type(value) is int else operands.real(value))


def _integer(directive: _Directive, value: int) -> str:
    conversion, base = directive.conversion, _BASES[directive.conversion]
    # With no sign asked for, Ruby writes a negative number as its endless two's complement: ..f01
    complement = value < 0 and base != 10 and not directive.sign(False)
    filler = numbers.integer_to_s(base - 1, base) if complement else "0"
    if complement:
        digits = numbers.integer_to_s(value + base ** (value.bit_length() + 1), base)
        digits = filler + digits.lstrip(filler)
    else:
        digits = numbers.integer_to_s(abs(value), base) if value or directive.precision != 0 else ""
    lead = ".." if complement else ""
    digits = digits.rjust((directive.precision or 0) - len(lead), filler)
    if "#" in directive.flags and base == 8 and not complement and not digits.startswith("0"):
        lead = "0"
    elif "#" in directive.flags and base in (2, 16) and value:
        lead = "0" + conversion + lead
    lead = directive.sign(value < 0 and not complement) + lead
    if directive.zero_padded and directive.precision is None:
        digits = digits.rjust((directive.width or 0) - len(lead), filler)
    return directive.pad(lead + (digits.upper() if conversion == "X" else digits))


def _real(directive: _Directive, value: float) -> str:
    precision = 6 if directive.precision is None else directive.precision
    conversion, alternate = directive.conversion, "#" if "#" in directive.flags else ""
    if isinstance(value, int):
        lead = directive.sign(value < 0)
        digits = numbers.integer_to_s(abs(value)) + ("." + "0" * precision if precision else "")
    elif not math.isfinite(value):
        return directive.pad(directive.sign(value < 0) + ("NaN" if math.isnan(value) else "Inf"))
    else:
        lead = directive.sign(math.copysign(1, value) < 0)
        if conversion in "aA":
            lead += "0x" if conversion == "a" else "0X"
            digits = _hexadecimal(abs(value), directive.precision, bool(alternate))
            digits = digits.upper() if conversion == "A" else digits
        else:
            settled = _settle_tie(abs(value), conversion.lower(), precision)
            digits = format(settled, f"{alternate}.{precision}{conversion}")
    if directive.zero_padded:
        digits = digits.rjust((directive.width or 0) - len(lead), "0")
    return directive.pad(lead + digits)


def _settle_tie(value: float, conversion: str, precision: int) -> float:
    """Ruby rounds what is within float error of a tie to even: 5.015 is 5.02, where C gives 5.01."""
    mantissa, _, exponent = f"{value:.16e}".partition("e")
    kept = {"f": int(exponent) + 1 + precision, "e": precision + 1, "g": max(precision, 1)}[conversion]
    if not 0 < kept <= 14:
        return value
    head, tail = divmod(int(mantissa.replace(".", "")), 10 ** (17 - kept))
    error = (2 * float(mantissa) + 7) * 2.0**-52 * 1e16
    if abs(tail - 5 * 10 ** (16 - kept)) > error:
        return value
    return float(f"{head + head % 2}e{int(exponent) + 1 - kept}")


def _hexadecimal(value: float, precision: int | None, keep_point: bool) -> str:
    fraction, exponent = math.frexp(value) if value else (0.0, 1)
    places = 13 if precision is None else min(precision, 13)
    scaled = round(fraction * 2 * 16**places)
    if scaled == 2 * 16**places:
        scaled, exponent = scaled // 2, exponent + 1
    digits = f"{scaled:0{places + 1}x}"
    decimals = digits[1:].rstrip("0").ljust(precision or 0, "0")
    return f"{digits[0]}{'.' if decimals or keep_point else ''}{decimals}p{exponent - 1:+d}"
