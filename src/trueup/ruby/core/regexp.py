"""Regexp and MatchData."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from trueup.ruby.core.arguments import rescuable
from trueup.ruby.core.string import like
from trueup.ruby.formats import regexps
from trueup.ruby.formats.regexp_options import NO_ENCODING, OPTION_LETTERS
from trueup.ruby.methods import Methods
from trueup.ruby.values import (
    UNSET,
    Proc,
    RArray,
    RHash,
    RObject,
    RRange,
    RString,
    Symbol,
    Value,
    symbol,
    truthy,
)

if TYPE_CHECKING:
    from trueup.ruby.modules import RModule
    from trueup.ruby.runtime import Runtime

REGEXP = Methods()
MATCH_DATA = Methods()

_FIXED_ENCODING = 16
_SYNTAX_OPTIONS = regexps.IGNORECASE | regexps.EXTENDED | regexps.MULTILINE

REGEXP.constant("IGNORECASE", lambda rt: regexps.IGNORECASE)
REGEXP.constant("EXTENDED", lambda rt: regexps.EXTENDED)
REGEXP.constant("MULTILINE", lambda rt: regexps.MULTILINE)
REGEXP.constant("FIXEDENCODING", lambda rt: _FIXED_ENCODING)
REGEXP.constant("NOENCODING", lambda rt: NO_ENCODING)


class RRegexp(RObject):
    class_name = "Regexp"

    def __init__(self, source: str, options: int = 0) -> None:
        self.pattern = regexps.pattern(source, options & (_SYNTAX_OPTIONS | NO_ENCODING))
        self.options = options

    def hash_key(self) -> Hashable:
        return self.pattern.source, self.options & _SYNTAX_OPTIONS


class RMatchData(RObject):
    class_name = "MatchData"

    def __init__(self, regexp: RRegexp, subject: RString, match: regexps.Match) -> None:
        self.regexp = regexp
        self.subject = subject  # only for its encoding: it may have changed since
        self.match = match

    def hash_key(self) -> Hashable:
        return self.regexp.hash_key(), self.match.string, self.match.span()

    def group_number(self, rt: Runtime, reference: Value) -> int | None:
        """Of a name or an index; None for an index past the groups. A negative one never reaches group 0."""
        if isinstance(reference, (RString, Symbol)):
            return rescuable(rt, self.regexp.pattern.group_number, self.match, rt.name(reference))
        index, size = rt.integer(reference), self.regexp.pattern.group_count + 1
        return index % size if -size < index < size else None

    def group(self, rt: Runtime, number: int | None) -> RString | None:
        text = None if number is None else self.match[number]
        return None if text is None else like(rt, self.subject, text)

    def captures(self, rt: Runtime) -> RArray:
        return RArray(
            [None if text is None else like(rt, self.subject, text) for text in self.match.groups()]
        )


def new_regexp(rt: Runtime, source: str, options: int) -> RRegexp:
    regexp = RRegexp(source, options)
    rescuable(rt, regexp.pattern.check)
    return regexp


def remember(
    rt: Runtime, regexp: RRegexp, subject: RString, found: regexps.Match | None
) -> RMatchData | None:
    """Sets `$~`."""
    rt.last_match = data = None if found is None else RMatchData(regexp, subject, found)
    return data


def search(rt: Runtime, regexp: RRegexp, subject: RString, start: int = 0) -> RMatchData | None:
    return remember(rt, regexp, subject, regexp.pattern.search(subject.text, start))


def _subject(rt: Runtime, value: Value) -> RString:
    return RString(value.name) if type(value) is Symbol else rt.convert(value, RString, "to_str")


def _find(rt: Runtime, self: RRegexp, subject: RString, offset: Value) -> regexps.Match | None:
    start = rt.integer(offset)
    start += len(subject.text) * (start < 0)
    return self.pattern.search(subject.text, start) if 0 <= start <= len(subject.text) else None


@REGEXP.constructor("compile")
def new(rt: Runtime, cls: RModule, source: Value, options: Value = None, *, timeout: Value = None) -> RRegexp:
    if timeout is not None:
        raise rt.unsupported("the keyword :timeout of Regexp.new")
    if isinstance(source, RRegexp):
        regexp = RRegexp(source.pattern.source, source.options)
    else:
        regexp = new_regexp(rt, rt.text(source), _options(rt, options))
    regexp.cls = None if cls.builtin_name else cls
    return regexp


def _options(rt: Runtime, written: Value) -> int:
    if type(written) is int:
        return written & (_SYNTAX_OPTIONS | _FIXED_ENCODING | NO_ENCODING)
    if not isinstance(written, RString):
        return regexps.IGNORECASE if truthy(written) else 0
    if not set(written.text) <= OPTION_LETTERS.keys():
        raise rt.error("ArgumentError", f"unknown regexp option: {written.text}")
    return sum(OPTION_LETTERS[letter] for letter in set(written.text))


@REGEXP.singleton("escape", "quote")
def escape(rt: Runtime, cls: RModule, text: Value) -> RString:
    return RString(regexps.escape(_subject(rt, text).text))


@REGEXP.singleton("union")
def union(rt: Runtime, cls: RModule, *patterns: Value) -> RRegexp:
    choices = patterns[0] if len(patterns) == 1 and isinstance(patterns[0], RArray) else patterns
    if len(choices) == 1 and isinstance(choices[0], RRegexp):
        return choices[0]
    sources = [
        each.pattern.embedded() if isinstance(each, RRegexp) else escape(rt, cls, each).text
        for each in choices
    ]
    return new_regexp(rt, "|".join(sources) if sources else "(?!)", 0)


@REGEXP.singleton("last_match")
def last_match(rt: Runtime, cls: RModule, group: Value = UNSET) -> Value:
    return rt.last_match if group is UNSET or rt.last_match is None else group_at(rt, rt.last_match, group)


@REGEXP.singleton("try_convert")
def try_convert(rt: Runtime, cls: RModule, value: Value) -> RRegexp | None:
    return rt.try_convert(value, RRegexp, "to_regexp")


@REGEXP.method("match")
def match(rt: Runtime, self: RRegexp, text: Value, offset: Value = 0, *, block: Proc | None = None) -> Value:
    if text is None:
        rt.last_match = None
        return None
    subject = _subject(rt, text)
    data = remember(rt, self, subject, _find(rt, self, subject, offset))
    return block.call(data) if data and block else data


@REGEXP.method("match?")
def matches(rt: Runtime, self: RRegexp, text: Value, offset: Value = 0) -> bool:
    return text is not None and _find(rt, self, _subject(rt, text), offset) is not None


@REGEXP.method("=~")
def match_position(rt: Runtime, self: RRegexp, text: Value) -> int | None:
    data = match(rt, self, text)
    return None if data is None else data.match.start()


@REGEXP.method("===")
def case_equal(rt: Runtime, self: RRegexp, value: Value) -> bool:
    text = value if type(value) is Symbol else rt.try_convert(value, RString, "to_str")
    return match(rt, self, text) is not None


@REGEXP.method("==")
@MATCH_DATA.method("==")
def equal(rt: Runtime, self: RObject, other: Value) -> bool:
    return type(other) is type(self) and self.hash_key() == other.hash_key()


@REGEXP.method("source")
def source(rt: Runtime, self: RRegexp) -> RString:
    return RString(self.pattern.source)


@REGEXP.method("options")
def options(rt: Runtime, self: RRegexp) -> int:
    return self.options | _FIXED_ENCODING * (not self.pattern.source.isascii())


@REGEXP.method("casefold?")
def ignores_case(rt: Runtime, self: RRegexp) -> bool:
    return bool(self.options & regexps.IGNORECASE)


@REGEXP.method("fixed_encoding?")
def has_fixed_encoding(rt: Runtime, self: RRegexp) -> bool:
    return bool(options(rt, self) & _FIXED_ENCODING)


@REGEXP.method("encoding")
def encoding(rt: Runtime, self: RRegexp) -> Value:
    return rt.builtin("Encoding").find_constant("UTF_8" if has_fixed_encoding(rt, self) else "US_ASCII")


@REGEXP.method("to_s")
def to_s(rt: Runtime, self: RRegexp) -> RString:
    return RString(self.pattern.embedded())


@REGEXP.method("inspect")
def inspect(rt: Runtime, self: RRegexp) -> RString:
    return RString(self.pattern.inspect() + ("n" if self.options & NO_ENCODING else ""))


@REGEXP.method("names")
def names(rt: Runtime, self: RRegexp) -> RArray:
    return RArray(map(RString, self.pattern.names))


@REGEXP.method("named_captures")
def named_groups(rt: Runtime, self: RRegexp) -> RHash:
    return RHash({name: RArray(groups) for name, groups in self.pattern.names.items()})


@MATCH_DATA.method("[]")
def group_at(rt: Runtime, self: RMatchData, index: Value, count: Value = None) -> Value:
    if count is None and isinstance(index, (int, RString, Symbol)):
        return self.group(rt, self.group_number(rt, index))
    return rt.send(to_a(rt, self), "[]", index, *([] if count is None else [count]))


@MATCH_DATA.method("values_at")
def values_at(rt: Runtime, self: RMatchData, *indexes: Value) -> Value:
    found = RArray()
    for at in indexes:
        found += (
            rt.send(to_a(rt, self), "values_at", at) if isinstance(at, RRange) else [group_at(rt, self, at)]
        )
    return found


@MATCH_DATA.method("to_a")
def to_a(rt: Runtime, self: RMatchData) -> RArray:
    return RArray([self.group(rt, 0), *self.captures(rt)])


@MATCH_DATA.method("captures", "deconstruct")
def captures(rt: Runtime, self: RMatchData) -> RArray:
    return self.captures(rt)


@MATCH_DATA.method("named_captures")
def named_captures(rt: Runtime, self: RMatchData, *, symbolize_names: Value = False) -> RHash:
    keys = map(symbol if truthy(symbolize_names) else RString, self.regexp.pattern.names)
    return RHash.from_pairs((key, group_at(rt, self, key)) for key in keys)


@MATCH_DATA.method("deconstruct_keys")
def deconstruct_keys(rt: Runtime, self: RMatchData, keys: Value) -> Value:
    found = named_captures(rt, self, symbolize_names=True)
    return found if keys is None else rt.send(found, "slice", *rt.array(keys))


@MATCH_DATA.method("names")
def group_names(rt: Runtime, self: RMatchData) -> RArray:
    return names(rt, self.regexp)


@MATCH_DATA.method("size", "length")
def size(rt: Runtime, self: RMatchData) -> int:
    return self.regexp.pattern.group_count + 1


@MATCH_DATA.method("to_s")
def matched(rt: Runtime, self: RMatchData) -> RString | None:
    return self.group(rt, 0)


@MATCH_DATA.method("pre_match")
def pre_match(rt: Runtime, self: RMatchData) -> RString:
    return like(rt, self.subject, self.match.string[: self.match.start()])


@MATCH_DATA.method("post_match")
def post_match(rt: Runtime, self: RMatchData) -> RString:
    return like(rt, self.subject, self.match.string[self.match.end() :])


@MATCH_DATA.method("string")
def string(rt: Runtime, self: RMatchData) -> Value:
    return rt.send(like(rt, self.subject, self.match.string), "freeze")


@MATCH_DATA.method("regexp")
def regexp_of(rt: Runtime, self: RMatchData) -> RRegexp:
    return self.regexp


@MATCH_DATA.method("offset")
def offset(rt: Runtime, self: RMatchData, group: Value) -> RArray:
    number = self.group_number(rt, group)
    if number is None or (type(group) is int and group < 0):
        raise rt.error("IndexError", f"index {group} out of matches")
    return RArray([None if position < 0 else position for position in self.match.span(number)])


@MATCH_DATA.method("byteoffset")
def byte_offset(rt: Runtime, self: RMatchData, group: Value) -> RArray:
    text = self.match.string
    return RArray([at and len(RString(text[:at]).to_bytes()) for at in offset(rt, self, group)])


@MATCH_DATA.method("begin")
def begin(rt: Runtime, self: RMatchData, group: Value) -> Value:
    return offset(rt, self, group)[0]


@MATCH_DATA.method("end")
def end(rt: Runtime, self: RMatchData, group: Value) -> Value:
    return offset(rt, self, group)[1]


@MATCH_DATA.method("match")
def group_text(rt: Runtime, self: RMatchData, group: Value) -> Value:
    return None if begin(rt, self, group) is None else group_at(rt, self, group)


@MATCH_DATA.method("match_length")
def group_length(rt: Runtime, self: RMatchData, group: Value) -> Value:
    start, stop = offset(rt, self, group)
    return None if start is None else stop - start


@MATCH_DATA.method("inspect")
def inspect_match(rt: Runtime, self: RMatchData) -> RString:
    labels = {number: name for name, groups in self.regexp.pattern.names.items() for number in groups}
    groups = [f" {labels.get(at, at)}:{rt.inspect(text)}" for at, text in enumerate(self.captures(rt), 1)]
    return RString(f"#<MatchData {rt.inspect(self.group(rt, 0))}{''.join(groups)}>")
