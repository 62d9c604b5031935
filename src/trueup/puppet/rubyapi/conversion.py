"""Between Puppet's values and Ruby's. Both ways copy, because Ruby may change what compiles share."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, cast

from trueup.model.refs import Ref
from trueup.model.values import Deferred, Sensitive, Value
from trueup.puppet.recorder import NodePath
from trueup.puppet.rubyapi.lazy_table import LazyTable
from trueup.puppet.types.base import Type
from trueup.puppet.types.keys import fingerprint, store
from trueup.puppet.types.references import CatalogEntryType, ClassType, ResourceType
from trueup.puppet.types.values import DEFAULT, REGEXP_FLAGS, BinaryText, Regexp
from trueup.ruby.values import (
    BINARY,
    UTF_8,
    RArray,
    RHash,
    RObject,
    RString,
    Symbol,
    from_key,
    symbol,
    to_key,
)

if TYPE_CHECKING:
    from trueup.puppet.rubyapi.interpreter import PuppetRuby

_EAGER_ENTRIES = 16
_TYPES = "Puppet::Pops::Types"
_RICH_CLASSES = {
    Sensitive.__name__: f"{_TYPES}::PSensitiveType::Sensitive",
    bytes.__name__: f"{_TYPES}::PBinaryType::Binary",
    Deferred.__name__: "Trueup::Deferred",
    "Timestamp": "Puppet::Pops::Time::Timestamp",
    "Timespan": "Puppet::Pops::Time::Timespan",
    "SemVer": "SemanticPuppet::Version",
    "SemVerRange": "SemanticPuppet::VersionRange",
    "BackendContext": "Puppet::Pops::Lookup::Context",
}


class Opaque(RObject):
    """A Puppet value that Ruby has no class of its own for: a type, a Sensitive, a Timestamp..."""

    class_name = "Trueup::Value"

    def __init__(self, value: Value) -> None:
        self.value = value

    def hash_key(self) -> Hashable:
        return fingerprint(self.value)


class Reference(RObject):
    """A `Puppet::Resource`. What it says of its parameters comes from the catalog."""

    class_name = "Puppet::Resource"

    def __init__(self, ref: Ref) -> None:
        self.ref = ref

    def hash_key(self) -> Hashable:
        return self.ref


class Converter:
    def __init__(self, rt: PuppetRuby) -> None:
        self._rt = rt
        self._recorder = rt.top.recorder

    def to_ruby(self, value: Value, path: NodePath | None = None) -> Value:
        """`path` is given for a node's data, of which what Ruby uses is then recorded."""
        if isinstance(value, dict):
            if path or len(value) > _EAGER_ENTRIES:
                table = LazyTable(value, path, self.to_ruby, self._recorder)
                return RHash(cast("dict[Hashable, Value]", table))
            convert = self.to_ruby
            return RHash(
                {
                    key if type(key) is str else to_key(convert(key)): convert(item)
                    for key, item in value.items()
                }
            )
        if path:
            self._recorder.read_node(path)
        kind = type(value)
        if kind is str:
            return RString(value)
        if value is None or kind is bool or kind is int or kind is float:
            return value
        if isinstance(value, list):
            return RArray([RString(item) if type(item) is str else self.to_ruby(item) for item in value])
        return self._rich_to_ruby(value)

    def _rich_to_ruby(self, value: Value) -> Value:
        if value is DEFAULT:
            return symbol("default")
        if isinstance(value, BinaryText):
            return RString.from_bytes(value.encode(errors="surrogateescape"))
        if isinstance(value, (str, int, float)):
            return RString(str(value)) if isinstance(value, str) else value + 0  # a hash key's subclass
        if isinstance(value, Regexp):
            from trueup.ruby.core.regexp import new_regexp

            return new_regexp(self._rt, value.source, sum(REGEXP_FLAGS[flag] for flag in value.flags))
        opaque = Opaque(value)
        opaque.cls = self._rt.builtin(self._class_for(value))
        return opaque

    def _class_for(self, value: Value) -> str:
        if not isinstance(value, Type):
            names = (_RICH_CLASSES.get(kind.__name__) for kind in type(value).__mro__)
            return next(filter(None, names), Opaque.class_name)
        name = f"{_TYPES}::P{type(value).__name__}"
        return name if name in self._rt.builtins else f"{_TYPES}::PAnyType"

    def to_legacy(self, value: Value) -> Value:
        """As a function of the old API gets it: references as resources, and other rich scalars as text."""
        if isinstance(value, list):
            return RArray([self.to_legacy(item) for item in value])
        if isinstance(value, dict):
            return RHash.from_pairs(
                (self.to_legacy(key), self.to_legacy(item)) for key, item in value.items()
            )
        if type(value) is str:
            return RString(value)
        if isinstance(value, CatalogEntryType):
            return Reference(value.ref)
        if isinstance(value, Regexp):
            return RString(value.pattern.inspect())
        converted = self.to_ruby(value)
        is_text = isinstance(value, bytes) or getattr(value, "is_scalar", False)
        return RString(self._rt.to_s(converted)) if is_text else converted

    def to_puppet(self, value: Value) -> Value:
        if isinstance(value, RString):
            if value.encoding == UTF_8:
                return value.text
            text = value.to_bytes().decode(errors="surrogateescape")
            return BinaryText(text) if value.encoding == BINARY else text
        if not isinstance(value, RObject):
            return value
        if isinstance(value, RArray):
            return [self.to_puppet(item) for item in value]
        if isinstance(value, RHash):
            return self._hash_to_puppet(value)
        if isinstance(value, Opaque):
            return value.value
        if isinstance(value, Symbol):
            return {"undef": None, "default": DEFAULT}.get(value.name, value.name)
        if isinstance(value, Reference):
            kind, title = value.ref
            return ClassType(title.lower()) if kind == "Class" else ResourceType(kind, title or None)
        return self._object_to_puppet(value)

    def _hash_to_puppet(self, value: RHash) -> dict[Value, Value]:
        table: object = value.table
        if isinstance(table, LazyTable) and (source := table.unchanged_source()) is not None:
            return source
        result: dict[Value, Value] = {}
        for key, item in value.table.items():
            store(result, key if type(key) is str else self.to_puppet(from_key(key)), self.to_puppet(item))
        return result

    def _object_to_puppet(self, value: RObject) -> Value:
        rt = self._rt
        if rt.is_a(value, "Regexp"):
            options = rt.send(value, "options")
            flags = "".join(flag for flag, bit in REGEXP_FLAGS.items() if options & bit)
            return Regexp(rt.text(rt.send(value, "source")), flags)
        if rt.is_a(value, "Enumerator"):
            return self.to_puppet(rt.send(value, "to_a"))
        # Puppet carries any other object along, and makes it text when it reaches a string or the catalog.
        return rt.to_s(value)
