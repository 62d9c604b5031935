"""YAML, which is also called Psych."""

from __future__ import annotations

from datetime import UTC, date, datetime
from functools import partial
from itertools import islice

from trueup.ruby.conversion import to_python
from trueup.ruby.core.arguments import rescuable
from trueup.ruby.formats import yaml_dump, yaml_load
from trueup.ruby.formats.views import Pairs, Verbatim
from trueup.ruby.methods import Methods
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import (
    BINARY,
    Proc,
    RArray,
    RHash,
    RString,
    Symbol,
    Value,
    frozen_string,
    symbol,
    truthy,
)

YAML = Methods()

YAML.constant("VERSION", lambda rt: RString("5.1.2"))

_EVERY_CLASS = frozenset({"Symbol", "Date", "Time"})
_LOAD_OPTIONS = {
    "permitted_classes",
    "permitted_symbols",
    "aliases",
    "filename",
    "freeze",
    "fallback",
    "symbolize_names",
}


def _view(rt: Runtime, value: Value) -> object:
    if isinstance(value, RString):
        return value.to_bytes() if value.encoding == BINARY and not value.text.isascii() else to_python(value)
    if isinstance(value, Symbol):
        return yaml_dump.Symbol(value.name)
    if isinstance(value, RArray):
        return list(value)
    if isinstance(value, RHash):
        return Pairs(list(value.pairs()))
    if rt.class_name(value) == "Date":
        return Verbatim(rt.to_s(value))
    if rt.is_a(value, "Time"):
        zone = "Z" if rt.send(value, "utc?") else "%:z"
        return Verbatim(rt.send(value, "strftime", RString(f"%Y-%m-%d %H:%M:%S.%N {zone}")).text)
    raise rt.unsupported(f"writing a {rt.class_name(value)} as YAML")


@YAML.singleton("dump", "safe_dump")
def _dump(rt: Runtime, self: Value, value: Value, io: Value = None, options: Value = None) -> Value:
    if isinstance(io, RHash):
        io, options = None, io
    given = RHash() if options is None else rt.hash(options)
    if given.option("version") is not None:
        raise rt.unsupported("writing YAML with the option :version")
    write = partial(
        yaml_dump.dump,
        indentation=rt.integer(given.option("indentation") or 2),
        line_width=rt.integer(given.option("line_width") or 0),
        canonical=truthy(given.option("canonical")),
    )
    text = RString(rescuable(rt, write, value, partial(_view, rt)))
    if truthy(given.option("header")):
        text.text = "%YAML 1.1\n" + text.text
    if io is not None:
        rt.send(io, "write", text)
    return text if io is None else io


@YAML.singleton("dump_stream")
def _dump_stream(rt: Runtime, self: Value, *values: Value) -> RString:
    return RString("".join(_dump(rt, self, value).text for value in values))


def _timestamp(rt: Runtime, moment: date) -> Value:
    if not isinstance(moment, datetime):
        return rt.send(rt.builtin("Date"), "new", moment.year, moment.month, moment.day)
    seconds = int(moment.replace(microsecond=0, tzinfo=moment.tzinfo or UTC).timestamp())
    time = rt.send(rt.builtin("Time"), "at", seconds, moment.microsecond)
    offset = moment.utcoffset()
    if offset is None:
        return time
    return rt.send(time, "localtime", int(offset.total_seconds())) if offset else rt.send(time, "utc")


def _converted(value: Value, options: RHash, shared: dict[int, Value]) -> Value:
    """What an alias repeats is converted once, so it stays shared and cannot multiply."""
    symbolizes, freezes = truthy(options.option("symbolize_names")), truthy(options.option("freeze"))
    if isinstance(value, str):
        return frozen_string(value) if freezes else RString(value)
    if type(value) not in (list, dict):
        return value
    if id(value) not in shared:
        convert = partial(_converted, options=options, shared=shared)
        result = shared[id(value)] = RArray() if isinstance(value, list) else RHash()
        result.frozen = freezes
        if isinstance(result, RArray):
            result.extend(map(convert, value))
        else:
            for key, item in value.items():
                result.put(
                    symbol(key) if symbolizes and isinstance(key, str) else convert(key), convert(item)
                )
    return shared[id(value)]


def _documents(
    rt: Runtime, source: Value, options: RHash, classes: frozenset[str], count: int | None
) -> RArray:
    if unknown := {rt.name(key) for key, _ in options.pairs()} - _LOAD_OPTIONS:
        raise rt.unsupported(f"the YAML option :{min(unknown)}")
    if (permitted := options.option("permitted_classes")) is not None:
        classes = frozenset(map(rt.to_s, rt.array(permitted)))
    stream = yaml_load.documents(
        rt.text(rt.send(source, "read") if rt.responds_to(source, "read") else source),
        rt.to_s(options.option("filename")) or "<unknown>",
        symbol=symbol if "Symbol" in classes else None,
        timestamp=partial(_timestamp, rt) if classes & {"Date", "Time"} else None,
        aliases=truthy(options.option("aliases", classes is _EVERY_CLASS)),
    )
    documents: list[object] = rescuable(rt, list, islice(stream, count))
    return RArray(_converted(each, options, {}) for each in documents)


def _declare_loader(name: str, classes: frozenset[str], if_empty: Value) -> None:
    @YAML.singleton(name)
    def load(rt: Runtime, self: Value, source: Value, *, keywords: RHash | None = None) -> Value:
        options = keywords or RHash()
        return next(iter(_documents(rt, source, options, classes, 1)), options.option("fallback", if_empty))

    @YAML.singleton(f"{name}_file")
    def load_file(rt: Runtime, self: Value, path: Value, *, keywords: RHash | None = None) -> Value:
        options = RHash({symbol("filename"): path, **(keywords or RHash()).table})
        return load(rt, self, rt.send(rt.builtin("File"), "read", path), keywords=options)


_declare_loader("load", frozenset({"Symbol"}), None)
_declare_loader("safe_load", frozenset(), None)
_declare_loader("unsafe_load", _EVERY_CLASS, False)


@YAML.singleton("load_stream")
def _load_stream(
    rt: Runtime, self: Value, source: Value, *, keywords: RHash | None = None, block: Proc | None = None
) -> Value:
    documents = _documents(rt, source, keywords or RHash(), _EVERY_CLASS, None)
    return rt.send(documents, "each", block=block) if block else documents
