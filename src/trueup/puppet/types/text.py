"""Values as text: interpolated, or written as Puppet source."""

from __future__ import annotations

import binascii
import re
from collections.abc import Callable

from trueup.model.values import Deferred
from trueup.puppet.types.values import RichValue, Value
from trueup.ruby.formats.numbers import float_to_s

_ESCAPES = {"\t": r"\t", "\n": r"\n", "\r": r"\r", '"': r"\"", "$": r"\$", "\\": r"\\"}
_ASCII_LOWER = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz")


def interpolate(value: Value) -> str:
    """What `"${value}"` gives."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return float_to_s(value)
    if isinstance(value, (list, dict)):
        return write_collection(value, interpolate)
    if isinstance(value, bytes):
        return base64_text(value)
    return literal(value) if isinstance(value, Deferred) else str(value)


def literal(value: Value) -> str:
    """The value as it would be written in a manifest. A Sensitive one stays redacted."""
    if isinstance(value, str):
        return quote(value)
    if value is None:
        return "undef"
    if isinstance(value, (list, dict)):
        return write_collection(value, literal)
    if isinstance(value, RichValue):
        return value.literal()
    if isinstance(value, Deferred):
        return f"Deferred({literal(deferred_fields(value))})"
    return interpolate(value)


def deferred_fields(value: Deferred) -> dict[str, Value]:
    given = value.arguments or value.empty_list_given
    return {"name": value.name, **({"arguments": value.arguments} if given else {})}


def write_collection(value: list[Value] | dict[Value, Value], write: Callable[[Value], str]) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(write, value))}]"
    return "{" + ", ".join([f"{write(key)} => {write(item)}" for key, item in value.items()]) + "}"


def quote(text: str) -> str:
    """In single quotes, unless it holds a control character."""
    if text and min(text) < " ":
        return double_quote(text)
    if "'" in text:
        text = re.sub(r"\\.|'", lambda found: r"\'" if found[0] == "'" else found[0], text)
    return f"'{text}'"


def double_quote(text: str) -> str:
    def escape(found: re.Match[str]) -> str:
        return _ESCAPES.get(found[0]) or f"\\u{{{ord(found[0]):X}}}"

    return '"' + re.sub(r'[\x00-\x1f"$\\]', escape, text) + '"'


def fold_case(text: str) -> str:
    """Puppet ignores the case of ASCII letters only."""
    return text.lower() if text.isascii() else text.translate(_ASCII_LOWER)


def base64_text(data: bytes) -> str:
    return binascii.b2a_base64(data, newline=False).decode()
