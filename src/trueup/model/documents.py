"""Checked access to JSON documents that come from outside."""

from __future__ import annotations

from typing import Any, TypeVar

from trueup.model.diagnostics import FormatError
from trueup.model.values import Json

T = TypeVar("T")

_JSON_NAMES = {str: "a string", int: "an integer", bool: "true or false", list: "a list", dict: "an object"}


class Document:
    """A JSON object whose fields are checked as they are read. A null field counts as absent."""

    __slots__ = ("_data", "_what")

    def __init__(self, data: Json, what: str) -> None:
        if not isinstance(data, dict):
            raise FormatError(f"{what} should be a JSON object")
        self._data = data
        self._what = what

    def raw(self, key: str) -> Json:
        return self._data.get(key)

    def optional(self, key: str, kind: type[T]) -> T | None:
        value = self._data.get(key)
        if value is None or isinstance(value, kind):
            return value
        raise FormatError(f"'{key}' of {self._what} should be {_JSON_NAMES[kind]}")

    def required(self, key: str, kind: type[T]) -> T:
        value = self.optional(key, kind)
        if value is None:
            raise FormatError(f"{self._what} has no '{key}'")
        return value

    def flag(self, key: str) -> bool:
        return self.optional(key, bool) or False

    def number(self, key: str) -> float:
        value = self._data.get(key) or 0
        if not isinstance(value, (int, float)):
            raise FormatError(f"'{key}' of {self._what} should be a number")
        return value

    def items(self, key: str) -> list[Any]:
        return self.optional(key, list) or []

    def mapping(self, key: str) -> dict[str, Any]:
        return self.optional(key, dict) or {}

    def strings(self, key: str) -> list[str]:
        values = self.items(key)
        if not all(isinstance(value, str) for value in values):
            raise FormatError(f"'{key}' of {self._what} should be a list of strings")
        return values
