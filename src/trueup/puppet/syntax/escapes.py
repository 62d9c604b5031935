"""Backslash escapes in quoted strings and heredocs."""

from __future__ import annotations

import re
from collections.abc import Callable

# "L" stands for a line break, which the backslash removes.
DOUBLE_QUOTED = frozenset("\\$'\"rntsuL")
HEREDOC_FLAGS = "trnsuL$"

_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|u\{([0-9a-fA-F]{1,6})\}|(\r?\n)|(.))")
_CONTROLS = {"r": "\r", "n": "\n", "t": "\t", "s": " "}
_LAST_CODE_POINT = 0x10FFFF
_SURROGATES = range(0xD800, 0xE000)


def unescape_single_quoted(text: str) -> str:
    return re.sub(r"\\([\\'])", r"\1", text) if "\\" in text else text


def unescape(text: str, enabled: frozenset[str], on_unknown: Callable[[str], None] | None = None) -> str:
    """Raises ValueError for a code point that Unicode does not have. Unknown escapes stay as written."""

    def replace(escape: re.Match[str]) -> str:
        short, braced, line_break, character = escape.groups()
        if (short or braced) and "u" in enabled:
            return _character(short or braced)
        if line_break and "L" in enabled:
            return ""
        if character in enabled and character not in "uL":
            return _CONTROLS.get(character, character)
        if on_unknown:
            on_unknown(escape[0])
        return escape[0]

    return _ESCAPE.sub(replace, text) if "\\" in text else text


def _character(digits: str) -> str:
    code = int(digits, 16)
    if code > _LAST_CODE_POINT or code in _SURROGATES:
        raise ValueError(f"U+{digits.upper()} is not a Unicode character")
    return chr(code)
