"""The little language of the `augeas` type's `changes` and `onlyif`."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from trueup.model.diagnostics import TrueupError

# The kinds of each command's arguments: p for a path, s for a string.
_SIGNATURES = {
    "clear": "p",
    "clearm": "ps",
    "defnode": "sps",
    "defvar": "sp",
    "insert": "ssp",
    "move": "pp",
    "remove": "p",
    "rename": "ps",
    "set": "ps",
    "setm": "pss",
    "touch": "p",
}
_ABBREVIATIONS = {"ins": "insert", "mv": "move", "rm": "remove"}
_QUOTED = r"""'(?:[^\\']|\\.)*'|"(?:[^\\"]|\\.)*\""""
_NUMBER = r"[+-]?\d+(\.\d+)?"
_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
    "=~": lambda text, pattern: re.search(pattern, text, re.MULTILINE),
}


class Command(NamedTuple):
    name: str
    arguments: list[str]


class Condition(NamedTuple):
    """`get` tests the value at a path, `match` the list of paths that it matches, `values` their values."""

    subject: str
    path: str
    holds: Callable[[Any], Any]


class _Scanner:
    def __init__(self, line: str) -> None:
        self._line = self._rest = line.strip()

    def error(self, problem: str) -> TrueupError:
        return TrueupError(f"{problem}, in the Augeas command: {self._line}")

    def take(self, pattern: str, what: str) -> str:
        match = re.match(pattern, self._rest, re.DOTALL)
        if not match:
            raise self.error(f"expected {what}")
        return self._advance(match.end())

    def _advance(self, count: int) -> str:
        taken, self._rest = self._rest[:count], self._rest[count:].lstrip()
        return taken

    def string(self) -> str:
        word = self.take(rf"{_QUOTED}|[^\s'\"]\S*", "a string")
        return word[1:-1].replace(f"\\{word[0]}", word[0]) if word[0] in "'\"" else word

    def path(self, context: str) -> str:
        """A path ends at white space that is outside all brackets and quotes."""
        depth, end = 0, 0
        for token in re.finditer(rf"{_QUOTED}|\\.|.", self._rest, re.DOTALL):
            if token[0].isspace() and not depth:
                break
            depth += {"[": 1, "]": -1}.get(token[0], 0)
            end = token.end()
        if depth or not end:
            raise self.error("the brackets do not match" if depth else "expected a path")
        path = self._advance(end)
        path = (path[1:-1] if path[0] in "'\"" else path).removesuffix("/")
        return path if path.startswith(("/", "$")) or not context else f"{context.rstrip('/')}/{path}"

    def strings(self) -> list[str]:
        text = self.take(rf"\[\s*(?:(?:{_QUOTED})\s*,?\s*)*\]$", "a list of quoted strings")
        return [_unquote(item) for item in re.findall(_QUOTED, text)]

    def comparison(self) -> str:
        return self.take("|".join(_COMPARISONS), "a comparison such as ==")


def parse_changes(lines: list[str], context: str) -> list[Command]:
    return [_command(_Scanner(line), context) for line in lines if line.strip()]


def _command(scanner: _Scanner, context: str) -> Command:
    word = scanner.take(r"\w+", "a command")
    name = _ABBREVIATIONS.get(word, word)
    if name not in _SIGNATURES:
        raise scanner.error(f"there is no command '{word}'")
    arguments = [scanner.path(context) if kind == "p" else scanner.string() for kind in _SIGNATURES[name]]
    if name == "insert" and arguments[1] not in ("before", "after"):
        raise scanner.error("expected 'before' or 'after'")
    return Command(name, arguments)


def parse_condition(line: str, context: str) -> Condition:
    scanner = _Scanner(line)
    subject = scanner.take(r"(get|match|values)\b", "get, match or values")
    path = scanner.path(context)
    return Condition(subject, path, _value_test(scanner) if subject == "get" else _list_test(scanner))


def _value_test(scanner: _Scanner) -> Callable[[str], Any]:
    sign, expected = scanner.comparison(), scanner.string()
    if sign == "=~":
        try:
            re.compile(expected)
        except re.error as error:
            raise scanner.error(f"bad regular expression ({error})") from error

    def holds(value: str) -> Any:
        if sign[0] in "<>" and re.fullmatch(_NUMBER, value) and re.fullmatch(_NUMBER, expected):
            return _COMPARISONS[sign](float(value), float(expected))
        return _COMPARISONS[sign](value, expected)

    return holds


def _list_test(scanner: _Scanner) -> Callable[[list[str]], Any]:
    verb = scanner.take("size|include|not_include|==|!=", "size, include, not_include, == or !=")
    if verb == "size":
        sign, size = scanner.take("[=!<>]=|[<>]", "a comparison"), int(scanner.take(r"\d+", "a number"))
        return lambda items: _COMPARISONS[sign](len(items), size)
    if verb.endswith("include"):
        item = scanner.string()
        return lambda items: (item in items) == (verb == "include")
    expected = scanner.strings()
    return lambda items: _COMPARISONS[verb](items, expected)


def _unquote(literal: str) -> str:
    """A string as Ruby writes it."""
    if literal[0] == "'":
        return re.sub(r"\\(['\\])", r"\1", literal[1:-1])
    return re.sub(
        r"\\(?:([0-7]{1,3})|x([0-9a-fA-F]{1,2})|u\{?([0-9a-fA-F]{4})\}?|(.))", _escaped, literal[1:-1]
    )


def _escaped(match: re.Match[str]) -> str:
    octal, byte, code_point, letter = match.groups()
    if letter:
        return dict(zip("abtnvfres", "\a\b\t\n\v\f\r\x1b ")).get(letter, letter)
    return chr(int(octal, 8) if octal else int(byte or code_point, 16))
