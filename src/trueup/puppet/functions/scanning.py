"""The directives of `scanf`."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from trueup.puppet.types.values import Value
from trueup.ruby.formats import numbers, regexps

_DIRECTIVE = r"(\s*)%(?:%|(\*?)([0-9]{0,9})(\[\[:\w+:\]\]|\[[^\]]*\]|[diuXxofFeEgGscaA]))|[^%\s]+"


class _Reader(NamedTuple):
    pattern: str
    convert: Callable[[str], Value] = str


def _real(text: str) -> float:
    return (
        float.fromhex(text) if "x" in text.lower() else numbers.leading_float(re.sub(r"\.(?=[eE])", "", text))
    )


_DECIMAL = _Reader(r"[-+]?\d+", numbers.leading_integer)
_REAL = _Reader(
    r"[-+]?(?:0[xX](?:\.\h+|\h+(?:\.\h*)?)[pP][-+]?\d+|\d+(?![\d.])|\d*\.\d*(?:[eE][-+]?\d+)?)", _real
)
_READERS = {
    **dict.fromkeys("du", _DECIMAL),
    **dict.fromkeys("aefg", _REAL),
    "i": _Reader(r"[-+]?(?:0[0-7]+|0[xX]\h+|[1-9]\d*)", numbers.parse_integer),
    "x": _Reader(r"[-+]?(?:0[xX])?\h+", lambda text: int(text, 16)),
    "o": _Reader("[-+]?[0-7]+", lambda text: int(text, 8)),
    "s": _Reader(r"\S+"),
}


def scan(text: str, template: str) -> list[Value]:
    values = []
    for directive in re.finditer(_DIRECTIVE, template):
        space, skipped, width, conversion = directive.groups()
        keeps_space = conversion and (conversion[0] == "[" or (conversion == "c" and not space))
        rest = text if keeps_space else text.lstrip(" \t\r\n\f\v")
        reader = _reader(directive[0], conversion, width)
        found = regexps.pattern(reader.pattern, regexps.MULTILINE).match(
            rest[: int(width)] if width else rest
        )
        if found is None:
            break
        if conversion and not skipped:
            values.append(reader.convert(found[0]))
        text = rest[found.end() :]
        if not text:
            break
    return values


def _reader(written: str, conversion: str | None, width: str) -> _Reader:
    if conversion is None:
        return _Reader("%" if "%" in written else regexps.escape(written))
    if conversion == "c":
        return _Reader(".+" if width else ".")
    return _Reader(f"{conversion}+") if conversion[0] == "[" else _READERS[conversion.lower()]
