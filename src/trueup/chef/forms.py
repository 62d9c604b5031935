"""Reads the files that only state facts, in Ruby or JSON: metadata, roles and environments."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from trueup.model.diagnostics import Location, TrueupError
from trueup.ruby.methods import Methods
from trueup.ruby.values import RObject, Value

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

T = TypeVar("T")

FORM = Methods()
_KINDS: dict[type, str] = {str: "a string", list: "a list", dict: "a hash"}


class Statement(NamedTuple):
    word: str
    arguments: list[Any]  # plain values; from JSON, always one
    location: Location

    def only(self, kind: type[T]) -> T:
        if len(self.arguments) != 1 or not isinstance(self.arguments[0], kind):
            raise TrueupError(f"`{self.word}` takes {_KINDS[kind]}", self.location)
        return self.arguments[0]

    def texts(self) -> list[str]:
        """Its arguments, given one by one or as a list."""
        items = [item for each in self.arguments for item in (each if isinstance(each, list) else [each])]
        if not all(isinstance(item, str) for item in items):
            raise TrueupError(f"`{self.word}` takes strings", self.location)
        return items


class _Form(RObject):
    class_name = "Chef::Form"

    def __init__(self, words: Collection[str]) -> None:
        self.words = words
        self.statements: list[Statement] = []


def read_form(rt: ChefRuby, path: str, words: Collection[str]) -> list[Statement]:
    """Ruby may use no other words. JSON holds further keys that Chef's tools add, which mean nothing."""
    if path.endswith(".json"):
        fields = read_json(path).items()
        return [Statement(key, [value], Location(path)) for key, value in fields if value is not None]
    form = _Form(words)
    rt.run_file(path, form)
    return form.statements


def read_json(path: str) -> dict[str, Any]:
    import json

    try:
        with open(path, encoding="utf-8-sig") as file:
            data = json.load(file)
    except json.JSONDecodeError as error:
        raise TrueupError(f"not valid JSON: {error.msg}", Location(path, error.lineno, error.colno)) from None
    except UnicodeDecodeError:
        raise TrueupError("the file is not UTF-8", Location(path)) from None
    except RecursionError:
        raise TrueupError("the JSON is nested too deeply", Location(path)) from None
    if not isinstance(data, dict):
        raise TrueupError("the file must hold one JSON object", Location(path))
    return data


@FORM.method("gem")  # which would otherwise be Kernel's
def _gem(rt: ChefRuby, self: _Form, *arguments: Value) -> Value:
    return _state(rt, self, rt.to_ruby("gem"), *arguments)


@FORM.method("method_missing", private=True)
def _state(rt: ChefRuby, self: _Form, name: Value, *arguments: Value) -> Value:
    word = rt.name(name)
    if word not in self.words:
        raise rt.error("NoMethodError", f"`{word}` has no meaning in this file")
    if arguments:
        self.statements.append(Statement(word, [rt.to_plain(each) for each in arguments], rt.here()))
    return next((rt.to_ruby(each.arguments[0]) for each in self.statements[::-1] if each.word == word), None)
