"""String: changing case, trimming, padding and translating characters."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from trueup.ruby.core.string import like, replace
from trueup.ruby.formats import text as texts
from trueup.ruby.methods import F, Method, Methods
from trueup.ruby.values import UNSET, Proc, RString, Value

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime

TRANSFORMS = Methods()

_SPACE = RString(" ")


def _also_in_place(*names: str, nil_if_same: bool = True) -> Callable[[F], F]:
    """Declares a method that gives a new string, and its form with `!`."""

    def declare(function: F) -> F:
        plain = Method.native(names[0], function)

        def in_place(rt: Runtime, self: RString, *args: Value, block: Proc | None = None) -> RString | None:
            rt.check_frozen(self)
            before = self.text
            replace(rt, self, plain.invoke(rt, self, args, block))
            return None if nil_if_same and before == self.text else self

        TRANSFORMS.method(*[f"{name}!" for name in names])(in_place)
        return TRANSFORMS.method(*names)(function)

    return declare


def _declare_case(name: str, change: Callable[[str], str], change_ascii: Callable[[bytes], bytes]) -> None:
    @_also_in_place(name)
    def recased(rt: Runtime, self: RString, option: Value = UNSET) -> RString:
        if option is UNSET:
            return like(rt, self, change(self.text))
        if rt.name(option) == "ascii":
            return RString.from_bytes(change_ascii(self.to_bytes()), self.encoding)
        if rt.name(option) == "fold" and name == "downcase":
            return like(rt, self, self.text.casefold())
        raise rt.unsupported(f"the case mapping {rt.inspect(option)}")


_declare_case("upcase", str.upper, bytes.upper)
_declare_case("downcase", texts.downcase, bytes.lower)
_declare_case("capitalize", texts.capitalize, bytes.capitalize)
_declare_case("swapcase", texts.swapcase, bytes.swapcase)


@_also_in_place("strip")
def strip(rt: Runtime, self: RString) -> RString:
    return like(rt, self, texts.strip(self.text))


@_also_in_place("lstrip")
def lstrip(rt: Runtime, self: RString) -> RString:
    return like(rt, self, texts.lstrip(self.text))


@_also_in_place("rstrip")
def rstrip(rt: Runtime, self: RString) -> RString:
    return like(rt, self, texts.rstrip(self.text))


@_also_in_place("chomp")
def chomp(rt: Runtime, self: RString, suffix: Value = UNSET) -> RString:
    if suffix is None:
        return like(rt, self, self.text)
    return like(rt, self, texts.chomp(self.text, None if suffix is UNSET else rt.text(suffix)))


@_also_in_place("chop")
def chop(rt: Runtime, self: RString) -> RString:
    return like(rt, self, texts.chop(self.text))


@_also_in_place("delete_prefix")
def delete_prefix(rt: Runtime, self: RString, prefix: Value) -> RString:
    return like(rt, self, self.text.removeprefix(rt.text(prefix)))


@_also_in_place("delete_suffix")
def delete_suffix(rt: Runtime, self: RString, suffix: Value) -> RString:
    return like(rt, self, self.text.removesuffix(rt.text(suffix)))


@_also_in_place("reverse", nil_if_same=False)
def reverse(rt: Runtime, self: RString) -> RString:
    return like(rt, self, self.text[::-1])


@_also_in_place("succ", "next", nil_if_same=False)
def succ(rt: Runtime, self: RString) -> RString:
    return like(rt, self, texts.successor(self.text))


def _padded(rt: Runtime, self: RString, width: Value, pad: Value, share_on_left: float) -> RString:
    missing, filler = max(rt.integer(width) - len(self.text), 0), rt.text(pad)
    if not filler:
        raise rt.error("ArgumentError", "zero width padding")
    rt.reserve(missing)
    left, run = int(missing * share_on_left), filler * (missing // len(filler) + 1)
    return like(rt, self, run[:left] + self.text + run[: missing - left])


@TRANSFORMS.method("ljust")
def ljust(rt: Runtime, self: RString, width: Value, pad: Value = _SPACE) -> RString:
    return _padded(rt, self, width, pad, 0)


@TRANSFORMS.method("rjust")
def rjust(rt: Runtime, self: RString, width: Value, pad: Value = _SPACE) -> RString:
    return _padded(rt, self, width, pad, 1)


@TRANSFORMS.method("center")
def center(rt: Runtime, self: RString, width: Value, pad: Value = _SPACE) -> RString:
    return _padded(rt, self, width, pad, 0.5)


class _Selector(NamedTuple):
    """A list of characters as `tr` and `delete` take it, such as "^a-z"."""

    characters: str
    negated: bool

    def selects(self, character: str) -> bool:
        return (character in self.characters) != self.negated


def _selector(rt: Runtime, written: Value) -> _Selector:
    text = rt.text(written)
    negated = len(text) > 1 and text[0] == "^"
    return _Selector(_expand(rt, text[negated:]), negated)


def _expand(rt: Runtime, text: str) -> str:
    if "-" not in text[1:-1] and "\\" not in text:
        return text
    runs, size = [], 0
    for first, last in re.findall(r"(?s)\\?(.)(?:-(.))?", text):
        if last and last < first:
            raise rt.error("ArgumentError", f'invalid range "{first}-{last}" in string transliteration')
        runs.append("".join(map(chr, range(ord(first), ord(last or first) + 1))))
        size += len(runs[-1])
        rt.reserve(size)
    return "".join(runs)


def _selected(rt: Runtime, self: RString, written: Sequence[Value]) -> set[str]:
    """The string's characters that every one of the lists selects."""
    found = set(self.text)
    for each in written:
        found = set(filter(_selector(rt, each).selects, found))
    return found


def _translation(rt: Runtime, self: RString, source: Value, target: Value) -> dict[str, str]:
    selector, replacements = _selector(rt, source), _expand(rt, rt.text(target))
    selected = filter(selector.selects, set(self.text))
    if selector.negated:
        return dict.fromkeys(selected, replacements[-1:])
    positions = {character: selector.characters.rindex(character) for character in selected}
    return {character: replacements[at : at + 1] or replacements[-1:] for character, at in positions.items()}


@_also_in_place("tr")
def tr(rt: Runtime, self: RString, source: Value, target: Value) -> RString:
    return like(rt, self, self.text.translate(str.maketrans(_translation(rt, self, source, target))))


@_also_in_place("tr_s")
def tr_s(rt: Runtime, self: RString, source: Value, target: Value) -> RString:
    table, pieces, previous = _translation(rt, self, source, target), [], None
    for character in self.text:
        replacement = table.get(character)
        if replacement is None or replacement != previous:
            pieces.append(character if replacement is None else replacement)
        previous = replacement
    return like(rt, self, "".join(pieces))


@_also_in_place("delete")
def delete(rt: Runtime, self: RString, selector: Value, *more: Value) -> RString:
    return like(
        rt, self, self.text.translate(dict.fromkeys(map(ord, _selected(rt, self, [selector, *more]))))
    )


@_also_in_place("squeeze")
def squeeze(rt: Runtime, self: RString, *selectors: Value) -> RString:
    selected = _selected(rt, self, selectors)
    return like(
        rt, self, re.sub(r"(?s)(.)\1+", lambda run: run[1] if run[1] in selected else run[0], self.text)
    )


@TRANSFORMS.method("count")
def count(rt: Runtime, self: RString, selector: Value, *more: Value) -> int:
    return sum(map(_selected(rt, self, [selector, *more]).__contains__, self.text))


@_also_in_place("scrub", nil_if_same=False)
def scrub(rt: Runtime, self: RString, replacement: Value = None, *, block: Value = None) -> RString:
    from trueup.ruby.core.transcoding import scrubbed

    return scrubbed(rt, self, replacement, block)


@_also_in_place("unicode_normalize", nil_if_same=False)
def unicode_normalize(rt: Runtime, self: RString, form: Value = UNSET) -> RString:
    import unicodedata

    name: Value = "NFC" if form is UNSET else rt.name(form).upper()
    if name not in ("NFC", "NFD", "NFKC", "NFKD"):
        raise rt.error("ArgumentError", f"Invalid normalization form {rt.to_s(form)}.")
    return like(rt, self, unicodedata.normalize(name, self.text))


@TRANSFORMS.method("unicode_normalized?")
def is_normalized(rt: Runtime, self: RString, form: Value = UNSET) -> bool:
    return unicode_normalize(rt, self, form).text == self.text
