"""Encoding: the character sets that strings may be labelled with and converted between."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from trueup.ruby.core.string import is_wide, shared_encoding
from trueup.ruby.methods import Methods
from trueup.ruby.real_ruby import has_constant
from trueup.ruby.values import BINARY, US_ASCII, UTF_8, RArray, RObject, RString, Value, frozen_string

if TYPE_CHECKING:
    from trueup.ruby.modules import RModule
    from trueup.ruby.runtime import Runtime

ENCODING = Methods()

# Each with its other names. Python's codecs know them all by the first, except the binary one.
_NAMES = {
    UTF_8: ("CP65001", "locale", "external", "filesystem"),
    BINARY: ("BINARY",),
    US_ASCII: ("ASCII", "ANSI_X3.4-1968", "646"),
    "UTF-16": (),
    "UTF-16BE": ("UCS-2BE",),
    "UTF-16LE": (),
    "UTF-32": (),
    "UTF-32BE": ("UCS-4BE",),
    "UTF-32LE": ("UCS-4LE",),
    "KOI8-R": ("CP878",),
    "IBM437": ("CP437",),
    **{f"ISO-8859-{part}": (f"ISO8859-{part}",) for part in (1, 2, 5, 7, 9, 15)},
    **{f"Windows-{page}": (f"CP{page}",) for page in (1250, 1251, 1252)},
}
_CANONICAL = {alias.upper(): name for name, aliases in _NAMES.items() for alias in (name, *aliases)}


class REncoding(RObject):
    class_name = "Encoding"
    frozen = True

    def __init__(self, name: str) -> None:
        self.name = name


def encoding_named(rt: Runtime, name: str) -> REncoding:
    encoding: REncoding = rt.state.setdefault((REncoding, name), REncoding(name))
    return encoding


def encoding_name(rt: Runtime, value: Value, error_class: str = "ArgumentError") -> str:
    """The usual name of an argument that is an Encoding or any name of one."""
    if isinstance(value, REncoding):
        return value.name
    written = rt.text(value)
    if written.upper() in _CANONICAL:
        return _CANONICAL[written.upper()]
    if has_constant("Encoding", written.upper().replace("-", "_")):
        raise rt.unsupported(f"the encoding {written}")
    raise rt.error(error_class, f"unknown encoding name - {written}")


for _name, _aliases in _NAMES.items():
    for _constant in {each.replace("-", "_") for each in (_name, *_aliases) if each[0].isupper()}:
        for _spelling in (_constant, _constant.upper()):
            ENCODING.constant(_spelling.replace(".", "_"), partial(encoding_named, name=_name))


@ENCODING.singleton("find")
def find(rt: Runtime, cls: RModule, name: Value) -> REncoding:
    return encoding_named(rt, encoding_name(rt, name))


@ENCODING.singleton("default_external")
def default_external(rt: Runtime, cls: RModule) -> REncoding:
    return encoding_named(rt, UTF_8)


@ENCODING.singleton("default_internal")
def default_internal(rt: Runtime, cls: RModule) -> None:
    return None


@ENCODING.singleton("default_external=", "default_internal=")
def set_default(rt: Runtime, cls: RModule, value: Value) -> Value:
    if value is not None and encoding_name(rt, value) != UTF_8:
        raise rt.unsupported("a default encoding other than UTF-8")
    return value


@ENCODING.singleton("locale_charmap")
def locale_charmap(rt: Runtime, cls: RModule) -> RString:
    return RString(UTF_8)


@ENCODING.singleton("compatible?")
def compatible(rt: Runtime, cls: RModule, left: Value, right: Value) -> REncoding | None:
    if not isinstance(left, RString) or not isinstance(right, RString):
        raise rt.unsupported("Encoding.compatible? on anything but two strings")
    name = shared_encoding(left, right)
    return None if name is None else encoding_named(rt, name)


@ENCODING.method("name", "to_s")
def name(rt: Runtime, self: REncoding) -> RString:
    return RString(self.name)


@ENCODING.method("names")
def names(rt: Runtime, self: REncoding) -> RArray:
    return RArray(map(frozen_string, (self.name, *_NAMES[self.name])))


@ENCODING.method("inspect")
def inspect(rt: Runtime, self: REncoding) -> RString:
    return RString(f"#<Encoding:{self.name}{' (dummy)' if is_dummy(rt, self) else ''}>")


@ENCODING.method("dummy?")
def is_dummy(rt: Runtime, self: REncoding) -> bool:
    return self.name in ("UTF-16", "UTF-32")


@ENCODING.method("ascii_compatible?")
def is_ascii_compatible(rt: Runtime, self: REncoding) -> bool:
    return not is_wide(self.name)
