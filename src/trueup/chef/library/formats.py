"""Chef::JSONCompat, and the helpers that read and write JSON, YAML and TOML."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from trueup.chef.library.mixins import Mixin
from trueup.ruby.errors import RubyError
from trueup.ruby.methods import Methods
from trueup.ruby.values import RString, Value

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby

FORMATS = Mixin()
JSON_COMPAT = Methods()


@JSON_COMPAT.singleton("parse", "from_json")
def _parse(rt: ChefRuby, self: Value, text: Value, options: Value = None) -> Value:
    try:
        return rt.send(rt.builtin("JSON"), "parse", text, *([] if options is None else [options]))
    except RubyError as error:
        if not rt.is_a(error.exception, "JSON::ParserError"):
            raise
        raise rt.error("Chef::Exceptions::JSON::ParseError", error.message) from None


@JSON_COMPAT.singleton("to_json_pretty")
def _pretty(rt: ChefRuby, self: Value, value: Value, options: Value = None) -> Value:
    return rt.send(rt.builtin("JSON"), "pretty_generate", value)


JSON_COMPAT.singleton("to_json")(
    lambda rt, self, value, options=None: rt.send(rt.builtin("JSON"), "generate", value)
)
FORMATS.helper("render_json")(lambda rt, self, value: RString(rt.text(_pretty(rt, self, value)) + "\n"))
FORMATS.helper("render_yaml")(lambda rt, self, value: rt.send(rt.to_ruby(rt.to_plain(value)), "to_yaml"))
FORMATS.helper("render_toml")(lambda rt, self, value: RString("".join(_toml_table(rt.to_plain(value), ()))))


def _read(rt: ChefRuby, path: Value) -> Value:
    return rt.send(rt.builtin("File"), "read", path)


FORMATS.helper("parse_json")(lambda rt, self, path: _parse(rt, self, _read(rt, path)))
FORMATS.helper("parse_yaml")(
    lambda rt, self, path: rt.send(rt.builtin("Psych"), "safe_load", _read(rt, path))
)


@FORMATS.helper("parse_toml")
def _parse_toml(rt: ChefRuby, self: Value, path: Value) -> Value:
    import tomllib

    try:
        return rt.to_ruby(tomllib.loads(rt.text(_read(rt, path))))
    except tomllib.TOMLDecodeError as error:
        raise rt.error("RuntimeError", f"{rt.to_s(path)} is not TOML: {error}") from None


@FORMATS.helper("parse_file")
def _parse_file(rt: ChefRuby, self: Value, path: Value) -> Value:
    kind = os.path.splitext(rt.to_s(path))[1][1:].replace("yml", "yaml")
    if kind not in ("json", "toml", "yaml"):
        raise rt.error(
            "RuntimeError", f"the name {rt.to_s(path)} does not end in .json, .toml, .yaml or .yml"
        )
    return rt.send(self, f"parse_{kind}", path)


def _toml_table(table: dict[Any, Any], path: tuple[str, ...]) -> Iterator[str]:
    """Sorted by key: the plain values, then the tables, then the arrays of tables."""
    entries = sorted(((_toml_key(str(key)), value) for key, value in table.items()), key=lambda pair: pair[0])
    tables = {key: value for key, value in entries if isinstance(value, dict)}
    arrays = {
        key: value
        for key, value in entries
        if isinstance(value, list) and value and isinstance(value[0], dict)
    }
    for key, value in entries:
        if key not in tables and key not in arrays:
            yield f"{key} = {_toml_value(value)}\n"
    for key, value in tables.items():
        if not value or not all(isinstance(inner, dict) for inner in value.values()):
            yield f"[{'.'.join((*path, key))}]\n"
        yield from _toml_table(value, (*path, key))
    for key, items in arrays.items():
        for item in items:
            yield f"[[{'.'.join((*path, key))}]]\n"
            yield from _toml_table(item, (*path, key))


def _toml_key(key: str) -> str:
    return key if key.isascii() and key.replace("_", "a").replace("-", "a").isalnum() else _toml_value(key)


def _toml_value(value: Any) -> str:
    import json

    return json.dumps(value, ensure_ascii=False, separators=(", ", " = "))
