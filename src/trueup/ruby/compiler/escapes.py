"""The text that a literal's source stands for."""

from __future__ import annotations

import re

from trueup.ruby.values import rejoined

_SIMPLE = dict(zip("abefnrstv\n", [*"\a\b\x1b\f\n\r \t\v", ""], strict=True))
_ESCAPE = re.compile(
    r"\\(?:(?P<octal>[0-7]{1,3})|x(?P<hex>[0-9a-fA-F]{1,2})|u(?P<point>[0-9a-fA-F]{4})"
    r"|u\{(?P<points>[0-9a-fA-F\s]*)\}|(?P<modifiers>(?:(?:C-|c|M-)\\(?=C-|c|M-))*(?:C-|c|M-))(?P<key>\\?.)"
    r"|(?P<other>.))",
    re.DOTALL,
)
_TAB_WIDTH = 8


def unescape(raw: str) -> str:
    """As in double quotes. ValueError for an escape that Ruby refuses."""
    if "\\" not in raw:
        return raw
    return rejoined(_ESCAPE.sub(_replacement, raw))


def _replacement(match: re.Match[str]) -> str:
    if other := match["other"]:
        if other in "xu":
            raise ValueError(other)
        return _SIMPLE.get(other, other)
    if match["octal"] or match["hex"]:
        return _byte(int(match["octal"], 8) if match["octal"] else int(match["hex"], 16))
    if modifiers := match["modifiers"]:
        code = ord(unescape(match["key"]))
        if "c" in modifiers.lower():
            code = 0x7F if code == ord("?") else code & 0x9F
        return _byte(code | 0x80 if "M" in modifiers else code)
    return "".join(chr(int(point, 16)) for point in (match["point"] or match["points"]).split())


def _byte(code: int) -> str:
    return bytes([code & 0xFF]).decode("ascii", "surrogateescape")


def unquote(raw: str, escapable: str) -> str:
    """As in single quotes: a backslash escapes only itself and the given characters."""
    return re.sub(r"\\(.)", lambda m: m[1] if m[1] in escapable + "\\" else m[0], raw, flags=re.DOTALL)


def regexp_source(raw: str, delimiters: str) -> str:
    """Escapes stay for the regular expression to read, but for a line break or a plain delimiter."""

    def replace(match: re.Match[str]) -> str:
        if match[1] == "\n":
            return ""
        return match[1] if match[1] in delimiters and match[1] not in "$*+.?^|)]}>([{<" else match[0]

    return re.sub(r"\\(.)", replace, raw, flags=re.DOTALL)


def dedent(pieces: list[str]) -> list[str]:
    """Strips a squiggly heredoc's indentation. An interpolation stands between each two pieces."""
    lines = "\0".join(pieces).split("\n")
    widths = [len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(_TAB_WIDTH)) for line in lines]
    width = min((each for each, line in zip(widths, lines, strict=True) if line.strip(" \t")), default=0)
    return "\n".join(_without_indent(line, width) for line in lines).split("\0", len(pieces) - 1)


def _without_indent(line: str, width: int) -> str:
    count = 0
    while line[count : count + 1] in (" ", "\t") and len(line[: count + 1].expandtabs(_TAB_WIDTH)) <= width:
        count += 1
    return line[count:]
