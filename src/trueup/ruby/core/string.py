"""String: making, comparing, joining and converting."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from trueup.ruby.core.arguments import amount, rescuable
from trueup.ruby.core.ordering import order_of
from trueup.ruby.formats import numbers
from trueup.ruby.formats.inspection import dump_string, inspect_string
from trueup.ruby.formats.text import is_valid, successor
from trueup.ruby.methods import Methods
from trueup.ruby.values import (
    BINARY,
    UNSET,
    US_ASCII,
    UTF_8,
    Proc,
    RArray,
    RString,
    Symbol,
    Value,
    rejoined,
    symbol,
    truthy,
)

if TYPE_CHECKING:
    from trueup.ruby.errors import RubyError
    from trueup.ruby.modules import RModule
    from trueup.ruby.runtime import Runtime

STRING = Methods()


def is_wide(encoding: str) -> bool:
    return encoding.startswith(("UTF-16", "UTF-32"))


def check_narrow(rt: Runtime, string: RString) -> None:
    """A string in a wide encoding is held as bytes, so its characters are not known."""
    if is_wide(string.encoding):
        raise rt.unsupported(f"working on the characters of a {string.encoding} string")


def like(rt: Runtime, original: RString, text: str) -> RString:
    """A new string made from another, in its encoding if that can hold the text."""
    string = RString(text)
    if original.encoding != UTF_8:
        string.encoding = _encoding_with(rt, original, text)
    return string


def rewrite(rt: Runtime, string: RString, text: str) -> None:
    """`like`, in place."""
    if string.encoding != UTF_8:
        string.encoding = _encoding_with(rt, string, text)
    string.text = text


def _encoding_with(rt: Runtime, original: RString, text: str) -> str:
    """A string in another encoding turns into UTF-8 when UTF-8 characters are put among its ASCII ones."""
    check_narrow(rt, original)
    if text.isascii() or text.encode("utf-8", "ignore").isascii():
        return original.encoding
    if not is_valid(text):
        raise _incompatible(rt, original.encoding, UTF_8)
    return UTF_8


def _incompatible(rt: Runtime, left: str, right: str) -> RubyError:
    return rt.error("Encoding::CompatibilityError", f"incompatible character encodings: {left} and {right}")


def all_like(rt: Runtime, original: RString, texts: list[str]) -> RArray:
    if original.encoding == UTF_8:
        return RArray(map(RString, texts))
    return RArray([like(rt, original, text) for text in texts])


def as_string(rt: Runtime, value: Value) -> RString:
    return value if type(value) is RString else rt.convert(value, RString, "to_str")


def shared_encoding(left: RString, right: RString) -> str | None:
    """The encoding that two strings have when joined, if they can be."""
    if left.encoding == right.encoding or not right.text:
        return left.encoding
    if is_wide(left.encoding) or is_wide(right.encoding):
        return None if left.text else right.encoding
    return left.encoding if right.text.isascii() else right.encoding if left.text.isascii() else None


def character(rt: Runtime, code: int, encoding: str) -> RString:
    if encoding == UTF_8 and 0 <= code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF:
        return RString(chr(code))
    if not 0 <= code <= 0xFF:
        raise rt.error("RangeError", f"{code} out of char range")
    return RString.from_bytes(bytes([code]), BINARY if encoding == US_ASCII and code > 0x7F else encoding)


@STRING.singleton("allocate")
def allocate(rt: Runtime, cls: RModule) -> RString:
    string = RString.from_bytes(b"")
    string.cls = None if cls.builtin_name else cls
    return string


@STRING.singleton("try_convert")
def try_convert(rt: Runtime, cls: RModule, value: Value) -> RString | None:
    return rt.try_convert(value, RString, "to_str")


@STRING.method("initialize", private=True)
def initialize(
    rt: Runtime, self: RString, source: Value = UNSET, *, encoding: Value = None, capacity: Value = None
) -> None:
    if source is not UNSET:
        replace(rt, self, source)
    if encoding is not None:
        rt.send(self, "force_encoding", encoding)


@STRING.method("replace")
def replace(rt: Runtime, self: RString, other: Value) -> RString:
    rt.check_frozen(self)
    source = as_string(rt, other)
    self.text, self.encoding = source.text, source.encoding
    return self


@STRING.method("clear")
def clear(rt: Runtime, self: RString) -> RString:
    rt.check_frozen(self)
    self.text = ""
    return self


@STRING.method("to_s", "to_str")
def to_s(rt: Runtime, self: RString) -> RString:
    return self if self.cls is None or rt.class_of(self).builtin_name else like(rt, self, self.text)


@STRING.method("to_sym", "intern")
def to_sym(rt: Runtime, self: RString) -> Symbol:
    return symbol(self.text)


@STRING.method("to_i")
def to_i(rt: Runtime, self: RString, base: Value = 10) -> int:
    radix = amount(rt, base, f"invalid radix {base}")
    return rescuable(rt, numbers.leading_integer, self.text, radix)


@STRING.method("to_f")
def to_f(rt: Runtime, self: RString) -> float:
    return numbers.leading_float(self.text)


@STRING.method("to_r")
def to_r(rt: Runtime, self: RString) -> Value:
    from trueup.ruby.core.rational import leading_rational

    return leading_rational(rt, self.text)


@STRING.method("hex")
def from_hexadecimal(rt: Runtime, self: RString) -> int:
    return numbers.leading_integer(self.text, 16)


@STRING.method("oct")
def from_octal(rt: Runtime, self: RString) -> int:
    return numbers.leading_integer(self.text, -8)


@STRING.method("inspect")
def inspect(rt: Runtime, self: RString) -> RString:
    if self.encoding != UTF_8:
        check_narrow(rt, self)
    return RString(inspect_string(self.text, binary=self.encoding != UTF_8))


@STRING.method("dump")
def dump(rt: Runtime, self: RString) -> RString:
    return like(rt, self, dump_string(self.text))


@STRING.method("length", "size")
def length(rt: Runtime, self: RString) -> int:
    if self.encoding != UTF_8:
        check_narrow(rt, self)
    return len(self.text)


@STRING.method("empty?")
def is_empty(rt: Runtime, self: RString) -> bool:
    return not self.text


@STRING.method("==", "===")
def equal(rt: Runtime, self: RString, other: Value) -> bool:
    if isinstance(other, RString):
        return self.text == other.text
    if other is None or type(other) in (bool, int, Symbol):
        return False
    return rt.responds_to(other, "to_str") and rt.equal(other, self)


@STRING.method("<=>")
def compare(rt: Runtime, self: RString, other: Value) -> int | None:
    string = rt.try_convert(other, RString, "to_str")
    return None if string is None else order_of(self.text, string.text)


@STRING.method("casecmp")
def casecmp(rt: Runtime, self: RString, other: Value) -> int | None:
    string = rt.try_convert(other, RString, "to_str")
    return None if string is None else order_of(self.to_bytes().lower(), string.to_bytes().lower())


@STRING.method("casecmp?")
def is_same_folded(rt: Runtime, self: RString, other: Value) -> bool | None:
    string = rt.try_convert(other, RString, "to_str")
    return None if string is None else self.text.casefold() == string.text.casefold()


@STRING.method("+")
def plus(rt: Runtime, self: RString, other: Value) -> RString:
    joined = RString(self.text)
    if self.encoding != UTF_8:
        joined.encoding = self.encoding
    return append(rt, joined, as_string(rt, other))


@STRING.method("<<")
def append(rt: Runtime, self: RString, other: Value) -> RString:
    if self.frozen:
        rt.check_frozen(self)
    tail = character(rt, other, self.encoding) if type(other) is int else as_string(rt, other)
    if tail.encoding != self.encoding:
        encoding = shared_encoding(self, tail)
        if encoding is None:
            raise _incompatible(rt, self.encoding, tail.encoding)
        self.encoding = encoding
    added = tail.text
    rt.reserve(len(self.text) + len(added))
    # With the attribute's reference dropped, CPython extends the text in place instead of copying it.
    text, self.text = self.text, ""
    text += added
    if "\udc80" <= added[:1] <= "\udcbf" and self.encoding == UTF_8:  # it may complete a character
        start = max(len(text) - len(added) - 3, 0)
        text = text[:start] + rejoined(text[start:])
    self.text = text
    return self


@STRING.method("concat")
def concat(rt: Runtime, self: RString, *others: Value) -> RString:
    rt.check_frozen(self)
    for other in [self.duplicate() if other is self else other for other in others]:
        append(rt, self, other)
    return self


@STRING.method("prepend")
def prepend(rt: Runtime, self: RString, *others: Value) -> RString:
    return replace(rt, self, concat(rt, like(rt, self, ""), *[as_string(rt, each) for each in others], self))


@STRING.method("*")
def repeat(rt: Runtime, self: RString, times: Value) -> RString:
    count = amount(rt, times, "negative argument")
    rt.reserve(len(self.text) * count)
    return like(rt, self, self.text * count)


@STRING.method("%")
def formatted(rt: Runtime, self: RString, values: Value) -> RString:
    from trueup.ruby.core.kernel import sprintf

    array = rt.try_convert(values, RArray, "to_ary")
    return sprintf(rt, None, self, *([values] if array is None else array))


@STRING.method("+@")
def thawed(rt: Runtime, self: RString) -> Value:
    return rt.send(self, "dup") if self.frozen else self


@STRING.method("-@", "dedup")
def frozen(rt: Runtime, self: RString) -> Value:
    return self if self.frozen else rt.send(self.duplicate(), "freeze")


def texts_up_to(first: str, last: str, exclusive: bool) -> Iterator[str]:
    """The members of a range of strings."""
    if len(first) == len(last) == 1 and (first + last).isascii():
        yield from map(chr, range(ord(first), ord(last) + (not exclusive)))
    elif _is_number(first) and _is_number(last):
        yield from (
            str(number).zfill(len(first)) for number in range(int(first), int(last) + (not exclusive))
        )
    elif first <= last:
        text, past_last = first, successor(last)
        while text not in (last, past_last):
            yield text
            text = successor(text)
            if not 0 < len(text) <= len(last):
                return
        if text == last and not exclusive:
            yield text


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 100


@STRING.iterator("upto")
def upto(rt: Runtime, self: RString, last: Value, exclusive: Value = False, *, block: Proc) -> RString:
    for text in texts_up_to(self.text, rt.text(last), truthy(exclusive)):
        rt.tick()
        block.call(like(rt, self, text))
    return self
