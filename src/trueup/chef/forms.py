"""Reads the files that only state facts, in Ruby or JSON: metadata, roles and environments."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from trueup.model.diagnostics import FormatError, Location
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
            raise FormatError(f"`{self.word}` takes {_KINDS[kind]}", self.location)
        return self.arguments[0]

    def texts(self) -> list[str]:
        """Its arguments, given one by one or as a list."""
        items = [item for each in self.arguments for item in (each if isinstance(each, list) else [each])]
        if not all(isinstance(item, str) for item in items):
            raise FormatError(f"`{self.word}` takes strings", self.location)
        return items

    def name_and_more(self) -> tuple[str, list[str]]:
        texts = self.texts()
        if not texts:
            raise FormatError(f"`{self.word}` needs a name", self.location)
        return texts[0], texts[1:]


class _Form(RObject):
    class_name = "Chef::Form"

    def __init__(self, words: Collection[str], is_lenient: bool) -> None:
        self.words = words
        self.is_lenient = is_lenient
        self.statements: list[Statement] = []


def read_form(
    rt: ChefRuby, path: str, words: Collection[str], *, is_lenient: bool = False
) -> list[Statement]:
    """Another word in Ruby is an error, or if lenient a warning. JSON has further keys from Chef's tools."""
    if path.endswith(".json"):
        return read_json_form(path)
    form = _Form(words, is_lenient)
    rt.run_file(path, form)
    return form.statements


def read_json_form(path: str) -> list[Statement]:
    fields = read_json(path).items()
    return [Statement(key, [value], Location(path)) for key, value in fields if value is not None]


def read_json(path: str) -> dict[str, Any]:
    """As in Chef, it may have comments."""
    from trueup.ruby.formats import json_text

    try:
        with open(path, encoding="utf-8-sig") as file:
            data = json_text.load(file.read(), path)
    except UnicodeError:
        raise FormatError("the file is not UTF-8", Location(path)) from None
    except OSError as error:
        raise FormatError(f"the file cannot be read: {error.strerror}", Location(path)) from None
    if not isinstance(data, dict):
        raise FormatError("the file must hold one JSON object", Location(path))
    return data


@FORM.method("gem")  # which would otherwise be Kernel's
def _gem(rt: ChefRuby, self: _Form, *arguments: Value) -> Value:
    return _state(rt, self, rt.to_ruby("gem"), *arguments)


FORM.method("respond_to_missing?", private=True)(
    lambda rt, self, name, private=False: rt.name(name) in self.words
)


@FORM.method("method_missing", private=True)
def _state(rt: ChefRuby, self: _Form, name: Value, *arguments: Value) -> Value:
    word = rt.name(name)
    if word not in self.words:
        problem = f"`{word}` has no meaning in this file"
        if not self.is_lenient:
            raise rt.error("NoMethodError", problem)
        rt.log("warning", f"{rt.here()}: {problem}")
        return None
    if arguments:
        self.statements.append(Statement(word, [rt.to_plain(each) for each in arguments], rt.here()))
    return next((rt.to_ruby(each.arguments[0]) for each in self.statements[::-1] if each.word == word), None)
