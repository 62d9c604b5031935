"""Array#pack and String#unpack."""

from __future__ import annotations

import binascii
import itertools
import re
import struct
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from trueup.ruby.core.arguments import real
from trueup.ruby.formats.text import from_bytes, is_valid, to_bytes
from trueup.ruby.values import BINARY, US_ASCII, UTF_8, RArray, RString, Value

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime

_DIRECTIVE = r"(?s)\s+|#[^\n]*|(.)([!_<>]*)(\*|[0-9]{1,18}|)"
_INTEGER_SIZES = {"c": 1, "s": 2, "i": 4, "l": 4, "q": 8, "j": 8}
_FIXED_ORDER = {"n": ("S", ">"), "N": ("L", ">"), "v": ("S", "<"), "V": ("L", "<")}
_FLOATS = {"d": "=d", "D": "=d", "f": "=f", "F": "=f", "e": "<f", "E": "<d", "g": ">f", "G": ">d"}
_DIGIT_BITS = {"b": 1, "B": 1, "h": 4, "H": 4}


class _Directive(NamedTuple):
    letter: str
    modifiers: str
    written_count: str

    def amount(self, if_star: int, if_none: int = 1) -> int:
        return if_star if self.written_count == "*" else int(self.written_count or if_none)

    @property
    def size(self) -> int:
        """The bytes of one number."""
        if self.letter in _FLOATS:
            return struct.calcsize(_FLOATS[self.letter])
        native_long = self.letter in "lL" and self.modifiers.strip("<>")
        return 8 if native_long else _INTEGER_SIZES[self.letter.lower()]

    @property
    def order(self) -> Literal["big", "little"]:
        return "big" if ">" in self.modifiers else "little" if "<" in self.modifiers else sys.byteorder

    @property
    def is_number(self) -> bool:
        return self.letter in _FLOATS or self.letter.lower() in _INTEGER_SIZES


def _directives(rt: Runtime, template: str, method: str) -> Iterator[_Directive]:
    for letter, modifiers, count in re.findall(_DIRECTIVE, template):
        if not letter:
            continue
        usual_letter, order = _FIXED_ORDER.get(letter, (letter, modifiers))
        directive = _Directive(usual_letter, order, count)
        if letter in "MuwpP":
            raise rt.unsupported(f"the {method} directive '{letter}'")
        if not directive.is_number and letter not in "aAZbBhHmUxX@":
            raise rt.error("ArgumentError", f"unknown {method} directive '{letter}' in '{template}'")
        yield directive


class Packer:
    def __init__(self, rt: Runtime, values: RArray) -> None:
        self._rt = rt
        self._values = values
        self._taken = 0
        self._data = bytearray()

    def pack(self, template: str) -> RString:
        letters = ""
        for directive in _directives(self._rt, template, "pack"):
            letters += directive.letter
            self._rt.reserve(len(self._data) + directive.amount(0))
            if directive.letter in "xX@":
                self._move(directive)
            elif directive.is_number or directive.letter == "U":
                for _ in range(directive.amount(len(self._values) - self._taken)):
                    self._data += self._number(directive, self._take())
            else:
                self._data += self._text(directive, self._take())
        encoding = UTF_8 if letters.startswith("U") else BINARY if letters.strip("m") else US_ASCII
        return RString.from_bytes(bytes(self._data), encoding)

    def _take(self) -> Value:
        if self._taken == len(self._values):
            raise self._rt.error("ArgumentError", "too few arguments")
        self._taken += 1
        return self._values[self._taken - 1]

    def _move(self, directive: _Directive) -> None:
        length = _destination(directive, len(self._data), directive.amount(0))
        if length < 0:
            raise self._rt.error("ArgumentError", "X outside of string")
        self._data = self._data[:length].ljust(length, b"\0")

    def _number(self, directive: _Directive, value: Value) -> bytes:
        if directive.letter in _FLOATS:
            number = real(self._rt, value)
            overflows = directive.size == 4 and abs(number) > 3.4028234663852886e38
            return struct.pack(_FLOATS[directive.letter], number * float("inf") if overflows else number)
        integer = self._rt.integer(value)
        if directive.letter != "U":
            return (integer % (1 << 8 * directive.size)).to_bytes(directive.size, directive.order)
        if not 0 <= integer <= sys.maxunicode:
            raise self._rt.error("RangeError", "pack(U): value out of range")
        return chr(integer).encode("utf-8", "surrogatepass")

    def _text(self, directive: _Directive, value: Value) -> bytes:
        letter = directive.letter
        data = b"" if value is None and letter != "m" else to_bytes(self._rt.text(value))
        if letter == "m":
            return _base64_lines(data, directive.amount(1))
        if letter in _DIGIT_BITS:
            count = directive.amount(len(data))
            return _pack_digits(data[:count].ljust(count, b"0"), letter)
        length = directive.amount(len(data) + (letter == "Z"))
        return data[:length].ljust(length, b" " if letter == "A" else b"\0")


def _destination(directive: _Directive, position: int, count: int) -> int:
    return {"x": position + count, "X": position - count, "@": count}[directive.letter]


def _base64_lines(data: bytes, width: int) -> bytes:
    if width == 0:
        return binascii.b2a_base64(data, newline=False)
    step = 45 if width <= 2 else width // 3 * 3
    return b"".join([binascii.b2a_base64(data[start : start + step]) for start in range(0, len(data), step)])


def _shifts(letter: str) -> list[int]:
    """Where in a byte each of its binary or hexadecimal digits lies, in the order they are written."""
    shifts = list(range(0, 8, _DIGIT_BITS[letter]))
    return shifts[::-1] if letter.isupper() else shifts


def _pack_digits(digits: bytes, letter: str) -> bytes:
    shifts, mask = _shifts(letter), (1 << _DIGIT_BITS[letter]) - 1
    values = [(digit + 9 if mask > 1 and chr(digit).isalpha() else digit) & mask for digit in digits]
    groups = (values[start : start + len(shifts)] for start in range(0, len(values), len(shifts)))
    return bytes(sum(value << shift for value, shift in zip(group, shifts, strict=False)) for group in groups)


class Unpacker:
    def __init__(self, rt: Runtime, data: bytes, offset: int) -> None:
        if not 0 <= offset <= len(data):
            raise rt.error(
                "ArgumentError", "offset can't be negative" if offset < 0 else "offset outside of string"
            )
        self._rt = rt
        self._data = data
        self._position = offset

    def unpack(self, template: str) -> RArray:
        values = RArray()
        for directive in _directives(self._rt, template, "unpack"):
            if directive.letter in "xX@":
                self._move(directive)
            elif directive.is_number:
                count = directive.amount(self._left // directive.size)
                self._rt.reserve(len(values) + count)
                values += [self._number(directive) for _ in range(count)]
            elif directive.letter == "U":
                values += self._code_points(directive.amount(self._left))
            else:
                values.append(self._text(directive))
        return values

    @property
    def _left(self) -> int:
        return len(self._data) - self._position

    def _read(self, count: int) -> bytes:
        data = self._data[self._position : self._position + count]
        self._position += len(data)
        return data

    def _move(self, directive: _Directive) -> None:
        count = directive.amount(self._left, if_none=directive.letter != "@")
        self._position = _destination(directive, self._position, count)
        if not 0 <= self._position <= len(self._data):
            raise self._rt.error("ArgumentError", f"{directive.letter} outside of string")

    def _number(self, directive: _Directive) -> Value:
        if self._left < directive.size:
            return None
        data = self._read(directive.size)
        if directive.letter in _FLOATS:
            return struct.unpack(_FLOATS[directive.letter], data)[0]
        return int.from_bytes(data, directive.order, signed=directive.letter.islower())

    def _code_points(self, count: int) -> list[int]:
        text = from_bytes(self._data[self._position : self._position + 4 * count])[:count]
        if not is_valid(text):
            raise self._rt.error("ArgumentError", "malformed UTF-8 character")
        self._position += len(to_bytes(text))
        return list(map(ord, text))

    def _text(self, directive: _Directive) -> RString:
        letter = directive.letter
        if letter == "m":
            return RString.from_bytes(self._base64(strict=directive.amount(1) == 0))
        if letter in _DIGIT_BITS:
            shifts, mask = _shifts(letter), (1 << _DIGIT_BITS[letter]) - 1
            count = directive.amount(self._left * len(shifts))
            places = itertools.product(self._read(-(-count // len(shifts))), shifts)
            digits = "".join([f"{byte >> shift & mask:x}" for byte, shift in places])
            return RString.from_bytes(digits[:count].encode(), US_ASCII)
        if letter == "Z":
            to_null = self._data.find(b"\0", self._position) + 1 or len(self._data)
            return RString.from_bytes(
                self._read(directive.amount(to_null - self._position)).partition(b"\0")[0]
            )
        data = self._read(directive.amount(self._left))
        return RString.from_bytes(data.rstrip(b" \0") if letter == "A" else data)

    def _base64(self, strict: bool) -> bytes:
        data = self._read(self._left)
        significant = re.sub(rb"[^A-Za-z0-9+/=]", b"", data)
        # Padding ends the data only where it could stand: after two or three characters of a group.
        kept = b""
        for piece in significant.split(b"="):
            kept += piece
            if len(kept) % 4 > 1:
                break
        decoded = binascii.a2b_base64((kept[:-1] if len(kept) % 4 == 1 else kept) + b"==")
        if strict and binascii.b2a_base64(decoded, newline=False) != data:
            raise self._rt.error("ArgumentError", "invalid base64")
        return decoded
