"""Plain values as Ruby 3.3 prints them."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from trueup.ruby.formats.numbers import float_to_s, integer_to_s

_ESCAPES = {
    "\a": r"\a",
    "\b": r"\b",
    "\t": r"\t",
    "\n": r"\n",
    "\v": r"\v",
    "\f": r"\f",
    "\r": r"\r",
    "\x1b": r"\e",
    '"': r"\"",
    "#": r"\#",
    "\\": r"\\",
}
_SPECIAL = r'[^ -~]|["\\]|#(?=[{$@])'
_NAME = r"[^\x00-@\[-^`{-\x9f][^\x00-/:-@\[-^`{-\x9f]*"
_BARE_SYMBOL = (
    rf"{_NAME}[?!=]?|(?:\$|@@?){_NAME}|\$(?:[1-9][0-9]*|-\w|[~*$?!@/\\;,.=:<>\"&`'+0])"
    r"|\[\]=?|[-+]@?|\*\*?|[/%&|^~`]|<=>|<[<=]?|>[>=]?|===?|=~|![=~]?"
)


def inspect_string(text: str, binary: bool = False) -> str:
    if text.isprintable() and '"' not in text and "\\" not in text and "#" not in text:
        return f'"{text}"'
    return dump_string(text) if binary else f'"{re.sub(_SPECIAL, _inspected, text)}"'


def dump_string(text: str) -> str:
    """String#dump: like `inspect_string`, but all in ASCII."""
    return f'"{re.sub(_SPECIAL, _dumped, text)}"'


def _inspected(found: re.Match[str]) -> str:
    import unicodedata

    character = found[0]
    if character in _ESCAPES:
        return _ESCAPES[character]
    if unicodedata.category(character) in ("Cc", "Cn", "Cs", "Zl", "Zp"):
        return _numeric_escape(ord(character))
    return character


def _dumped(found: re.Match[str]) -> str:
    code = ord(found[0])
    return _ESCAPES.get(found[0]) or (f"\\x{code:02X}" if code < 0x80 else _numeric_escape(code))


def _numeric_escape(code: int) -> str:
    if 0xDC80 <= code <= 0xDCFF:
        return f"\\x{code - 0xDC00:02X}"
    return f"\\u{code:04X}" if code <= 0xFFFF else f"\\u{{{code:X}}}"


def inspect_symbol(name: str) -> str:
    bare = (name.isascii() and name.isidentifier()) or (
        name.isprintable() and re.fullmatch(_BARE_SYMBOL, name)
    )
    return ":" + (name if bare else inspect_string(name))


def inspect(value: Any, other: Callable[[Any], str] = str) -> str:
    """Object#inspect. `other` prints whatever is not a plain value."""
    if isinstance(value, str):
        return inspect_string(value)
    if value is None:
        return "nil"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return integer_to_s(value)
    if isinstance(value, float):
        return float_to_s(value)
    if isinstance(value, list):
        return "[" + ", ".join([inspect(item, other) for item in value]) + "]"
    if isinstance(value, dict):
        pairs = [f"{inspect(key, other)}=>{inspect(item, other)}" for key, item in value.items()]
        return "{" + ", ".join(pairs) + "}"
    return other(value)


def to_s(value: Any, other: Callable[[Any], str] = str) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else inspect(value, other)
