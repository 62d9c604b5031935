"""The String operations whose rules differ from Python's."""

from __future__ import annotations

import re

WHITESPACE = " \t\n\v\f\r"
_STRIPPED = WHITESPACE + "\0"
_WRAPS = {"z": ("a", "a"), "Z": ("A", "A"), "9": ("0", "1")}  # what it turns into, and what it carries


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def from_bytes(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def is_valid(text: str) -> bool:
    """Whether the text holds no stray bytes."""
    return text.isascii() or not re.search("[\ud800-\udfff]", text)


def strip(text: str) -> str:
    return text.strip(_STRIPPED)


def lstrip(text: str) -> str:
    return text.lstrip(_STRIPPED)


def rstrip(text: str) -> str:
    return text.rstrip(_STRIPPED)


def chomp(text: str, suffix: str | None = None) -> str:
    if suffix is None or suffix == "\n":
        return text.removesuffix("\n").removesuffix("\r")
    if suffix:
        return text.removesuffix(suffix)
    end = len(text)
    while text.endswith("\n", 0, end):
        end -= 2 if text.endswith("\r\n", 0, end) else 1
    return text[:end]


def chop(text: str) -> str:
    return text[:-2] if text.endswith("\r\n") else text[:-1]


def downcase(text: str) -> str:
    return text.replace("\u03a3", "\u03c3").lower()  # Python has a rule for a final sigma; Ruby has none


def capitalize(text: str) -> str:
    return text[:1].title() + downcase(text[1:])


def swapcase(text: str) -> str:
    return "".join(map(str.swapcase, text))


def split(text: str, separator: str | None = None, limit: int = 0) -> list[str]:
    """String#split. No separator, or a single space, splits on runs of whitespace."""
    if not text or limit == 1:
        return [text] if text else []
    cuts = min(limit - 1, len(text)) if limit > 0 else -1
    if separator is None or separator == " ":
        fields = re.split(r"[ \t-\r]+", text.lstrip(WHITESPACE), maxsplit=max(cuts, 0))
    elif separator:
        fields = text.split(separator, cuts)
    else:
        fields = [*text, ""] if cuts < 0 else [*text[:cuts], text[cuts:]]
    while limit == 0 and fields and not fields[-1]:
        fields.pop()
    return fields


def successor(text: str) -> str:
    """String#succ: count up the rightmost letters and digits, as an odometer does."""
    if text[-1:].isalnum() and text[-1] not in _WRAPS:
        return text[:-1] + chr(ord(text[-1]) + 1)
    characters = list(text)
    carried_from = None
    for index in reversed(range(len(text))):
        character = text[index]
        if not character.isalnum():
            continue
        # A carry crosses punctuation only between two digits or two letters: "1.9" but not "a-9".
        if carried_from and carried_from > index + 1 and character.isdigit() != text[carried_from].isdigit():
            break
        if character not in _WRAPS:
            characters[index] = chr(ord(character) + 1)
            return "".join(characters)
        characters[index], carried_from = _WRAPS[character][0], index
    if carried_from is None:
        return _next_symbols(text)
    characters.insert(carried_from, _WRAPS[text[carried_from]][1])
    return "".join(characters)


def _next_symbols(text: str) -> str:
    kept = text.rstrip("\x7f\U0010ffff")
    wrapped = "\0" * (len(text) - len(kept))
    if kept:
        return kept[:-1] + chr(ord(kept[-1]) + 1) + wrapped
    return "\x01" + wrapped if text else ""
