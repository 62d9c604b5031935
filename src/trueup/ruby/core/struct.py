"""Struct and Data: classes made from a list of member names."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from trueup.ruby.core.arguments import dig_further
from trueup.ruby.methods import Method, Methods
from trueup.ruby.procs import class_exec
from trueup.ruby.values import (
    Keywords,
    Proc,
    RArray,
    RHash,
    RObject,
    RString,
    Symbol,
    Value,
    from_key,
    symbol,
    to_key,
    truthy,
)

if TYPE_CHECKING:
    from trueup.ruby.modules import RModule
    from trueup.ruby.runtime import Runtime

RECORD = Methods()  # what the two share
STRUCT = Methods()
DATA = Methods()


class RRecord(RObject):
    cls: RModule

    def __init__(self, cls: RModule, members: Sequence[str], keyword_init: Value) -> None:
        self.cls = cls
        self.fields: dict[str, Value] = dict.fromkeys(members)
        self.keyword_init = keyword_init

    def duplicate(self) -> RRecord:
        copy = object.__new__(RRecord)
        copy.__dict__.update(self.__dict__, fields=dict(self.fields))
        return copy

    def hash_key(self) -> Hashable:
        return id(self.cls.runtime.class_of(self)), tuple(map(to_key, self.fields.values()))


def _member_names(rt: Runtime, given: Sequence[Value]) -> list[str]:
    names = [rt.name(each) for each in given]
    for position, name in enumerate(names):
        if name in names[:position]:
            raise rt.error("ArgumentError", f"duplicate member: {name}")
    return names


def _record_class(
    rt: Runtime, parent: RModule, names: list[str], keyword_init: Value, mutable: bool
) -> RModule:
    table = Methods()

    @table.singleton("new", "[]", forwards=True)
    def new(rt: Runtime, cls: RModule, *args: Value, block: Proc | None = None) -> RRecord:
        record = RRecord(cls, names, keyword_init)
        rt.send(record, "initialize", *(args if mutable else _as_keywords(rt, names, args)), block=block)
        return record

    table.singleton("allocate")(lambda rt, cls: RRecord(cls, names, keyword_init))
    table.singleton("members")(lambda rt, cls: RArray(map(symbol, names)))
    table.singleton("keyword_init?")(lambda rt, cls: None if keyword_init is None else truthy(keyword_init))
    made = rt.new_class(parent)
    made.add_table(table)
    for name in names:
        _define_accessors(made, name, mutable)
    rt.send(parent, "inherited", made)
    return made


def _define_accessors(cls: RModule, name: str, mutable: bool) -> None:
    cls.define(name, Method.native(name, lambda rt, self: self.fields[name]))
    if mutable:
        cls.define(
            f"{name}=", Method.native(f"{name}=", lambda rt, self, new: store(rt, self, symbol(name), new))
        )


def _as_keywords(rt: Runtime, names: list[str], args: Sequence[Value]) -> Sequence[Value]:
    if len(args) == 1 and type(args[0]) is Keywords:
        return args
    if len(args) > len(names):
        expected = f"0..{len(names)}" if names else 0
        raise rt.error("ArgumentError", f"wrong number of arguments (given {len(args)}, expected {expected})")
    return [Keywords(dict(zip(map(symbol, names), args, strict=False)))]


@STRUCT.singleton("new")
def new_struct(
    rt: Runtime, cls: RModule, *given: Value, keyword_init: Value = None, block: Proc | None = None
) -> Value:
    named = bool(given) and isinstance(given[0], RString)
    made = _record_class(rt, cls, _member_names(rt, given[named:]), keyword_init, mutable=True)
    if named:
        rt.send(cls, "const_set", given[0], made)
    if block:
        class_exec(rt, block, made, made)
    return made


@DATA.singleton("define")
def define_data(rt: Runtime, cls: RModule, *given: Value, block: Proc | None = None) -> RModule:
    made = _record_class(rt, cls, _member_names(rt, given), True, mutable=False)
    if block:
        class_exec(rt, block, made, made)
    return made


@STRUCT.method("initialize", private=True, forwards=True)
def initialize_struct(rt: Runtime, self: RRecord, *args: Value) -> None:
    by_name = type(args[0]) is Keywords if self.keyword_init is None and len(args) == 1 else False
    if args and (by_name or truthy(self.keyword_init)):
        if len(args) > 1 or not isinstance(args[0], RHash):
            raise rt.error("ArgumentError", f"wrong number of arguments (given {len(args)}, expected 0)")
        unknown = [rt.name(key) for key, _ in args[0].pairs() if rt.name(key) not in self.fields]
        if unknown:
            raise rt.error("ArgumentError", f"unknown keywords: {', '.join(unknown)}")
        self.fields.update({rt.name(key): value for key, value in args[0].pairs()})
    elif len(args) > len(self.fields):
        raise rt.error("ArgumentError", "struct size differs")
    else:
        values = [RHash(arg.table) if type(arg) is Keywords else arg for arg in args]
        self.fields.update(zip(self.fields, values, strict=False))


@DATA.method("initialize", private=True)
def initialize_data(rt: Runtime, self: RRecord, *, keywords: RHash | None = None) -> None:
    given = {rt.name(from_key(key)): value for key, value in (keywords or RHash()).table.items()}
    for problem, names in (
        ("missing", [name for name in self.fields if name not in given]),
        ("unknown", [name for name in given if name not in self.fields]),
    ):
        if names:
            listed = ", ".join(f":{name}" for name in names)
            raise rt.error("ArgumentError", f"{problem} keyword{'s' * (len(names) > 1)}: {listed}")
    self.fields.update(given)
    self.frozen = True


@DATA.method("with")
def changed(rt: Runtime, self: RRecord, *, keywords: RHash | None = None) -> Value:
    return (
        rt.send(rt.class_of(self), "new", Keywords(to_h(rt, self).table | keywords.table))
        if keywords
        else self
    )


@RECORD.method("members")
def members(rt: Runtime, self: RRecord) -> RArray:
    return RArray(map(symbol, self.fields))


@RECORD.method("deconstruct")
@STRUCT.method("to_a", "values")
def to_a(rt: Runtime, self: RRecord) -> RArray:
    return RArray(self.fields.values())


@RECORD.method("to_h")
def to_h(rt: Runtime, self: RRecord, *, block: Proc | None = None) -> RHash:
    plain = RHash({symbol(name): value for name, value in self.fields.items()})
    return rt.hash(rt.send(plain, "to_h", block=block))


@RECORD.method("deconstruct_keys")
def deconstruct_keys(rt: Runtime, self: RRecord, keys: Value) -> Value:
    return to_h(rt, self) if keys is None else rt.send(to_h(rt, self), "slice", *rt.array(keys))


@RECORD.method("==")
def equal(rt: Runtime, self: RRecord, other: Value) -> bool:
    return rt.class_of(self) is rt.class_of(other) and rt.equal(to_a(rt, self), to_a(rt, other))


@RECORD.method("inspect", "to_s")
def inspect(rt: Runtime, self: RRecord) -> RString:
    kind, name = "data" if rt.is_a(self, "Data") else "struct", rt.class_of(self).name or ""

    def listed() -> str:
        fields = ", ".join(f"{member}={rt.inspect(value)}" for member, value in self.fields.items())
        return f"{name} {fields}".strip()

    return RString(f"#<{kind} {rt.without_cycles('inspect', self, listed, lambda: f'{name}:...')}>")


def _member(rt: Runtime, self: RRecord, key: Value) -> str:
    if isinstance(key, (Symbol, RString)):
        if rt.name(key) not in self.fields:
            raise rt.error("NameError", f"no member '{rt.name(key)}' in struct", name=key, receiver=self)
        return rt.name(key)
    position, size = rt.integer(key), len(self.fields)
    if not -size <= position < size:
        raise rt.error(
            "IndexError",
            f"offset {position} too {'small' if position < 0 else 'large'} for struct(size:{size})",
        )
    return list(self.fields)[position]


@STRUCT.method("[]")
def value_at(rt: Runtime, self: RRecord, key: Value) -> Value:
    return self.fields[_member(rt, self, key)]


@STRUCT.method("[]=")
def store(rt: Runtime, self: RRecord, key: Value, value: Value) -> Value:
    rt.check_frozen(self)
    self.fields[_member(rt, self, key)] = value
    return value


@STRUCT.method("dig")
def dig(rt: Runtime, self: RRecord, key: Value, *keys: Value) -> Value:
    by_name = isinstance(key, (Symbol, RString))
    return dig_further(
        rt, self.fields.get(rt.name(key)) if by_name else rt.send(to_a(rt, self), "at", key), keys
    )


@STRUCT.method("values_at")
def values_at(rt: Runtime, self: RRecord, *indexes: Value) -> Value:
    return rt.send(to_a(rt, self), "values_at", *indexes)


@STRUCT.method("size", "length")
def size(rt: Runtime, self: RRecord) -> int:
    return len(self.fields)


@STRUCT.iterator("each")
def each(rt: Runtime, self: RRecord, *, block: Proc) -> RRecord:
    rt.send(to_a(rt, self), "each", block=block)
    return self


@STRUCT.iterator("each_pair")
def each_pair(rt: Runtime, self: RRecord, *, block: Proc) -> RRecord:
    rt.send(to_h(rt, self), "each", block=block)
    return self
