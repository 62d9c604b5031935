"""String: finding, splitting and substituting."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from trueup.ruby.core.arguments import describe, rescuable
from trueup.ruby.core.iteration import enumerator
from trueup.ruby.core.regexp import RMatchData, RRegexp, new_regexp, remember, search
from trueup.ruby.core.string import all_like, like, rewrite
from trueup.ruby.core.string_parts import yield_each
from trueup.ruby.formats import regexps
from trueup.ruby.formats import text as texts
from trueup.ruby.methods import Methods
from trueup.ruby.values import UNSET, Proc, RArray, RHash, RString, Value

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime

SEARCH = Methods()


def _pattern_text(rt: Runtime, pattern: Value) -> str:
    string = rt.try_convert(pattern, RString, "to_str")
    if string is None:
        raise rt.error("TypeError", f"wrong argument type {describe(rt, pattern)} (expected Regexp)")
    return string.text


def _quoted(rt: Runtime, pattern: Value) -> RRegexp:
    """A pattern argument in which a string stands for itself."""
    return pattern if isinstance(pattern, RRegexp) else RRegexp(regexps.escape(_pattern_text(rt, pattern)))


def _compiled(rt: Runtime, pattern: Value) -> RRegexp:
    """A pattern argument in which a string is a regular expression."""
    return pattern if isinstance(pattern, RRegexp) else new_regexp(rt, _pattern_text(rt, pattern), 0)


@SEARCH.method("include?")
def includes(rt: Runtime, self: RString, part: Value) -> bool:
    return rt.text(part) in self.text


@SEARCH.method("start_with?")
def starts_with(rt: Runtime, self: RString, *prefixes: Value) -> bool:
    for prefix in prefixes:
        if isinstance(prefix, RRegexp):
            if remember(rt, prefix, self, prefix.pattern.match(self.text)):
                return True
        elif self.text.startswith(rt.text(prefix)):
            return True
    return False


@SEARCH.method("end_with?")
def ends_with(rt: Runtime, self: RString, *suffixes: Value) -> bool:
    return any(self.text.endswith(rt.text(suffix)) for suffix in suffixes)


@SEARCH.method("=~")
def match_position(rt: Runtime, self: RString, pattern: Value) -> Value:
    if isinstance(pattern, RRegexp):
        data = search(rt, pattern, self)
        return None if data is None else data.match.start()
    if isinstance(pattern, RString):
        raise rt.error("TypeError", "type mismatch: String given")
    return rt.send(pattern, "=~", self)


@SEARCH.method("match")
def match(
    rt: Runtime, self: RString, pattern: Value, start: Value = 0, *, block: Proc | None = None
) -> Value:
    return rt.send(_compiled(rt, pattern), "match", self, start, block=block)


@SEARCH.method("match?")
def matches(rt: Runtime, self: RString, pattern: Value, start: Value = 0) -> Value:
    return rt.send(_compiled(rt, pattern), "match?", self, start)


def _first(rt: Runtime, self: RString, pattern: Value, start: int) -> tuple[int, int] | None:
    if isinstance(pattern, RRegexp):
        data = search(rt, pattern, self, start)
        return None if data is None else data.match.span()
    text = rt.text(pattern)
    position = self.text.find(text, start)
    return None if position < 0 else (position, position + len(text))


def _last(rt: Runtime, self: RString, pattern: Value, latest: int) -> tuple[int, int] | None:
    if not isinstance(pattern, RRegexp):
        text = rt.text(pattern)
        position = self.text.rfind(text, 0, latest + len(text))
        return None if position < 0 else (position, position + len(text))
    found = None
    for start in range(latest, -1, -1):
        rt.tick()
        if found := pattern.pattern.match(self.text, start):
            break
    remember(rt, pattern, self, found)
    return None if found is None else found.span()


@SEARCH.method("index")
def index(rt: Runtime, self: RString, pattern: Value, offset: Value = 0) -> int | None:
    start = rt.integer(offset)
    start += len(self.text) * (start < 0)
    span = _first(rt, self, pattern, start) if 0 <= start <= len(self.text) else None
    return None if span is None else span[0]


@SEARCH.method("rindex")
def rindex(rt: Runtime, self: RString, pattern: Value, offset: Value = UNSET) -> int | None:
    latest = len(self.text) if offset is UNSET else min(rt.integer(offset), len(self.text))
    latest += len(self.text) * (latest < 0)
    span = _last(rt, self, pattern, latest) if latest >= 0 else None
    return None if span is None else span[0]


@SEARCH.method("partition")
def partition(rt: Runtime, self: RString, pattern: Value) -> RArray:
    start, stop = _first(rt, self, pattern, 0) or (len(self.text), len(self.text))
    return all_like(rt, self, [self.text[:start], self.text[start:stop], self.text[stop:]])


@SEARCH.method("rpartition")
def rpartition(rt: Runtime, self: RString, pattern: Value) -> RArray:
    start, stop = _last(rt, self, pattern, len(self.text)) or (0, 0)
    return all_like(rt, self, [self.text[:start], self.text[start:stop], self.text[stop:]])


@SEARCH.method("split")
def split(
    rt: Runtime, self: RString, pattern: Value = None, limit: Value = 0, *, block: Proc | None = None
) -> Value:
    if isinstance(pattern, RRegexp):
        fields = pattern.pattern.split(self.text, rt.integer(limit))
    else:
        separator = None if pattern is None else _pattern_text(rt, pattern)
        fields = texts.split(self.text, separator, rt.integer(limit))
    return yield_each(self, all_like(rt, self, fields), block)


@SEARCH.method("scan")
def scan(rt: Runtime, self: RString, pattern: Value, *, block: Proc | None = None) -> Value:
    regexp, items, data = _quoted(rt, pattern), RArray(), None
    for found in regexp.pattern.scan(self.text):
        rt.last_match = data = RMatchData(regexp, self, found)
        item = data.captures(rt) if regexp.pattern.group_count else data.group(rt, 0)
        (block.call if block else items.append)(item)
    rt.last_match = data
    return self if block else items


def _replacer(
    rt: Runtime, regexp: RRegexp, replacement: Value, block: Proc | None
) -> Callable[[RMatchData], str]:
    if replacement is UNSET:
        if block is None:
            raise rt.error("ArgumentError", "wrong number of arguments (given 1, expected 2)")
        return lambda data: rt.to_s(block.call(data.group(rt, 0)))
    if isinstance(replacement, RHash):
        return lambda data: rt.to_s(rt.send(replacement, "[]", data.group(rt, 0)))
    expand = regexp.pattern.expander(rt.text(replacement))
    return lambda data: expand(data.match)


def _substituted(
    rt: Runtime, self: RString, pattern: Value, replacement: Value, block: Proc | None, once: bool
) -> str | None:
    """None if nothing matched."""
    regexp, last = _quoted(rt, pattern), None
    replacer = _replacer(rt, regexp, replacement, block)

    def replace(found: regexps.Match) -> str:
        nonlocal last
        rt.last_match = last = RMatchData(regexp, self, found)
        return replacer(last)

    text = rescuable(rt, regexp.pattern.replace, self.text, replace, once)
    rt.reserve(len(text))
    rt.last_match = last
    return None if last is None else text


def _declare_substitution(name: str, once: bool, in_place: bool) -> None:
    @SEARCH.method(name)
    def substitute(
        rt: Runtime, self: RString, pattern: Value, replacement: Value = UNSET, *, block: Proc | None = None
    ) -> Value:
        if in_place:
            rt.check_frozen(self)
        if replacement is UNSET and block is None and not once:
            return enumerator(rt, self, name, pattern)
        text = _substituted(rt, self, pattern, replacement, block, once)
        if not in_place:
            return like(rt, self, self.text if text is None else text)
        if text is None:
            return None
        rewrite(rt, self, text)
        return self


_declare_substitution("sub", once=True, in_place=False)
_declare_substitution("sub!", once=True, in_place=True)
_declare_substitution("gsub", once=False, in_place=False)
_declare_substitution("gsub!", once=False, in_place=True)
