"""Lengths of time, and the formats that they are read and written in."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

from trueup.model.diagnostics import TrueupError
from trueup.puppet.types.base import Type, exactly
from trueup.puppet.types.text import quote
from trueup.puppet.types.times import SECOND, TimeType, TimeValue
from trueup.puppet.types.values import Value, is_number
from trueup.ruby.formats.numbers import parse_integer

FIELDS = {
    "days": 86400 * SECOND,
    "hours": 3600 * SECOND,
    "minutes": 60 * SECOND,
    "seconds": SECOND,
    "milliseconds": 10**6,
    "microseconds": 10**3,
    "nanoseconds": 1,
}

_DEFAULT_FORMATS = (
    *("%D-%H:%M:%S.%-N", "%H:%M:%S.%-N", "%M:%S.%-N", "%S.%-N"),
    *("%D-%H:%M:%S", "%H:%M:%S", "%D-%H:%M", "%S"),
)


class _Unit(NamedTuple):
    nanoseconds: int
    per_larger_unit: int
    digits: int


_UNITS = {
    "D": _Unit(FIELDS["days"], 0, 1),
    "H": _Unit(FIELDS["hours"], 24, 2),
    "M": _Unit(FIELDS["minutes"], 60, 2),
    "S": _Unit(SECOND, 60, 2),
    "L": _Unit(10**6, 1000, 3),
    "N": _Unit(1, SECOND, 9),
}


class _Directive(NamedTuple):
    letter: str
    padding: str  # "0", "_" for blanks, or "-" for none
    width: int | None
    is_total: bool  # the largest unit of a format takes all that would have gone to larger ones

    @property
    def is_fraction(self) -> bool:
        return self.letter in "LN"

    def write(self, nanoseconds: int) -> str:
        unit = _UNITS[self.letter]
        width = self.width or unit.digits
        if self.letter == "N" and width < 9:
            unit = _Unit(10 ** (9 - width), 10**width, width)
        count = nanoseconds // unit.nanoseconds
        digits = str(count if self.is_total or not unit.per_larger_unit else count % unit.per_larger_unit)
        if self.is_fraction and not self.is_total and self.padding != "0":
            digits = digits.rstrip("0") or "0"
        if self.padding == "-":
            return digits
        return (
            digits.ljust(width) if self.is_fraction else digits.rjust(width, self.padding.replace("_", " "))
        )

    def pattern(self) -> str:
        digit = r"[0-9\s]" if self.padding == "_" else "[0-9]"
        if self.width:
            return f"({digit}{{{'1,' if self.padding == '-' else ''}{self.width}}})"
        if self.is_total:
            return r"\s*([0-9]+)" if self.padding == "_" else "([0-9]+)"
        return f"({digit}{{1,{_UNITS[self.letter].digits}}})"

    def read(self, digits: str) -> int:
        if not self.is_fraction:
            return parse_integer(digits, 10) * _UNITS[self.letter].nanoseconds
        if self.is_total:
            raise TrueupError(f"%{self.letter} is a fraction: the format also needs a larger unit")
        return parse_integer(digits.ljust(9, "0"), 10)


def _parts(format_: str) -> list[str | _Directive]:
    pieces = list(re.finditer(r"%([-_0]?)([0-9]{0,3})([DHMSLN%])|[^%]+|%", format_))
    if any(piece[0] == "%" for piece in pieces):
        raise TrueupError(f"{quote(format_)} is not a Timespan format: it knows %D, %H, %M, %S, %L and %N")
    directives = [piece for piece in pieces if piece[3] in _UNITS]
    largest = max(directives, key=lambda piece: _UNITS[piece[3]].nanoseconds, default=None)
    return [
        _Directive(piece[3], piece[1] or "0", int(piece[2] or 0) or None, piece is largest)
        if piece in directives
        else piece[3] or piece[0]
        for piece in pieces
    ]


def _read(text: str, format_: str) -> int | None:
    parts = _parts(format_)
    pattern = "".join(re.escape(part) if isinstance(part, str) else part.pattern() for part in parts)
    found = re.fullmatch(f"-?{pattern}", text)
    if found is None or not all(group.lstrip().isdigit() for group in found.groups()):
        return None
    directives = [part for part in parts if isinstance(part, _Directive)]
    total = sum(part.read(group.lstrip()) for part, group in zip(directives, found.groups(), strict=True))
    return -total if text.startswith("-") else total


class Timespan(TimeValue):
    __slots__ = ()

    @classmethod
    def parse(cls, text: str, formats: str | Sequence[str] = _DEFAULT_FORMATS) -> Self:
        formats = [formats] if isinstance(formats, str) else formats
        for format_ in formats:
            if (nanoseconds := _read(text, format_)) is not None:
                return cls(nanoseconds)
        raise TrueupError(f"{quote(text)} is not a Timespan in the format {' or '.join(formats)}")

    @classmethod
    def from_hash(cls, fields: dict[str, Value]) -> Self:
        if "string" in fields:
            return cls.parse(fields["string"], fields.get("format", _DEFAULT_FORMATS))
        total = sum(fields.get(name, 0) * size for name, size in FIELDS.items())
        return cls(-total if fields.get("negative") else total)

    def format(self, format_: str) -> str:
        size = abs(self.nanoseconds)
        text = "".join(part if isinstance(part, str) else part.write(size) for part in _parts(format_))
        return f"-{text}" if self.nanoseconds < 0 else text

    def infer(self) -> Type:
        return TimespanType(exactly(self.nanoseconds))

    def calculate(self, operator: str, other: Value, reflected: bool) -> Value:
        if isinstance(other, Timespan) and operator == "/":
            return self.nanoseconds / other.nanoseconds
        if operator in "+-":
            return self._add(other, -1 if operator == "-" else 1, reflected)
        if not is_number(other) or (reflected and operator != "*"):
            return None
        if operator == "%":
            return int(self) % other if isinstance(other, int) else None
        if operator == "/":
            return Timespan(int(self.nanoseconds // other))
        return Timespan(int(self.nanoseconds * other)) if operator == "*" else None

    def _add(self, other: Value, sign: int, reflected: bool) -> Value:
        if is_number(other):
            other = Timespan.from_seconds(other)
        if not isinstance(other, Timespan if sign < 0 else TimeValue):
            return None
        left, right = (other, self) if reflected else (self, other)
        return type(other)(left.nanoseconds + sign * right.nanoseconds)

    def __str__(self) -> str:
        return self.format(_DEFAULT_FORMATS[0])


class TimespanType(TimeType):
    __slots__ = ()
    value_class = Timespan


TIMESPAN = TimespanType()
