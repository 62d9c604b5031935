"""The formats that `String($value, $format)` takes: one directive, or a hash from types to directives."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple

from trueup.model.diagnostics import TrueupError
from trueup.puppet.types.base import ANY, Type
from trueup.puppet.types.containers import ARRAY, HASH, ArrayType, HashType, StructType, TupleType
from trueup.puppet.types.objects import OBJECT
from trueup.puppet.types.ruby_text import OPERANDS
from trueup.puppet.types.scalars import BINARY, FLOAT, NUMERIC, EnumType, PatternType, StringType
from trueup.puppet.types.text import literal
from trueup.puppet.types.values import Value
from trueup.ruby.formats.sprintf import sprintf

_DELIMITERS = {"[": "[]", "{": "{}", "(": "()", "<": "<>", "|": "||"}
# Which of two types wins when a value is an instance of both and neither is the narrower.
_PRECEDENCE = (StructType, HashType, TupleType, ArrayType, PatternType, EnumType, StringType)

FormatMap = Mapping[Type, "Format"]


class Format(NamedTuple):
    flags: str
    width: str
    precision: str
    letter: str
    separator: str | None = None
    key_separator: str | None = None
    item_formats: FormatMap | None = None

    @classmethod
    def parse(cls, text: Value) -> Format:
        found = isinstance(text, str) and re.fullmatch(
            r"%([-\s\[+#0{<(|]*)([1-9][0-9]{0,17})?(\.[0-9]+)?([a-zA-Z])", text
        )
        if not found:
            raise TrueupError(f"{literal(text)} is not a format such as %-10s or %.2f")
        flags = found[1]
        if len(set(flags)) < len(flags) or sum(flag in _DELIMITERS for flag in flags) > 1:
            raise TrueupError(f"the format {literal(text)} repeats a flag or has two delimiters")
        return cls(flags, found[2] or "", found[3] or "", found[4])

    @property
    def alternate(self) -> bool:
        return "#" in self.flags

    def delimiters(self, default: str) -> tuple[str, str]:
        pair = next((_DELIMITERS[flag] for flag in self.flags if flag in _DELIMITERS), None)
        if pair is None and " " in self.flags:
            return "", ""
        return (pair or default)[0], (pair or default)[1]

    def apply(self, value: Value, letter: str | None = None) -> str:
        """By sprintf, perhaps with another conversion."""
        return sprintf(f"%{self.flags}{self.width}{self.precision}{letter or self.letter}", [value], OPERANDS)

    def pad(self, text: str) -> str:
        """By the width and the precision alone."""
        return self._replace(flags="-" if "-" in self.flags else "").apply(text, "s")

    def require(self, letters: str, kind: str) -> None:
        if self.letter not in letters:
            raise TrueupError(
                f"%{self.letter} is not a format for {kind}, which takes one of the letters {letters}"
            )


def _simple(letter: str) -> Format:
    return Format("", "", "", letter)


PLAIN = _simple("s")
ITEM_FORMATS: FormatMap = {ANY: _simple("p")}
DEFAULT_FORMATS: FormatMap = {
    OBJECT: _simple("p"),
    FLOAT: _simple("f"),
    NUMERIC: _simple("d"),
    ARRAY: _simple("a")._replace(item_formats=ITEM_FORMATS),
    HASH: _simple("h")._replace(item_formats=ITEM_FORMATS),
    BINARY: _simple("B"),
    ANY: PLAIN,
}


def read_format_map(given: dict[Value, Value]) -> FormatMap:
    return {type_: _read_format(entry) for type_, entry in given.items()}


def _read_format(entry: Value) -> Format:
    if not isinstance(entry, dict):
        return Format.parse(entry)
    items = entry.get("string_formats")
    return Format.parse(entry.get("format"))._replace(
        separator=entry.get("separator"),
        key_separator=entry.get("separator2"),
        item_formats=None if items is None else read_format_map(items),
    )


def override(defaults: FormatMap | None, given: FormatMap | None) -> FormatMap:
    """A given format replaces the default of its own type, and those of all narrower types."""
    defaults, given = defaults or {}, given or {}
    merged = {key: each for key, each in defaults.items() if not any(other.accepts(key) for other in given)}
    for key, each in given.items():
        inherited = defaults[key].item_formats if key in defaults else None
        merged[key] = (
            each._replace(item_formats=override(inherited, each.item_formats)) if inherited else each
        )
    return merged


def format_for(value: Value, formats: FormatMap) -> Format:
    """That of the narrowest type that the value is an instance of."""
    candidates = [type_ for type_ in formats if type_.is_instance(value)]
    return formats[reduce(_preferred, candidates)] if candidates else PLAIN


def _preferred(one: Type, other: Type) -> Type:
    if one.accepts(other) != other.accepts(one):
        return other if one.accepts(other) else one
    if type(one) in _PRECEDENCE and type(other) in _PRECEDENCE:
        return min(one, other, key=lambda each: _PRECEDENCE.index(type(each)))
    return min(one, other, key=str)
