"""Finds the text of a heredoc and takes off its margin."""

from __future__ import annotations

import re
from bisect import bisect_right
from typing import NamedTuple

from trueup.puppet.syntax.escapes import HEREDOC_FLAGS

_HEADER = re.compile(r"@\(([^:/\r\n)]+)(?::[ \t]*([a-z][\w+]+)[ \t]*)?(?:/([\w$]*)[ \t]*)?\)", re.ASCII)
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class Header(NamedTuple):
    tag: str
    syntax: str
    interpolates: bool
    escapes: frozenset[str]
    end: int


class Body(NamedTuple):
    text: str
    end: int  # just after the line with the end tag
    line_starts: list[int]  # in `text`
    origins: list[int]  # where each of those lines starts in the text that holds the heredoc

    def origin_of(self, offset: int) -> int:
        line = bisect_right(self.line_starts, offset) - 1
        return self.origins[line] + offset - self.line_starts[line]


def read_header(text: str, start: int) -> Header:
    """Raises ValueError."""
    header = _HEADER.match(text, start)
    if header is None:
        raise ValueError('a heredoc starts like @(END), @("END"), @(END:json) or @(END/L)')
    tag, flags = header[1].strip(), header[3]
    interpolates = len(tag) > 1 and tag[0] == tag[-1] == '"'
    if interpolates:
        tag = tag[1:-1].strip()
    if not tag:
        raise ValueError("the heredoc's end tag is empty")
    if flags and (len(set(flags)) < len(flags) or not set(flags) <= set(HEREDOC_FLAGS)):
        raise ValueError(f"a heredoc's escapes are any of {HEREDOC_FLAGS}, each at most once")
    escapes = frozenset() if flags is None else frozenset("\\" + (flags or HEREDOC_FLAGS))
    return Header(tag, header[2] or "", interpolates, escapes, header.end())


def read_body(text: str, start: int, tag: str) -> Body | None:
    lines: list[re.Match[str]] = []
    for line in _LINE.finditer(text, start):
        content = line[0].removesuffix("\n").removesuffix("\r").rstrip(" \t")
        if content.endswith(tag):
            return _trimmed(lines, content.removesuffix(tag), line)
        lines.append(line)
    return None


def _trimmed(lines: list[re.Match[str]], before_tag: str, last: re.Match[str]) -> Body:
    marks = before_tag.rstrip(" \t")
    drops_break = marks.endswith("-")
    marks = marks.removesuffix("-").rstrip(" \t")
    before_bar = marks.removesuffix("|")
    margin = before_bar[len(before_bar.rstrip(" \t")) :]
    kept = [line[0].removeprefix(margin) for line in lines]
    starts = [0]
    for piece in kept:
        starts.append(starts[-1] + len(piece))
    origins = [line.end() - len(piece) for line, piece in zip(lines, kept, strict=True)]
    text = "".join(kept)
    if drops_break:
        text = text.removesuffix("\n").removesuffix("\r")
    return Body(text, last.end(), starts, [*origins, last.start()])
