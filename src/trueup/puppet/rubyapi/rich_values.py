"""The methods of Puppet's own values in Ruby: types, Sensitive, Binary, times and versions."""

from __future__ import annotations

import binascii
from collections.abc import Callable

from trueup.model.diagnostics import TrueupError
from trueup.model.values import Sensitive, Value
from trueup.puppet.rubyapi.blocks import RubyLambda
from trueup.puppet.rubyapi.conversion import Opaque
from trueup.puppet.rubyapi.interpreter import PuppetRuby
from trueup.puppet.types.access import member
from trueup.puppet.types.base import Type
from trueup.puppet.types.keys import same
from trueup.puppet.types.parser import parse_type
from trueup.puppet.types.references import CatalogEntryType
from trueup.puppet.types.text import interpolate
from trueup.puppet.types.values import RichValue
from trueup.ruby.methods import Methods
from trueup.ruby.values import Proc, RString

VALUE = Methods()
TYPE = Methods()
SENSITIVE = Methods()
BINARY = Methods()
TIME = Methods()
TIMESTAMP = Methods()
VERSION = Methods()
VERSION_RANGE = Methods()

_NANOSECONDS = 1_000_000_000


@VALUE.method("to_s", "inspect")
def to_s(rt: PuppetRuby, self: Opaque) -> RString:
    return RString(interpolate(self.value))


@VALUE.method("==")
def equals(rt: PuppetRuby, self: Opaque, other: Value) -> bool:
    return isinstance(other, Opaque) and same(self.value, other.value)


@VALUE.method("<=>")
def compare(rt: PuppetRuby, self: Opaque, other: Value) -> int | None:
    return self.value.compare(rt.to_puppet(other)) if isinstance(self.value, RichValue) else None


@VALUE.method("respond_to_missing?", private=True)
def has_member(rt: PuppetRuby, self: Opaque, name: Value, include_private: Value = False) -> bool:
    return member(self.value, rt.name(name)) is not None


@VALUE.method("method_missing", private=True)
def call_member(
    rt: PuppetRuby, self: Opaque, name: Value, *arguments: Value, block: Proc | None = None
) -> Value:
    found = member(self.value, rt.name(name))
    if found is None:
        raise rt.error(
            "NoMethodError", f"undefined method `{rt.name(name)}' for an instance of {rt.class_name(self)}"
        )
    try:
        return rt.to_ruby(found([*map(rt.to_puppet, arguments), *([RubyLambda(rt, block)] if block else [])]))
    except TrueupError as error:
        raise rt.rescuable(error, "Puppet::DataBinding::LookupError") from None


def _maker(type_name: str, *fixed: Value) -> Callable[..., Value]:
    """A class method that makes a value as Puppet's `new` does."""

    def make(rt: PuppetRuby, self: Value, *arguments: Value) -> Value:
        try:
            given = [parse_type(type_name), *map(rt.to_puppet, arguments), *fixed]
            return rt.to_ruby(rt.top.call("new", given))
        except TrueupError as error:
            raise rt.rescuable(error, "ArgumentError") from None

    return make


BINARY.singleton("from_base64", "from_base64_strict")(_maker("Binary", "%b"))
TIMESTAMP.singleton("now", "parse")(_maker("Timestamp"))
VERSION.singleton("parse")(_maker("SemVer"))
VERSION_RANGE.singleton("parse")(_maker("SemVerRange"))


@TYPE.method("instance?")
def is_instance(rt: PuppetRuby, self: Opaque, value: Value) -> bool:
    return bool(self.value.is_instance(rt.to_puppet(value)))


@TYPE.method("assignable?", ">=")
def is_assignable(rt: PuppetRuby, self: Opaque, other: Value) -> bool:
    return isinstance(other := rt.to_puppet(other), Type) and self.value.accepts(other)


@TYPE.method("name", "simple_name")
def type_name(rt: PuppetRuby, self: Opaque) -> RString:
    return RString(self.value.name)


@TYPE.method("generalize")
def generalize(rt: PuppetRuby, self: Opaque) -> Value:
    return rt.to_ruby(self.value.generalized())


@TYPE.method("type")
def inner_type(rt: PuppetRuby, self: Opaque) -> Value:
    return rt.to_ruby(getattr(self.value, "inner", None))


def _reference_part(attribute: str) -> Callable[..., Value]:
    def read(rt: PuppetRuby, self: Opaque) -> Value:
        if not (isinstance(self.value, CatalogEntryType) and hasattr(self.value, attribute)):
            raise rt.error("NoMethodError", f"the type {self.value} has no {attribute}")
        return rt.to_ruby(getattr(self.value, attribute))

    return read


for _attribute in ("type_name", "title", "class_name"):
    TYPE.method(_attribute)(_reference_part(_attribute))


@SENSITIVE.singleton("new")
def new_sensitive(rt: PuppetRuby, self: Value, value: Value) -> Value:
    return rt.to_ruby(Sensitive(rt.to_puppet(value)))


@SENSITIVE.method("unwrap")
def unwrap(rt: PuppetRuby, self: Opaque) -> Value:
    return rt.to_ruby(self.value.unwrap())


@SENSITIVE.method("inspect")
def inspect_sensitive(rt: PuppetRuby, self: Opaque) -> RString:
    return RString(f"#<{self.value}>")


@BINARY.singleton("new", "from_binary_string", "from_string")
def new_binary(rt: PuppetRuby, self: Value, text: Value) -> Value:
    return rt.to_ruby(RString(rt.text(text)).to_bytes())


@BINARY.method("binary_buffer")
def binary_buffer(rt: PuppetRuby, self: Opaque) -> RString:
    return RString.from_bytes(self.value)


@BINARY.method("length")
def binary_length(rt: PuppetRuby, self: Opaque) -> int:
    return len(self.value)


@BINARY.method("to_s")
def binary_to_s(rt: PuppetRuby, self: Opaque) -> RString:
    return RString(binascii.b2a_base64(self.value, newline=False).decode())


@TIME.method("nsecs")
def nanoseconds(rt: PuppetRuby, self: Opaque) -> Value:
    return self.value.nanoseconds


@TIME.method("to_i", "to_int", "total_seconds")
def whole_seconds(rt: PuppetRuby, self: Opaque) -> Value:
    return self.value.nanoseconds // _NANOSECONDS


@TIME.method("to_f")
def seconds(rt: PuppetRuby, self: Opaque) -> Value:
    return self.value.nanoseconds / _NANOSECONDS


@TIME.method("format")
def format_time(rt: PuppetRuby, self: Opaque, *arguments: Value) -> Value:
    return rt.call_puppet(rt.top, "strftime", (self, *arguments))


@TIMESTAMP.method("to_time")
def to_time(rt: PuppetRuby, self: Opaque) -> Value:
    whole, rest = divmod(self.value.nanoseconds, _NANOSECONDS)
    return rt.send(rt.send(rt.builtin("Time"), "at", whole, rest // 1000), "utc")


@VERSION.singleton("valid?")
def is_valid_version(rt: PuppetRuby, self: Value, text: Value) -> bool:
    try:
        rt.top.call("new", [parse_type("SemVer"), rt.text(text)])
    except TrueupError:
        return False
    return True


def _version_part(index: int) -> Callable[..., Value]:
    return lambda rt, self: self.value.numbers[index]


for _index, _attribute in enumerate(("major", "minor", "patch")):
    VERSION.method(_attribute)(_version_part(_index))


@VERSION_RANGE.method("include?", "cover?", "===")
def range_includes(rt: PuppetRuby, self: Opaque, version: Value) -> bool:
    return bool(self.value.covers(rt.to_puppet(version)))
