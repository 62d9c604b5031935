"""The kinds of value that an attribute takes. A kind checks a value, normalises it and describes itself."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from trueup.model.values import Value

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


class Kind(Generic[T_co]):
    """`parse` returns the normal form of a value, or raises ValueError, with a hint if there is one."""

    def __init__(self, description: str, parse: Callable[[Value], T_co]) -> None:
        self.description = description  # completes "must be ..."
        self.parse = parse

    def __or__(self, other: Kind[T]) -> Kind[T_co | T]:
        def parse(value: Value) -> T_co | T:
            try:
                return self.parse(value)
            except ValueError:
                return other.parse(value)

        return Kind(f"{self.description}, or {other.description}", parse)


class OneOf(Kind[str]):
    """One of some words. `true` and `false` count as words; each keyword is a synonym: `true="running"`."""

    def __init__(self, *words: str, **synonyms: str) -> None:
        meanings = {**{word: word for word in words}, **synonyms}

        def parse(value: Value) -> str:
            word = _word(value)
            if word not in meanings:
                raise ValueError
            return meanings[word]

        super().__init__("one of " + ", ".join(meanings), parse)


class ListOf(Kind[list[T]]):
    """A list, flattened. A single value is a list of one."""

    def __init__(self, item: Kind[T]) -> None:
        def parse(value: Value) -> list[T]:
            return [item.parse(element) for element in flatten(value)]

        super().__init__(f"{item.description}, or a list of them", parse)


class Matching(Kind[str]):
    """Text that a Python regular expression matches in full."""

    def __init__(self, pattern: str, description: str) -> None:
        def parse(value: Value) -> str:
            import re

            text = _text(value)
            if not re.fullmatch(pattern, text):
                raise ValueError
            return text

        super().__init__(description, parse)


def flatten(value: Value) -> list[Value]:
    if not isinstance(value, list):
        return [] if value is None else [value]
    return [leaf for item in value for leaf in flatten(item)]


def _word(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else _text(value)


def _text(value: Value) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):  # Puppet Server sends a Ruby string in binary encoding as a Binary
        return value.decode(errors="surrogateescape")
    if isinstance(value, (int, float)) and not isinstance(value, bool):
        return str(value)
    if isinstance(value, list) and len(value) == 1:
        return _word(value[0])
    raise ValueError


def _flag(value: Value) -> bool:
    word = _word(value).lower()
    if word not in ("true", "yes", "false", "no"):
        raise ValueError
    return word in ("true", "yes")


def _integer(value: Value) -> int:
    try:
        return int(_text(value))
    except ValueError:
        raise ValueError from None  # int's own message would repeat the value, which may be a secret


def _seconds(value: Value) -> float:
    text = _text(value)
    if not text.replace(".", "", 1).isdecimal():
        raise ValueError
    return float(text)


def _absolute_path(value: Value) -> str:
    path = _text(value)
    if not path.startswith("/") or "\0" in path:
        raise ValueError
    return path


def _hash(value: Value) -> dict[Any, Any]:
    if not isinstance(value, dict):
        raise ValueError
    return value


Text = Kind("a string", _text)  # a number is taken as its digits
Scalar = Kind("a string, a number or a boolean", _word)  # as text
Flag = Kind("true or false", _flag)
Integer = Kind("an integer", _integer)
Seconds = Kind("a number of seconds", _seconds)
AbsolutePath = Kind("an absolute path", _absolute_path)
Hash = Kind("a hash", _hash)
Anything: Kind[Any] = Kind("any value", lambda value: value)
