"""Reads a type that is given as a string, as in the signature of a function or Hiera's `convert_to`."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache

from trueup.model.diagnostics import LimitError, TrueupError
from trueup.puppet.types.arithmetic import parse_number
from trueup.puppet.types.base import Type
from trueup.puppet.types.keys import make_hash
from trueup.puppet.types.names import core_type
from trueup.puppet.types.parameters import parameterize
from trueup.puppet.types.values import DEFAULT, Regexp, Value

Resolver = Callable[[str], Type | None]

MAX_NESTING = 100

_TOKEN = re.compile(
    r"""\#[^\n]* | '(?:\\.|[^'\\])*' | "(?:\\.|[^"\\])*" | /(?:\\.|[^/\\])*/ | -?[0-9][\w.]*(?:-[0-9]+)?
    | (?:::)?\w+(?:(?:::|-)\w+)* | => | \S""",
    re.VERBOSE | re.DOTALL,
)
_KEYWORDS = {"true": True, "false": False, "undef": None, "default": DEFAULT}
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "s": " ", '"': '"', "'": "'", "$": "$", "\\": "\\"}


def parse_type(text: str, resolve: Resolver | None = None) -> Type:
    """`resolve` gives the types that are not Puppet's own, such as aliases, by their name as written."""
    return _of_core_types(text) or TypeReader(text, resolve).whole_type()


@lru_cache(maxsize=2048)
def _of_core_types(text: str) -> Type | None:
    """Only such a type means the same in every environment, and so can be kept."""
    if any(token.lstrip(":")[:1].isupper() and core_type(token) is None for token in _TOKEN.findall(text)):
        return None
    return TypeReader(text).whole_type()


class TypeReader:
    """Reads types, and the literals that are their parameters, from the front of a text."""

    def __init__(self, text: str, resolve: Resolver | None = None) -> None:
        self._text = text
        self._resolve = resolve
        self._tokens = [token for token in reversed(_TOKEN.findall(text)) if token[0] != "#"]
        self._depth = 0

    @property
    def at_end(self) -> bool:
        return not self._tokens

    def whole_type(self) -> Type:
        result = self.type()
        if not self.at_end:
            raise self.error()
        return result

    def type(self) -> Type:
        result = self._value()
        if not isinstance(result, Type):
            raise self.error()
        return result

    def skip(self, token: str) -> bool:
        found = self._tokens[-1:] == [token]
        if found:
            self._tokens.pop()
        return found

    def error(self) -> TrueupError:
        return TrueupError(f"{self._text.strip()!r} is not a valid type")

    def _value(self) -> Value:
        if self.at_end:
            raise self.error()
        token = self._tokens.pop()
        if token == "[":
            return self._items("]")
        if token == "{":
            return make_hash(self._items("}", self._entry))
        if token.lstrip(":")[:1].isupper():
            base = self._named(token)
            return parameterize(base, self._items("]")) if self.skip("[") else base
        return self._scalar(token)

    def _scalar(self, token: str) -> Value:
        if token[0].islower() or token[0] == "_":
            return _KEYWORDS.get(token, token)
        if len(token) > 1 and token[0] == "'":
            return re.sub(r"\\([\\'])", r"\1", token[1:-1])
        if len(token) > 1 and token[0] == '"':
            return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[0]), token[1:-1])
        if len(token) > 1 and token[0] == "/":
            return Regexp(token[1:-1].replace("\\/", "/"))
        number = parse_number(token)
        if number is None:
            raise self.error()
        return number

    def _named(self, name: str) -> Type:
        found = core_type(name) or (self._resolve(name) if self._resolve else None)
        if found is None:
            raise TrueupError(f"the type {name} is not defined")
        return found

    def _entry(self) -> tuple[Value, Value]:
        key = self._value()
        if not self.skip("=>"):
            raise self.error()
        return key, self._value()

    def _argument(self) -> Value:
        """In brackets, a run of entries needs no braces to be a hash."""
        value = self._value()
        if not self.skip("=>"):
            return value
        entries = [(value, self._value())]
        while self.skip(",") and self._tokens[-1:] != ["]"]:
            entries.append(self._entry())
        return make_hash(entries)

    def _items(self, closing: str, read: Callable[[], Value] | None = None) -> list[Value]:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise LimitError(f"the type passes the limit of {MAX_NESTING} levels of nesting")
        items = []
        while not self.skip(closing):
            items.append((read or self._argument)())
            if not self.skip(",") and self._tokens[-1:] != [closing]:
                raise self.error()
        self._depth -= 1
        return items
