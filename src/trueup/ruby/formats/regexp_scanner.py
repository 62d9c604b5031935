"""The character-level parts of Onigmo's syntax: escapes and bracketed sets."""

from __future__ import annotations

from typing import NamedTuple

from trueup.model.diagnostics import LimitError
from trueup.ruby.formats.errors import ValueFault

MAX_NESTING = 100
ANY_CHARACTER = "(?s:.)"

_HEX_DIGITS = "0123456789abcdefABCDEF"
_CONTROLS = {"a": "\a", "b": "\b", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
# Ruby's shorthands match ASCII only, while its POSIX names cover Unicode.
_SHORTHANDS = {"d": "0-9", "h": "0-9a-fA-F", "s": r" \t-\r", "w": "0-9A-Z_a-z"}
_NAMED_SETS = {
    "alnum": r"\p{Alphabetic}\p{Nd}",
    "alpha": r"\p{Alphabetic}",
    "ascii": r"\x00-\x7f",
    "blank": r"\t\p{Zs}",
    "cntrl": r"\x00-\x1f\x7f-\x9f",
    "digit": r"\d",
    "graph": r"\p{Graph}",
    "lower": r"\p{Lowercase}",
    "print": r"\p{Graph}\p{Zs}",
    "punct": r"\p{P}$+<=>\^`\|\~",
    "space": r"\t-\r \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000",
    "upper": r"\p{Uppercase}",
    "word": r"\p{Alphabetic}\p{M}\p{Nd}\p{Pc}",
    "xdigit": "0-9a-fA-F",
}


def literal(character: str) -> str:
    """The Python pattern for one character, good inside and outside of brackets."""
    return "\\" + character if character in "\\.^$*+?{}[]|()-&~:" else character


class CharacterSet(NamedTuple):
    """What fits between Python's brackets, and one-character patterns for what does not."""

    members: str = ""
    others: tuple[str, ...] = ()

    def __or__(self, other: CharacterSet) -> CharacterSet:
        return CharacterSet(self.members + other.members, self.others + other.others)

    def negated(self) -> CharacterSet:
        if not self.others:
            return CharacterSet("", (f"[^{self.members}]",))
        return CharacterSet("", (f"(?:(?!{self.pattern()}){ANY_CHARACTER})",))

    def pattern(self) -> str:
        choices = [f"[{self.members}]", *self.others] if self.members else self.others
        if len(choices) == 1:
            return choices[0]
        # A lookahead, so that overlapping choices give the matcher nothing to backtrack into.
        return f"(?:(?={'|'.join(choices)}){ANY_CHARACTER})"


class Scanner:
    """A position in a pattern's source."""

    def __init__(self, source: str, for_bytes: bool) -> None:
        self.source = source
        self._for_bytes = for_bytes
        self.position = 0
        self._depth = 0

    def fault(self, problem: str) -> ValueFault:
        return ValueFault(f"{problem}: /{self.source}/", "RegexpError")

    def enter(self) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise LimitError(f"a regular expression nests deeper than the limit of {MAX_NESTING} levels")

    def leave(self) -> None:
        self._depth -= 1

    def peek(self) -> str:
        return self.source[self.position : self.position + 1]

    def take(self, problem_at_end: str) -> str:
        if self.position >= len(self.source):
            raise self.fault(problem_at_end)
        self.position += 1
        return self.source[self.position - 1]

    def accept(self, text: str) -> bool:
        found = self.source.startswith(text, self.position)
        if found:
            self.position += len(text)
        return found

    def take_while(self, allowed: str, most: int) -> str:
        start = self.position
        ahead = self.source[start : start + most]
        self.position += len(ahead) - len(ahead.lstrip(allowed))
        return self.source[start : self.position]

    def take_until(self, closer: str) -> str:
        end = self.source.find(closer, self.position)
        if end < 0:
            raise self.fault(f"a closing {closer} is missing")
        text, self.position = self.source[self.position : end], end + len(closer)
        return text

    def escape(self) -> str | CharacterSet:
        """After a backslash: the characters, or the set, that the escape stands for."""
        letter = self.take("too short escape sequence")
        if letter in _CONTROLS:
            return _CONTROLS[letter]
        if letter in "dhswDHSW":
            shorthand = CharacterSet(_SHORTHANDS[letter.lower()])
            return shorthand.negated() if letter.isupper() else shorthand
        if letter in "pP" and self.accept("{"):
            return self._property(negated=(letter == "P") != self.accept("^"))
        if letter in "x01234567":
            self.position -= 1
            return self._encoded_characters()
        if letter == "u":
            return self._code_points()
        if letter == "c" or (letter == "C" and self.accept("-")):
            return chr(ord(self.take("too short control escape")) & 0x1F)
        return letter

    def _property(self, negated: bool) -> CharacterSet:
        name = self.take_until("}")
        if not name.replace("_", "").replace(" ", "").replace("-", "").isalnum():
            raise self.fault(f"invalid character property name {{{name}}}")
        members = _NAMED_SETS.get(name.lower()) if name.lower() != "punct" else None
        found = CharacterSet(members or rf"\p{{{name}}}")
        return found.negated() if negated else found

    def _encoded_characters(self) -> str:
        """Byte escapes in a row spell one UTF-8 character, except in a pattern for bytes."""
        data = bytearray([self._byte()])
        length = 1 if self._for_bytes else 1 + sum(data[0] >= lead for lead in (0xC2, 0xE0, 0xF0))
        while len(data) < length and self.source.startswith(("\\x", "\\2"), self.position):
            self.position += 1
            data.append(self._byte())
        return data.decode("utf-8", "surrogateescape")

    def _byte(self) -> int:
        if not self.accept("x"):
            return int(self.take_while("01234567", 3), 8) & 0xFF
        digits = self.take_while(_HEX_DIGITS, 2)
        if not digits:
            raise self.fault("invalid hex escape")
        return int(digits, 16)

    def _code_points(self) -> str:
        braced = self.accept("{")
        points = self.take_until("}").split() if braced else [self.take_while(_HEX_DIGITS, 4)]
        if not points or (not braced and len(points[0]) < 4):
            raise self.fault("invalid Unicode escape")
        try:
            return "".join(chr(int(point, 16)) for point in points)
        except (ValueError, OverflowError):
            raise self.fault("invalid Unicode escape") from None

    def bracketed_set(self) -> CharacterSet:
        """After an opening bracket: the whole set, with its nested sets and intersections."""
        self.enter()
        negated = self.accept("^")
        if self.peek() == "]" and "]" not in self.source[self.position + 1 :]:
            raise self.fault("empty char-class")
        operands = [self._union(CharacterSet(r"\]" if self.accept("]") else ""))]
        while self.accept("&&"):
            operands.append(self._union(CharacterSet()))
        self.position += 1
        self.leave()
        *conditions, found = [each for each in operands if each.members or each.others] or [
            CharacterSet("", ("(?!)",))
        ]
        if conditions:
            lookaheads = "".join(f"(?={each.pattern()})" for each in conditions)
            found = CharacterSet("", (f"(?:{lookaheads}{found.pattern()})",))
        return found.negated() if negated else found

    def _union(self, found: CharacterSet) -> CharacterSet:
        while not self.source.startswith(("]", "&&"), self.position):
            low = self._set_member()
            if self.peek() == "-" and not self.source.startswith(("-]", "-&&", "-["), self.position):
                self.position += 1
                found |= self._range(low, self._set_member())
            else:
                found |= CharacterSet("".join(map(literal, low))) if isinstance(low, str) else low
        return found

    def _range(self, low: str | CharacterSet, high: str | CharacterSet) -> CharacterSet:
        if not isinstance(low, str):
            raise self.fault("unmatched range specifier in char-class")
        if not isinstance(high, str):
            raise self.fault("char-class value at end of range")
        if low[-1] > high[0]:
            raise self.fault("empty range in char class")
        return CharacterSet("-".join("".join(map(literal, side)) for side in (low, high)))

    def _set_member(self) -> str | CharacterSet:
        character = self.take("premature end of char-class")
        if character == "\\":
            return self.escape()
        if character != "[":
            return character
        end = self.source.find(":]", self.position + 1, self.position + 20)
        name = self.source[self.position + 1 : end].removeprefix("^")
        if self.peek() != ":" or end < 0 or "]" in name:
            return self.bracketed_set()
        if name not in _NAMED_SETS:
            return character
        negated = self.source[self.position + 1] == "^"
        self.position = end + 2
        found = CharacterSet(_NAMED_SETS[name])
        return found.negated() if negated else found
