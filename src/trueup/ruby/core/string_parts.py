"""String: reading and replacing parts, and going through characters and lines."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from trueup.ruby.core.arguments import out_of_range, section
from trueup.ruby.core.regexp import RRegexp, search
from trueup.ruby.core.string import all_like, like, rewrite
from trueup.ruby.formats import text as texts
from trueup.ruby.methods import Methods
from trueup.ruby.values import UNSET, Proc, RArray, RRange, RString, Value, truthy

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime

PARTS = Methods()

_NEWLINE = RString("\n")


def _locate(rt: Runtime, self: RString, index: Value, count: Value) -> slice | None:
    if isinstance(index, RRegexp):
        data = search(rt, index, self)
        group = 0 if count is UNSET or data is None else data.group_number(rt, count)
        if data is None or group is None or data.match.start(group) < 0:
            return None
        return slice(*data.match.span(group))
    if count is not UNSET or isinstance(index, RRange):
        return section(rt, len(self.text), index, count)
    if isinstance(index, RString):
        start = self.text.find(index.text)
        return slice(start, start + len(index.text)) if start >= 0 else None
    part = section(rt, len(self.text), index, 1)
    return part if part and part.start < part.stop else None


@PARTS.method("[]", "slice")
def part_at(rt: Runtime, self: RString, index: Value, count: Value = UNSET) -> RString | None:
    part = _locate(rt, self, index, count)
    return None if part is None else like(rt, self, self.text[part])


@PARTS.method("slice!")
def cut(rt: Runtime, self: RString, index: Value, count: Value = UNSET) -> RString | None:
    rt.check_frozen(self)
    part = _locate(rt, self, index, count)
    if part is None:
        return None
    removed = like(rt, self, self.text[part])
    _splice(rt, self, part, "")
    return removed


@PARTS.method("[]=")
def assign(rt: Runtime, self: RString, index: Value, second: Value, third: Value = UNSET) -> Value:
    count, value = (UNSET, second) if third is UNSET else (second, third)
    if count is UNSET and not isinstance(index, (RRegexp, RString, RRange)):
        count = 1
    part = _locate(rt, self, index, count)
    if part is None:
        if isinstance(index, RRange):
            raise out_of_range(rt, index)
        if isinstance(index, (RRegexp, RString)):
            raise rt.error("IndexError", f"{rt.class_name(index).lower()} not matched")
        problem = f"negative length {count}" if rt.integer(count) < 0 else f"index {index} out of string"
        raise rt.error("IndexError", problem)
    _splice(rt, self, part, rt.text(value))
    return value


def _splice(rt: Runtime, self: RString, part: slice, text: str) -> None:
    rt.check_frozen(self)
    rt.reserve(len(self.text) + len(text))
    rewrite(rt, self, self.text[: part.start] + text + self.text[part.stop :])


@PARTS.method("insert")
def insert(rt: Runtime, self: RString, index: Value, other: Value) -> RString:
    position = rt.integer(index)
    assign(rt, self, len(self.text) if position == -1 else position + (position < 0), 0, other)
    return self


@PARTS.method("chr")
def first_character(rt: Runtime, self: RString) -> RString:
    return like(rt, self, self.text[:1])


@PARTS.method("ord")
def first_code(rt: Runtime, self: RString) -> int:
    if not self.text:
        raise rt.error("ArgumentError", "empty string")
    code: int = _codepoints(rt, first_character(rt, self))[0]
    return code


def yield_each(self: RString, items: RArray, block: Proc | None) -> Value:
    """With a block, a method such as `chars` yields its items and gives the string."""
    if block is None:
        return items
    for item in items:
        block.call(item)
    return self


def _declare_listing(plural: str, each_name: str, listing: Callable[[Runtime, RString], RArray]) -> None:
    @PARTS.method(plural)
    def listed(rt: Runtime, self: RString, *, block: Proc | None = None) -> Value:
        return yield_each(self, listing(rt, self), block)

    @PARTS.iterator(each_name)
    def each(rt: Runtime, self: RString, *, block: Proc) -> Value:
        return yield_each(self, listing(rt, self), block)


def _codepoints(rt: Runtime, self: RString) -> RArray:
    if like(rt, self, "").encoding != "UTF-8":
        return RArray(self.to_bytes())
    if not texts.is_valid(self.text):
        raise rt.error("ArgumentError", "invalid byte sequence in UTF-8")
    return RArray(map(ord, self.text))


def _grapheme_clusters(rt: Runtime, self: RString) -> RArray:
    return all_like(rt, self, [found[0] for found in RRegexp(r"\X").pattern.scan(self.text)])


_declare_listing("chars", "each_char", lambda rt, self: all_like(rt, self, list(self.text)))
_declare_listing("bytes", "each_byte", lambda rt, self: RArray(self.to_bytes()))
_declare_listing("codepoints", "each_codepoint", _codepoints)
_declare_listing("grapheme_clusters", "each_grapheme_cluster", _grapheme_clusters)


def split_lines(text: str, separator: str | None, chomp: bool) -> list[str]:
    """An empty separator means paragraphs, and None the whole text."""
    if separator is None:
        return [text]
    if not separator:
        *parts, last = re.split(r"(\r?\n\r?\n)(?:\r?\n)*", text)
        ended = parts[::2] if chomp else list(map(str.__add__, parts[::2], parts[1::2]))
        return [*ended, last] if last else ended
    *ended, last = text.split(separator)
    if not chomp:
        ended = [line + separator for line in ended]
    elif separator == "\n":
        ended = [line.removesuffix("\r") for line in ended]
    return [*ended, last] if last else ended


@PARTS.method("lines")
def lines(
    rt: Runtime,
    self: RString,
    separator: Value = _NEWLINE,
    *,
    chomp: Value = False,
    block: Proc | None = None,
) -> Value:
    found = split_lines(self.text, None if separator is None else rt.text(separator), truthy(chomp))
    return yield_each(self, all_like(rt, self, found), block)


@PARTS.iterator("each_line")
def each_line(
    rt: Runtime, self: RString, separator: Value = _NEWLINE, *, chomp: Value = False, block: Proc
) -> Value:
    return lines(rt, self, separator, chomp=chomp, block=block)
