"""JSON."""

from __future__ import annotations

from collections.abc import Hashable
from functools import partial
from typing import Any

from trueup.ruby.core.arguments import rescuable
from trueup.ruby.formats import json_text
from trueup.ruby.formats.json_text import COMPACT, PRETTY, Layout
from trueup.ruby.formats.views import Pairs, Verbatim
from trueup.ruby.methods import Methods
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import RArray, RHash, RString, Value, rejoined, symbol, truthy

JSON = Methods()

JSON.constant("VERSION", lambda rt: RString("2.7.2"))

_PARSING_OPTIONS = {"symbolize_names", "freeze", "allow_nan", "max_nesting", "quirks_mode", "allow_blank"}


def _options(rt: Runtime, given: Value) -> dict[str, Value]:
    return {rt.name(key): value for key, value in given.pairs()} if isinstance(given, RHash) else {}


def _layout(rt: Runtime, base: Layout, given: Value) -> Layout:
    changes: dict[str, Any] = {}
    for name, value in _options(rt, given).items():
        if name == "max_nesting":
            changes[name] = rt.integer(value or 0)
        elif name in Layout._fields:
            changes[name] = truthy(value) if name == "allow_nan" else rt.to_s(value)
        elif name in ("ascii_only", "script_safe", "escape_slash", "strict", "depth") and truthy(value):
            raise rt.unsupported(f"the JSON option :{name}")
    return base._replace(**changes)


def _plain(rt: Runtime, value: Value) -> object:
    if isinstance(value, RArray):
        return list(value)
    if isinstance(value, RHash):
        return Pairs([(rejoined(rt.to_s(key)), item) for key, item in value.pairs()])
    if value is None or isinstance(value, int | float):
        return value
    return rejoined(rt.to_s(value))


def _view(rt: Runtime, layout: Layout, value: Value) -> object:
    rt.tick()
    if isinstance(value, Pairs):
        return value
    own = rt.dispatch_class(value).find_method("to_json")
    if own is None or own.signature is None:
        return _plain(rt, value)
    text = rt.text(own.invoke(rt, value, [RHash()][: own.maximum]))
    # Parsed again, so that it is laid out at its depth.
    return Verbatim(text) if layout == COMPACT else rescuable(rt, json_text.parse, text)


def _written(rt: Runtime, value: object, layout: Layout) -> RString:
    return RString(rescuable(rt, json_text.generate, value, partial(_view, rt, layout), layout))


def to_json(rt: Runtime, value: Value, state: Value) -> RString:
    return _written(rt, _plain(rt, value), _layout(rt, COMPACT, state))


@JSON.function("generate", "fast_generate")
def _generate(rt: Runtime, self: Value, value: Value, options: Value = None) -> RString:
    return _written(rt, value, _layout(rt, COMPACT, options))


@JSON.function("pretty_generate")
def _pretty_generate(rt: Runtime, self: Value, value: Value, options: Value = None) -> RString:
    return _written(rt, value, _layout(rt, PRETTY, options))


@JSON.function("dump")
def _dump(rt: Runtime, self: Value, value: Value, io: Value = None) -> Value:
    text = _written(rt, value, COMPACT._replace(allow_nan=True, max_nesting=0))
    if not rt.responds_to(io, "write"):
        return text
    rt.send(io, "write", text)
    return io


@JSON.function("parse", "parse!")
def _parse(rt: Runtime, self: Value, source: Value, options: Value = None) -> Value:
    wanted = {name for name, value in _options(rt, options).items() if truthy(value)}
    if unknown := wanted - _PARSING_OPTIONS:
        raise rt.unsupported(f"the JSON option :{min(unknown)}")

    def key(name: str) -> Hashable:
        return symbol(name) if "symbolize_names" in wanted else name

    def convert(value: Value) -> Value:
        if isinstance(value, dict):
            value = RHash({key(name): convert(item) for name, item in value.items()})
        elif isinstance(value, list | str):
            value = RString(value) if isinstance(value, str) else RArray(map(convert, value))
        return rt.send(value, "freeze") if "freeze" in wanted else value

    layout = _layout(rt, COMPACT, options)
    depth = layout.max_nesting or json_text.UNBOUNDED_DEPTH
    return convert(rescuable(rt, json_text.parse, rejoined(rt.text(source)), layout.allow_nan, depth))


@JSON.singleton("[]")
def _parse_or_generate(rt: Runtime, self: Value, value: Value, options: Value = None) -> Value:
    return (_parse if isinstance(value, RString) else _generate)(rt, self, value, options)


@JSON.function("load")
def _load(rt: Runtime, self: Value, source: Value, hook: Value = None, options: Value = None) -> Value:
    if hook is not None:
        raise rt.unsupported("JSON.load with a proc")
    text = rt.send(source, "read") if rt.responds_to(source, "read") else source
    return _parse(rt, self, text, options) if rt.to_s(text) else None


@JSON.function("load_file", "load_file!")
def _load_file(rt: Runtime, self: Value, path: Value, options: Value = None) -> Value:
    return _parse(rt, self, rt.send(rt.builtin("File"), "read", path), options)
