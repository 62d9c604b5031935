"""Translate Onigmo's syntax to Python's, and bound how much the result can backtrack."""

from __future__ import annotations

from math import inf
from typing import Any, NamedTuple

from trueup.model.diagnostics import LimitError, UnsupportedError
from trueup.ruby.formats.regexp_options import EXTENDED, IGNORECASE, MULTILINE, NO_ENCODING, OPTION_LETTERS
from trueup.ruby.formats.regexp_scanner import ANY_CHARACTER, Scanner, literal

MAX_REPEAT = 100_000
MAX_UNROLLED_SIZE = 200_000

_DIGITS = "0123456789"
# Unlike Python's, Ruby's ^ does not match after a final newline.
_LINE_START = r"(?m:^)(?!(?<=\n)\Z)"
_ANCHORS = {
    "A": r"\A",
    "B": r"(?!\b)",
    "G": r"\G",
    "K": r"\K",
    "Z": r"(?=\n?\Z)",
    "b": r"\b",
    "z": r"\Z",
}
_CLUSTERS = {"R": r"(?:\r\n|(?!\r\n)[\n-\r\x85\u2028\u2029])", "X": r"\X"}
_SIMPLE_REPEATS = {"?": (0, 1), "*": (0, None), "+": (1, None)}


# A pattern's outline, for `regexp_reach`. It may allow more than the pattern does, but never less.
Shape = tuple[Any, ...]
_NOTHING: Shape = ("sequence", ())
_ANYTHING: Shape = ("anything",)


class Piece(NamedTuple):
    """Part of a Python pattern. At one place in a text of length n it matches in at most
    `ways * (n + 1) ** degree` ways; the degree is infinite where no such bound is known."""

    text: str
    shape: Shape
    ways: float = 1
    degree: float = 0
    size: int = 1  # with counted repeats written out, as the `regex` library does
    repeatable: bool = True

    def inside(self, opener: str, shape: Shape | None = None) -> Piece:
        return Piece(f"{opener}{self.text})", shape or self.shape, self.ways, self.degree, self.size)

    def in_case(self, flags: int) -> Piece:
        return self.inside(
            "(?i:" if flags & IGNORECASE else "(?-i:", ("case", flags & IGNORECASE, self.shape)
        )


def _leaf(text: str, repeatable: bool = True) -> Piece:
    return Piece(text, _NOTHING if text in (r"\G", r"\K") else ("leaf", text), repeatable=repeatable)


class Translation(NamedTuple):
    whole: Piece
    group_count: int
    names: dict[str, list[int]]


def translate(source: str, flags: int) -> Translation:
    found = _Translator(source, flags, {}).translate()
    if found.names:
        # Once any group has a name, plain parentheses do not capture, which renumbers the groups.
        for _ in range(2):
            found = _Translator(source, flags, found.names).translate()
    return found


class _Translator(Scanner):
    def __init__(self, source: str, flags: int, known_names: dict[str, list[int]]) -> None:
        super().__init__(source, for_bytes=bool(flags & NO_ENCODING))
        self._flags = flags
        self._known_names = known_names
        self._names: dict[str, list[int]] = {}
        self._group_count = 0
        self._highest_reference = 0
        self._undefined_name = ""

    def translate(self) -> Translation:
        whole = self._alternatives(self._flags)
        if self.peek():
            raise self.fault("unmatched close parenthesis")
        if self._undefined_name and self._undefined_name not in self._names:
            raise self.fault(f"undefined name <{self._undefined_name}> reference")
        if self._highest_reference > self._group_count:
            raise self.fault("invalid backref number/name")
        if whole.size > MAX_UNROLLED_SIZE:
            raise LimitError(f"a regular expression expands past the limit of {MAX_UNROLLED_SIZE:,} parts")
        return Translation(
            whole.in_case(self._flags) if self._flags & IGNORECASE else whole, self._group_count, self._names
        )

    def _alternatives(self, flags: int) -> Piece:
        self.enter()
        branches = [self._sequence(flags)]
        while self.accept("|"):
            branches.append(self._sequence(flags))
        self.leave()
        if len(branches) == 1:
            return branches[0]
        texts, shapes, ways, degrees, sizes, _ = zip(*branches, strict=True)
        return Piece("|".join(texts), ("choice", shapes), sum(ways), max(degrees), sum(sizes))

    def _sequence(self, flags: int) -> Piece:
        texts, shapes, ways, degree, size = [], [], 1.0, 0.0, 0
        self._skip_comments(flags)
        while self.peek() not in ("", "|", ")"):
            piece = self._repeats(self._atom(flags), flags)
            texts.append(piece.text)
            shapes.append(piece.shape)
            ways, degree, size = ways * piece.ways, degree + piece.degree, size + piece.size
        return Piece("".join(texts), ("sequence", shapes), ways, degree, size)

    def _skip_comments(self, flags: int) -> None:
        while True:
            if self.accept("(?#"):
                while (character := self.take("end pattern in group")) != ")":
                    self.position += character == "\\"
            elif flags & EXTENDED and self.accept("#"):
                self.position = self.source.find("\n", self.position) + 1 or len(self.source)
            elif not (flags & EXTENDED and self.take_while(" \t\n\r\f", 80)):
                return

    def _atom(self, flags: int) -> Piece:
        if self.peek() in "?*+{" and self._bounds():
            raise self.fault("target of repeat operator is not specified")
        character = self.take("premature end of pattern")
        if character == "\\":
            return self._escaped()
        if character == "(":
            return self._group(flags)
        if character == "[":
            return _leaf(self.bracketed_set().pattern())
        if character == ".":
            return _leaf(ANY_CHARACTER if flags & MULTILINE else ".")
        if character in "^$":
            return _leaf(_LINE_START if character == "^" else "(?m:$)", repeatable=False)
        return _leaf(literal(character))

    def _repeats(self, piece: Piece, flags: int) -> Piece:
        while True:
            self._skip_comments(flags)
            start = self.position
            bounds = self._bounds()
            if bounds is None:
                return piece
            written = self.source[start : self.position]
            # In Ruby, {n}? and {n,m}+ are a repeat of a repeat, not lazy and possessive forms.
            if (len(written) == 1 or "," in written) and self.accept("?"):
                piece = _repeated(piece, *bounds, "?")
            else:
                piece = _repeated(piece, *bounds, "+" if len(written) == 1 and self.accept("+") else "")

    def _bounds(self) -> tuple[int, int | None] | None:
        start, character = self.position, self.peek()
        if character in _SIMPLE_REPEATS:
            self.position += 1
            return _SIMPLE_REPEATS[character]
        if character != "{":
            return None
        self.position += 1
        least = self.take_while(_DIGITS, 12)
        most = self.take_while(_DIGITS, 12) if self.accept(",") else least
        if not (least or most) or not self.accept("}"):
            self.position = start
            return None
        low, high = sorted((int(least or 0), int(most or least)))
        if high > MAX_REPEAT:
            raise self.fault("too big number for repeat range")
        return low, high if most else None

    def _escaped(self) -> Piece:
        letter = self.peek()
        if letter in _ANCHORS or letter in _CLUSTERS:
            self.position += 1
            return _leaf(_ANCHORS.get(letter) or _CLUSTERS[letter], repeatable=False)
        if self.source.startswith(("k<", "k'", "g<", "g'"), self.position):
            self.position += 1
            groups = self._referenced_groups(self._group_name())
            return (
                _backreference(groups) if letter == "k" else Piece(f"(?{groups[0]})", _ANYTHING, degree=inf)
            )
        if letter and letter in "123456789":
            start, number = self.position, int(self.take_while(_DIGITS, 9))
            if number <= max(9, self._group_count):
                return _backreference(self._referenced_groups(str(number)))
            self.position = start
        found = self.escape()
        if isinstance(found, str):
            return _leaf("".join(map(literal, found)))
        return _leaf(found.pattern())

    def _group_name(self) -> str:
        name = self.take_until(">" if self.take("end pattern in group") == "<" else "'")
        if not name:
            raise self.fault("group name is empty")
        return name

    def _referenced_groups(self, name: str) -> list[int]:
        if not (name.isascii() and name.removeprefix("-").isdigit() and len(name) < 10):
            if name not in self._known_names:
                self._undefined_name = name
            return self._known_names.get(name, [0])
        number = int(name) if name[0] != "-" else self._group_count + 1 + int(name)
        if self._known_names and number:
            raise self.fault("numbered backref/call is not allowed. (use name)")
        self._highest_reference = max(self._highest_reference, number)
        return [number]

    def _group(self, flags: int) -> Piece:
        if not self.accept("?"):
            self._group_count += not self._known_names
            return self._group_body(flags).inside("(?:" if self._known_names else "(")
        for kind in (":", "=", "!", "<=", "<!"):
            if self.accept(kind):
                return self._group_body(flags).inside(f"(?{kind}", None if kind == ":" else _NOTHING)
        if self.accept(">"):
            return self._group_body(flags).inside("(?>")._replace(degree=inf)
        if self.peek() in ("<", "'"):
            return self._named_group(flags)
        if self.accept("("):
            (group, *_) = self._referenced_groups(self.take_until(")").strip("<>'"))
            return self._group_body(flags).inside(f"(?({group})", _ANYTHING)
        if self.accept("~"):
            raise UnsupportedError(f"the absence operator (?~...) is not supported: /{self.source}/")
        return self._option_group(flags)

    def _named_group(self, flags: int) -> Piece:
        name = self._group_name()
        if name[0] in "-0123456789":
            raise self.fault(f"invalid group name <{name}>")
        self._group_count += 1
        self._names.setdefault(name, []).append(self._group_count)
        return self._group_body(flags).inside("(")

    def _option_group(self, flags: int) -> Piece:
        written = self.take_while("imxadu-", 20)
        enabled, _, disabled = written.partition("-")
        if ("a" in enabled or "u" in enabled) and self.peek() in (":", ")"):
            raise UnsupportedError(f"the options (?a) and (?u) are not supported: /{self.source}/")
        for letter, flag in OPTION_LETTERS.items():
            flags = flags & ~flag if letter in disabled else flags | flag * (letter in enabled)
        if written and self.accept(":"):
            return self._group_body(flags).in_case(flags)
        if written and self.accept(")"):
            # It governs the rest of the enclosing group, later alternatives included.
            return self._alternatives(flags).in_case(flags)
        raise self.fault("undefined group option")

    def _group_body(self, flags: int) -> Piece:
        body = self._alternatives(flags)
        if not self.accept(")"):
            raise self.fault("end pattern with unmatched parenthesis")
        return body


def _backreference(groups: list[int]) -> Piece:
    choices = "|".join(rf"\g<{group}>" if group > 99 else rf"\{group}" for group in reversed(groups))
    return Piece(f"(?:{choices})", _ANYTHING, ways=len(groups), degree=1)


def _repeated(body: Piece, least: int, most: int | None, manner: str) -> Piece:
    text = body.text if body.repeatable else f"(?:{body.text})"
    text += f"{{{least},{'' if most is None else most}}}{manner}"
    if manner == "+":
        ways, degree = 1.0, inf  # early releases of Python 3.11 get possessive repeats wrong
    elif body.ways == 1 and body.degree == 0:
        ways, degree = (1, 1) if most is None else (most - least + 1, 0)
    elif most is None or most > 16 or body.ways > 1e9:
        ways, degree = 1, inf
    else:
        ways = sum(body.ways**count for count in range(least, most + 1))
        degree = body.degree * max(most, 1)
    return Piece(
        text, ("repeat", body.shape, least, most), ways, degree, body.size * max(least, 1), repeatable=False
    )
