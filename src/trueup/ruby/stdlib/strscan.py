"""The library `strscan`."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from trueup.ruby.core import regexp
from trueup.ruby.core.regexp import RMatchData, RRegexp
from trueup.ruby.core.string import append, as_string, like
from trueup.ruby.formats.regexps import escape
from trueup.ruby.formats.text import to_bytes
from trueup.ruby.methods import Methods
from trueup.ruby.values import RObject, RString, Value

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime

SCANNER = Methods()

_LOOKS_BACK = r"(?<!\[)\^|\\[AbB]|\(\?<[=!]"


class RScanner(RObject):
    class_name = "StringScanner"
    position = 0  # in characters; Ruby code sees bytes
    previous = 0
    found: RMatchData | None = None
    found_span = (0, 0)

    def __init__(self) -> None:
        self.string = RString()

    def move_to(self, position: int) -> RScanner:
        self.position, self.found = position, None
        return self

    def look(self, pattern: RRegexp, anchored: bool, advance: bool) -> str | None:
        """The text from the position to the end of the match."""
        # For anchors the text begins at the position. Only then is the rest copied, which takes time.
        hidden = self.position if re.search(_LOOKS_BACK, pattern.pattern.source) else 0
        find = pattern.pattern.match if anchored else pattern.pattern.search
        match = find(self.string.text[hidden:], self.position - hidden)
        self.found = None if match is None else RMatchData(pattern, self.string, match)
        if match is None:
            return None
        self.previous, self.found_span = self.position, (match.start() + hidden, match.end() + hidden)
        self.position = self.found_span[1] if advance else self.position
        return self.string.text[self.previous : self.found_span[1]]


SCANNER.allocates(RScanner)


@SCANNER.method("initialize", private=True)
@SCANNER.method("string=")
def set_string(rt: Runtime, self: RScanner, string: Value) -> Value:
    self.move_to(0).string = as_string(rt, string)
    return string


def _declare_search(name: str, anchored: bool, advance: bool, gives_text: bool) -> None:
    @SCANNER.method(name)
    def search(rt: Runtime, self: RScanner, pattern: Value) -> Value:
        if not isinstance(pattern, RRegexp) and not anchored:
            raise rt.error("TypeError", f"wrong argument type {rt.class_name(pattern)} (expected Regexp)")
        text = self.look(
            pattern if isinstance(pattern, RRegexp) else RRegexp(escape(rt.text(pattern))), anchored, advance
        )
        return None if text is None else like(rt, self.string, text) if gives_text else len(to_bytes(text))


_declare_search("scan", anchored=True, advance=True, gives_text=True)
_declare_search("skip", anchored=True, advance=True, gives_text=False)
_declare_search("check", anchored=True, advance=False, gives_text=True)
_declare_search("match?", anchored=True, advance=False, gives_text=False)
_declare_search("scan_until", anchored=False, advance=True, gives_text=True)
_declare_search("skip_until", anchored=False, advance=True, gives_text=False)
_declare_search("check_until", anchored=False, advance=False, gives_text=True)
_declare_search("exist?", anchored=False, advance=False, gives_text=False)


@SCANNER.method("getch")
def next_character(rt: Runtime, self: RScanner) -> Value:
    return rt.send(self, "scan", RRegexp("(?m:.)"))


@SCANNER.method("peek")
def peek(rt: Runtime, self: RScanner, size: Value) -> RString:
    ahead = to_bytes(self.string.text[self.position : self.position + rt.integer(size)])
    return RString.from_bytes(ahead[: rt.integer(size)], self.string.encoding)


@SCANNER.method("string")
def string(rt: Runtime, self: RScanner) -> RString:
    return self.string


@SCANNER.method("concat", "<<")
def concat(rt: Runtime, self: RScanner, more: Value) -> RScanner:
    append(rt, self.string, as_string(rt, more))
    return self


@SCANNER.method("rest")
def rest(rt: Runtime, self: RScanner) -> RString:
    return like(rt, self.string, self.string.text[self.position :])


@SCANNER.method("rest_size")
def rest_size(rt: Runtime, self: RScanner) -> int:
    return len(rest(rt, self).to_bytes())


@SCANNER.method("eos?")
def is_at_end(rt: Runtime, self: RScanner) -> bool:
    return self.position >= len(self.string.text)


@SCANNER.method("rest?")
def has_rest(rt: Runtime, self: RScanner) -> bool:
    return not is_at_end(rt, self)


@SCANNER.method("beginning_of_line?", "bol?")
def is_at_line_start(rt: Runtime, self: RScanner) -> bool:
    return self.position == 0 or self.string.text.endswith("\n", 0, self.position)


@SCANNER.method("charpos")
def character_position(rt: Runtime, self: RScanner) -> int:
    return self.position


@SCANNER.method("pos", "pointer")
def byte_position(rt: Runtime, self: RScanner) -> int:
    text = self.string.text
    return self.position if text.isascii() else len(to_bytes(text[: self.position]))


@SCANNER.method("pos=", "pointer=")
def set_byte_position(rt: Runtime, self: RScanner, position: Value) -> Value:
    data, count = self.string.to_bytes(), rt.integer(position)
    if abs(count) > len(data):
        raise rt.error("RangeError", "index out of range")
    self.position = len(RString.from_bytes(data[:count], self.string.encoding).text)
    return position


@SCANNER.method("reset")
def reset(rt: Runtime, self: RScanner) -> RScanner:
    return self.move_to(0)


@SCANNER.method("terminate")
def terminate(rt: Runtime, self: RScanner) -> RScanner:
    return self.move_to(len(self.string.text))


@SCANNER.method("unscan")
def unscan(rt: Runtime, self: RScanner) -> RScanner:
    if self.found is None:
        raise rt.error("StringScanner::Error", "unscan error: previous match record not exist")
    return self.move_to(self.previous)


@SCANNER.method("matched?")
def has_matched(rt: Runtime, self: RScanner) -> bool:
    return self.found is not None


@SCANNER.method("matched")
def matched(rt: Runtime, self: RScanner) -> Value:
    return group(rt, self, 0)


@SCANNER.method("matched_size")
def matched_size(rt: Runtime, self: RScanner) -> int | None:
    return None if self.found is None else len(to_bytes(self.found.match[0]))


@SCANNER.method("[]")
def group(rt: Runtime, self: RScanner, index: Value) -> Value:
    return self.found and regexp.group_at(rt, self.found, index)


@SCANNER.method("captures")
def captures(rt: Runtime, self: RScanner) -> Value:
    return self.found and self.found.captures(rt)


@SCANNER.method("values_at")
def values_at(rt: Runtime, self: RScanner, *indexes: Value) -> Value:
    return self.found and regexp.values_at(rt, self.found, *indexes)


@SCANNER.method("size")
def size(rt: Runtime, self: RScanner) -> Value:
    return self.found and regexp.size(rt, self.found)


@SCANNER.method("pre_match")
def pre_match(rt: Runtime, self: RScanner) -> Value:
    return self.found and like(rt, self.string, self.string.text[: self.found_span[0]])


@SCANNER.method("post_match")
def post_match(rt: Runtime, self: RScanner) -> Value:
    return self.found and like(rt, self.string, self.string.text[self.found_span[1] :])
