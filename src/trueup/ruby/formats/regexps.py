"""Ruby's regular expressions, with every match bounded in time.

The `regex` library can stop a match that runs away, but it takes 25 ms to import and is ten times slower on
short texts. So the standard `re` runs wherever the translation proves that the match must end quickly.
"""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from trueup.model.diagnostics import LimitError
from trueup.ruby.formats.errors import ValueFault, check_text_length
from trueup.ruby.formats.regexp_options import EXTENDED, IGNORECASE, MULTILINE, OPTION_LETTERS

if TYPE_CHECKING:
    from trueup.ruby.formats.regexp_translation import Translation

__all__ = ["EXTENDED", "IGNORECASE", "MULTILINE", "Match", "Pattern", "escape", "pattern", "substitute"]

Match = re.Match[str]

MAX_MATCH_SECONDS = 2.0
_SUSPICIOUS_SECONDS = 0.02
_MAX_UNTIMED_STEPS = 2e8

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "[]{}()|-*.\\?+^$# "}
    | {"\n": r"\n", "\r": r"\r", "\t": r"\t", "\f": r"\f", "\v": r"\v"}
)


@lru_cache(maxsize=4096)
def pattern(source: str, flags: int = 0) -> Pattern:
    return Pattern(source, flags)


def escape(text: str) -> str:
    return text.translate(_ESCAPES)


class Pattern:
    """A pattern in Onigmo's syntax, translated when first used. Its matches know groups by number only."""

    def __init__(self, source: str, flags: int) -> None:
        self.source = source
        self.flags = flags

    @property
    def names(self) -> dict[str, list[int]]:
        return self._translation.names

    @property
    def group_count(self) -> int:
        return self._translation.group_count

    def check(self) -> None:
        """Raise ValueFault if the source is not a valid pattern."""
        # Only the library knows which Unicode properties exist.
        if "\\p{" in self._translation.whole.text and "p{" in self.source.lower():
            _ = self._timed

    @cached_property
    def _translation(self) -> Translation:
        from trueup.ruby.formats.regexp_translation import translate  # many manifests match nothing

        return translate(self.source, self.flags)

    @cached_property
    def _untimed_length(self) -> float:
        """`re` may run on texts shorter than this."""
        whole = self._translation.whole
        budget = _MAX_UNTIMED_STEPS / (whole.ways * (whole.size + 1))
        length: float = budget ** (1 / (whole.degree + 1)) - 1
        return length if length > 0 and self._untimed else 0

    @cached_property
    def _untimed(self) -> Any:
        try:
            return re.compile(self._translation.whole.text)
        except re.error:
            return None

    @cached_property
    def _timed(self) -> Any:
        import regex

        try:
            return regex.compile(self._translation.whole.text, regex.VERSION0)
        except regex.error as error:
            raise ValueFault(f"{error}: /{self.source}/", "RegexpError") from None

    def _run_timed(self, text: str, start: int, seconds: float, anchored: bool = False) -> Match | None:
        find: Callable[..., Match | None] = self._timed.match if anchored else self._timed.search
        try:
            if seconds > 0:
                return find(text, start, timeout=min(seconds, _SUSPICIOUS_SECONDS))
        except (TimeoutError, MemoryError):
            from trueup.ruby.formats.regexp_reach import cannot_match

            starts = range(start, start + 1 if anchored else len(text) + 1)
            if cannot_match(self._translation.whole.shape, text, starts):
                return None
            with suppress(TimeoutError, MemoryError):
                return find(text, start, timeout=seconds)
        raise LimitError(
            f"matching {self.inspect()} took longer than the limit of {MAX_MATCH_SECONDS:g} seconds",
            hint="a repeat inside a repeat, such as (a+)+, can try every way of dividing the text",
        )

    def search(self, text: str, start: int = 0) -> Match | None:
        if len(text) < self._untimed_length:
            found: Match | None = self._untimed.search(text, start)
            return found
        return self._run_timed(text, start, MAX_MATCH_SECONDS)

    def match(self, text: str, start: int = 0) -> Match | None:
        """The match that begins exactly at `start`."""
        if len(text) < self._untimed_length:
            found: Match | None = self._untimed.match(text, start)
            return found
        return self._run_timed(text, start, MAX_MATCH_SECONDS, anchored=True)

    def scan(self, text: str) -> Iterator[Match]:
        """Successive matches. After an empty one Ruby moves on, where Python would try the place again."""
        search = self._untimed.search if len(text) < self._untimed_length else self._shared_limit(text)
        start = 0
        while start <= len(text) and (found := search(text, start)):
            yield found
            start = found.end() + (found.end() == found.start())

    def _shared_limit(self, whole_text: str) -> Callable[[str, int], Match | None]:
        """A search whose calls share one time limit, with an allowance for the length of the text."""
        remaining = MAX_MATCH_SECONDS + len(whole_text) * 2e-5

        def search(text: str, start: int) -> Match | None:
            nonlocal remaining
            began = time.process_time()
            found = self._run_timed(text, start, min(remaining, MAX_MATCH_SECONDS))
            remaining -= time.process_time() - began
            return found

        return search

    def split(self, text: str, limit: int = 0) -> list[str]:
        fields: list[str] = []
        start, cuts = 0, 0
        for found in self.scan(text) if text and limit != 1 else ():
            if found.end() == start:
                continue
            fields.append(text[start : found.start()])
            fields += [group for group in found.groups() if group is not None]
            start, cuts = found.end(), cuts + 1
            if cuts + 1 == limit:
                break
        if text:
            fields.append(text[start:])
        while limit == 0 and fields and not fields[-1]:
            fields.pop()
        return fields

    def replace(self, text: str, replacement: str | Callable[[Match], str], once: bool = False) -> str:
        """String#gsub, or String#sub if `once`."""
        replacer = self.expander(replacement) if isinstance(replacement, str) else replacement
        return substitute(text, self.scan(text), replacer, once)

    def group_number(self, found: Match, name: str) -> int:
        """The group that a name stands for: of several, the last that took part in the match."""
        if name not in self.names:
            raise ValueFault(f"undefined group name reference: {name}", "IndexError")
        groups = self.names[name]
        return next((group for group in reversed(groups) if found.start(group) >= 0), groups[-1])

    def expander(self, template: str) -> Callable[[Match], str]:
        """A function that fills in a replacement's references, such as \\1."""
        if "\\" not in template:
            return lambda _found: template
        parts = re.split(r"\\(k<[^>]*>|[0-9&`'+\\])", template)
        return lambda found: "".join(
            [self._referenced(found, part) if index % 2 else part for index, part in enumerate(parts)]
        )

    def _referenced(self, found: Match, reference: str) -> str:
        if reference in "0&":
            return found[0]
        if reference.isdigit():
            captures = int(reference) <= self.group_count and not self.names
            return (captures and found[int(reference)]) or ""
        if reference == "`":
            return found.string[: found.start()]
        if reference == "'":
            return found.string[found.end() :]
        if reference == "+":
            return next((group for group in reversed(found.groups()) if group is not None), "")
        return "\\" if reference == "\\" else found[self.group_number(found, reference[2:-1])] or ""

    def inspect(self) -> str:
        return f"/{_between_slashes(self.source)}/{_letters(self.flags)}"

    def embedded(self) -> str:
        """Regexp#to_s: the form that keeps its options when it is put inside another pattern."""
        source, flags = _without_outer_options(self.source, self.flags)
        disabled = _letters(~flags)
        return f"(?{_letters(flags)}{'-' if disabled else ''}{disabled}:{_between_slashes(source)})"


def substitute(text: str, matches: Iterator[Match], replacer: Callable[[Match], str], once: bool) -> str:
    pieces, start, added = [], 0, 0
    for found in matches:
        replacement = replacer(found)
        added = check_text_length(added + len(replacement))
        pieces += [text[start : found.start()], replacement]
        start = found.end()
        if once:
            break
    return "".join(pieces) + text[start:]


def _without_outer_options(source: str, flags: int) -> tuple[str, int]:
    """The options that `(?i)...` or `(?i:...)` sets for the whole source are moved into the flags."""
    rest, changed = source, flags
    while opening := re.match(r"\(\?([mix]*)(?:-([mix]*))?([:)])", rest):
        changed |= sum(OPTION_LETTERS[letter] for letter in set(opening[1]))
        changed &= ~sum(OPTION_LETTERS[letter] for letter in set(opening[2] or ""))
        rest = rest[opening.end() :]
        if opening[3] == ":":
            encloses = rest.endswith(")") and _is_valid(rest[:-1], changed)
            return (rest[:-1], changed) if encloses else (source, flags)
    return (source, flags) if rest.startswith("(?") else (rest, changed)


def _is_valid(source: str, flags: int) -> bool:
    try:
        pattern(source, flags).check()
    except ValueFault:
        return False
    return True


def _letters(flags: int) -> str:
    return "".join(letter for letter, flag in OPTION_LETTERS.items() if flags & flag)


def _between_slashes(source: str) -> str:
    if "/" not in source and source.isprintable():
        return source
    return re.sub(r"(?s)\\.|[/\x00-\x08\x0e-\x1f\x7f]", _shown, source)


def _shown(found: Match) -> str:
    if found[0] == "/":
        return r"\/"
    return found[0] if len(found[0]) == 2 else f"\\x{ord(found[0]):02X}"
