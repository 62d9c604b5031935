"""`String($value, $format)`."""

from __future__ import annotations

import base64
from typing import NamedTuple

from trueup.model.diagnostics import TrueupError
from trueup.model.values import Deferred
from trueup.puppet.types.base import Type
from trueup.puppet.types.containers import ARRAY, HASH
from trueup.puppet.types.format_specs import (
    DEFAULT_FORMATS,
    ITEM_FORMATS,
    Format,
    FormatMap,
    format_for,
    override,
    read_format_map,
)
from trueup.puppet.types.inference import infer
from trueup.puppet.types.iteration import ValueIterator
from trueup.puppet.types.keys import pairs_of
from trueup.puppet.types.objects import Instance
from trueup.puppet.types.text import base64_text, deferred_fields, double_quote, interpolate, literal, quote
from trueup.puppet.types.values import DEFAULT, Regexp, Value
from trueup.ruby.formats import text as ruby_strings

_WHOLE, _REAL = "dxXobB", "eEfgGaA"
_LINE_WIDTH = 100


class _Place(NamedTuple):
    """Where a value stands in the collections around it."""

    depth: int = 0
    in_array: bool = False
    on_new_line: bool = False  # should it be a collection

    @property
    def margin(self) -> str:
        return "  " * self.depth

    def opening(self, delimiter: str, format_: Format) -> str:
        """In an array, a collection starts a line if either of the two has the flag `#`."""
        starts_line = self.on_new_line or (self.in_array and format_.alternate)
        return f"\n{self.margin}{delimiter}" if starts_line else delimiter


def format_value(value: Value, formats: Value = DEFAULT) -> str:
    if isinstance(formats, dict):
        return _write(value, override(DEFAULT_FORMATS, read_format_map(formats)), _Place())
    if formats is DEFAULT or isinstance(value, ValueIterator):
        return _write(value, DEFAULT_FORMATS, _Place())
    if isinstance(value, (list, dict)):
        return format_value(value, {ARRAY if isinstance(value, list) else HASH: formats})
    return _single(value, Format.parse(formats), _Place())


def _write(value: Value, formats: FormatMap, place: _Place) -> str:
    if isinstance(value, ValueIterator):
        value = list(value)
    format_ = format_for(value, formats)
    if isinstance(value, list):
        return _array(value, format_, formats, place)
    if isinstance(value, dict):
        return _hash(value, format_, formats, place)
    return _single(value, format_, place)


def _item(value: Value, container: Format, formats: FormatMap, place: _Place) -> str:
    nests = isinstance(value, (list, dict, Instance, Deferred))
    return _write(value, formats if nests else container.item_formats or ITEM_FORMATS, place)


def _array(items: list[Value], format_: Format, formats: FormatMap, place: _Place) -> str:
    format_.require("asp", "an Array")
    opening, closing = format_.delimiters("[]")
    inside = _Place(place.depth + 1, in_array=True, on_new_line=format_.alternate)
    written = [_item(item, format_, formats, inside) for item in items]
    nested = [isinstance(item, (list, dict)) for item in items]
    one_per_line = (
        format_.alternate and bool(format_.width) and _widest_run(written, nested) > int(format_.width)
    )
    separator = ", " if format_.separator is None else format_.separator
    pieces = [place.opening(opening, format_)]
    for index, text in enumerate(written):
        if index == 0:
            gap = " " if one_per_line and not nested[0] else ""
        elif not nested[index] and (one_per_line or (format_.alternate and nested[index - 1])):
            gap = f"{_before_newline(separator)}\n{inside.margin}"
        else:
            gap = separator.rstrip() if text.startswith("\n") and separator.endswith(" ") else separator
        pieces += [gap, text]
    return "".join(pieces) + closing


def _before_newline(separator: str) -> str:
    return separator if separator.endswith("\n") else separator.rstrip()


def _widest_run(written: list[str], nested: list[bool]) -> int:
    """The most text that stands between two nested collections."""
    widest = run = 0
    for text, is_nested in zip(written, nested, strict=True):
        run = 0 if is_nested else run + len(text)
        widest = max(widest, run)
    return widest


def _hash(hash_: dict[Value, Value], format_: Format, formats: FormatMap, place: _Place) -> str:
    format_.require("hasp", "a Hash")
    if format_.letter == "a":
        return _write(pairs_of(hash_), formats, place)
    opening, closing = format_.delimiters("{}")
    separator = ", " if format_.separator is None else format_.separator
    arrow = " => " if format_.key_separator is None else format_.key_separator
    inside = _Place(place.depth + 1)
    entries = [
        _item(key, format_, formats, inside) + arrow + _item(value, format_, formats, inside)
        for key, value in hash_.items()
    ]
    if not format_.alternate:
        return place.opening(opening, format_) + separator.join(entries) + closing
    lines = f"{_before_newline(separator)}\n".join(inside.margin + entry for entry in entries)
    return f"{place.opening(opening, format_)}\n{lines}\n{place.margin}{closing}"


def _single(value: Value, format_: Format, place: _Place) -> str:
    if isinstance(value, str):
        return _string(value, format_)
    if isinstance(value, bool):
        return _boolean(value, format_)
    if isinstance(value, (int, float)):
        return _number(value, format_)
    if value is None or value is DEFAULT:
        return _undef(format_) if value is None else _default(format_)
    if isinstance(value, bytes):
        return _binary(value, format_)
    if isinstance(value, (Instance, Deferred)):
        format_.require("spq", "an Object")
        indented = format_.letter == "p" and (format_.alternate or place.on_new_line)
        return _indented(value, place.depth) if indented else literal(value)
    if isinstance(value, (Regexp, Type)) or infer(value).name == "URI":
        return _source_like(value, format_)
    return format_.apply(value)


def _string(text: str, format_: Format) -> str:
    format_.require("cCudspt", "a String")
    if format_.letter == "s":
        return format_.apply(text)
    if format_.letter == "p":
        return format_.pad(double_quote(text) if format_.alternate else quote(text))
    if format_.letter == "C":
        text = "::".join(map(ruby_strings.capitalize, ruby_strings.split(text, "::")))
    else:
        changes = {
            "c": ruby_strings.capitalize,
            "u": str.upper,
            "d": ruby_strings.downcase,
            "t": ruby_strings.strip,
        }
        text = changes[format_.letter](text)
    return format_.pad(quote(text)) if format_.alternate else format_.apply(text, "s")


def _boolean(value: bool, format_: Format) -> str:
    format_.require(f"tTyYsp{_WHOLE}{_REAL}", "a Boolean")
    if format_.letter in _WHOLE + _REAL:
        return _number(int(value), format_)
    word = ("yes" if value else "no") if format_.letter in "yY" else interpolate(value)
    word = word.capitalize() if format_.letter in "TY" else word
    return format_.pad(word[0] if format_.alternate and format_.letter not in "sp" else word)


def _number(number: float, format_: Format) -> str:
    format_.require(
        f"{_WHOLE}{_REAL}sp{'c' if isinstance(number, int) else ''}", f"the type {infer(number).name}"
    )
    if format_.letter not in "sc":
        return format_.apply(float(number) if format_.letter in _REAL else number)
    text = interpolate(number) if format_.letter == "s" else Format.parse("%c").apply(number)
    return format_.apply(f'"{text}"' if format_.alternate else text, "s")


def _undef(format_: Format) -> str:
    format_.require(f"nuvVsp{_WHOLE}{_REAL}", "undef")
    words = {
        "n": ("nil", "null"),
        "u": ("undef", "undefined"),
        "v": ("n/a", "n/a"),
        "V": ("N/A", "N/A"),
        "s": ("", '""'),
        "p": ("undef", '"undef"'),
    }
    return format_.pad(words.get(format_.letter, ("NaN", "NaN"))[format_.alternate])


def _default(format_: Format) -> str:
    format_.require("dDsp", "default")
    word = "Default" if format_.letter == "D" else "default"
    return format_.pad(f'"{word}"' if format_.alternate else word)


def _binary(data: bytes, format_: Format) -> str:
    format_.require("bButTsp", "a Binary")
    if format_.letter == "p":
        return f'Binary("{format_.apply(base64_text(data), "s")}")'
    if format_.letter == "s":
        text = data.decode("ascii" if format_.alternate else "utf-8", "surrogateescape")
        if not (format_.alternate or ruby_strings.is_valid(text)):
            raise TrueupError("the Binary is not UTF-8 text, so it cannot be formatted with %s")
    elif format_.letter == "b":
        text = "".join(base64_text(data[start : start + 45]) + "\n" for start in range(0, len(data), 45))
    elif format_.letter == "u":
        text = base64.urlsafe_b64encode(data).decode()
    else:
        text = {"B": base64_text(data), "t": "Binary", "T": "BINARY"}[format_.letter]
    return format_.apply(text, "p" if format_.alternate else "s")


def _source_like(value: Value, format_: Format) -> str:
    """A Regexp, a Type or a URI."""
    format_.require("sp", f"the type {infer(value).name}")
    if format_.letter == "p":
        return format_.apply(str(value), "s") if isinstance(value, (Regexp, Type)) else literal(value)
    text = value.without_slashes() if isinstance(value, Regexp) else str(value)
    if format_.alternate:
        text = f'"{text}"' if isinstance(value, Type) else quote(text)
    return format_.apply(text)


def _indented(value: Value, depth: int) -> str:
    """An object, and the collections in it, with an entry on each line."""
    margin, inner = "  " * depth, "  " * (depth + 1)
    if isinstance(value, (Instance, Deferred)):
        fields = value.given() if isinstance(value, Instance) else deferred_fields(value)
        return f"{infer(value).name}({_indented(fields, depth)})"
    if isinstance(value, dict):
        entries = [f"\n{inner}{literal(key)} => {_indented(item, depth + 1)}" for key, item in value.items()]
        return f"{{{','.join(entries)}\n{margin}}}"
    if isinstance(value, list) and sum(map(_room_for, value)) >= _LINE_WIDTH - len(margin):
        items = [f"\n{inner}{_indented(item, depth + 1)}" for item in value]
        return f"[{','.join(items)}\n{margin}]"
    return literal(value)


def _room_for(item: Value) -> int:
    is_simple = item is None or isinstance(item, (str, int, float)) or item in ([], {})
    return len(literal(item)) if is_simple else _LINE_WIDTH
