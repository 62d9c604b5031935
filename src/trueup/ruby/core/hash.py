"""Hash: reading, going through it, and deriving new hashes."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING

from trueup.ruby.core import array
from trueup.ruby.core.arguments import describe, dig_further
from trueup.ruby.core.iteration import enumerator, gather
from trueup.ruby.methods import Methods
from trueup.ruby.values import UNSET, Proc, RArray, RHash, RString, Value, from_key, to_key, truthy

if TYPE_CHECKING:
    from trueup.ruby.modules import RModule
    from trueup.ruby.runtime import Runtime

HASH = Methods()


def live_items(rt: Runtime, self: RHash) -> Iterator[tuple[Hashable, Value]]:
    """The table's items, for a block that may change or delete entries but not add any."""
    table = self.table
    keys = list(table)
    for key in keys:
        if key in table:
            yield key, table[key]
            if len(table) > len(keys):
                raise rt.error("RuntimeError", "can't add a new key into hash during iteration")


def as_pair(rt: Runtime, value: Value, place: str = "") -> tuple[Value, Value]:
    pair = array.as_array(rt, value)
    if pair is None:
        raise rt.error("TypeError", f"wrong element type {rt.class_name(value)}{place} (expected array)")
    if len(pair) != 2:
        subject = f"wrong array length{place}" if place else "element has wrong array length"
        raise rt.error("ArgumentError", f"{subject} (expected 2, was {len(pair)})")
    return pair[0], pair[1]


@HASH.singleton("allocate")
def allocate(rt: Runtime, cls: RModule) -> RHash:
    made = RHash()
    made.cls = None if cls.builtin_name == made.class_name else cls
    return made


@HASH.singleton("[]")
def literal(rt: Runtime, cls: RModule, *args: Value) -> RHash:
    made = allocate(rt, cls)
    if len(args) == 1 and (source := rt.try_convert(args[0], RHash, "to_hash")):
        made.table.update(source.table)
    elif len(args) == 1 and (rows := array.as_array(rt, args[0])) is not None:
        for position, row in enumerate(rows):
            if not isinstance(row, RArray):
                problem = f"wrong element type {describe(rt, row)} at {position} (expected array)"
                raise rt.error("ArgumentError", problem)
            if len(row) not in (1, 2):
                raise rt.error("ArgumentError", f"invalid number of elements ({len(row)} for 1..2)")
            made.put(row[0], array.at(rt, row, 1))
    elif len(args) % 2:
        raise rt.error("ArgumentError", "odd number of arguments for Hash")
    else:
        made.table.update(zip(map(to_key, args[::2]), args[1::2], strict=True))
    return made


@HASH.singleton("try_convert")
def try_convert(rt: Runtime, cls: RModule, value: Value) -> RHash | None:
    return rt.try_convert(value, RHash, "to_hash")


@HASH.method("[]")
def value_at(rt: Runtime, self: RHash, key: Value) -> Value:
    value = self.table.get(key.text if type(key) is RString else to_key(key), UNSET)
    if value is not UNSET:
        return value
    return default(rt, self, key) if self.cls is None else rt.send(self, "default", key)


@HASH.method("default")
def default(rt: Runtime, self: RHash, key: Value = UNSET) -> Value:
    return self.default_proc.call(self, key) if self.default_proc and key is not UNSET else self.default


@HASH.method("default_proc")
def default_proc(rt: Runtime, self: RHash) -> Proc | None:
    return self.default_proc


@HASH.method("fetch")
def fetch(
    rt: Runtime, self: RHash, key: Value, fallback: Value = UNSET, *, block: Proc | None = None
) -> Value:
    value = self.get(key, UNSET)
    if value is not UNSET:
        return value
    if block is None and fallback is UNSET:
        raise rt.error("KeyError", f"key not found: {rt.inspect(key)}", key=key, receiver=self)
    return block.call(key) if block else fallback


@HASH.method("dig")
def dig(rt: Runtime, self: RHash, key: Value, *keys: Value) -> Value:
    return dig_further(rt, value_at(rt, self, key), keys)


@HASH.method("values_at")
def values_at(rt: Runtime, self: RHash, *keys: Value) -> RArray:
    return RArray([value_at(rt, self, key) for key in keys])


@HASH.method("fetch_values")
def fetch_values(rt: Runtime, self: RHash, *keys: Value, block: Proc | None = None) -> RArray:
    return RArray([fetch(rt, self, key, block=block) for key in keys])


@HASH.method("key?", "has_key?", "include?", "member?")
def has_key(rt: Runtime, self: RHash, key: Value) -> bool:
    return to_key(key) in self.table


@HASH.method("value?", "has_value?")
def has_value(rt: Runtime, self: RHash, wanted: Value) -> bool:
    return array.includes(rt, values(rt, self), wanted)


@HASH.method("key")
def key_of(rt: Runtime, self: RHash, wanted: Value) -> Value:
    pair = rassoc(rt, self, wanted)
    return None if pair is None else pair[0]


@HASH.method("assoc")
def assoc(rt: Runtime, self: RHash, key: Value) -> RArray | None:
    return array.row_with(rt, to_a(rt, self), 0, key)


@HASH.method("rassoc")
def rassoc(rt: Runtime, self: RHash, value: Value) -> RArray | None:
    return array.row_with(rt, to_a(rt, self), 1, value)


@HASH.method("keys")
def keys(rt: Runtime, self: RHash) -> RArray:
    return RArray(map(from_key, self.table))


@HASH.method("values")
def values(rt: Runtime, self: RHash) -> RArray:
    return RArray(self.table.values())


@HASH.method("size", "length")
def size(rt: Runtime, self: RHash) -> int:
    return len(self.table)


@HASH.method("empty?")
def is_empty(rt: Runtime, self: RHash) -> bool:
    return not self.table


@HASH.method("compare_by_identity?")
def compares_by_identity(rt: Runtime, self: RHash) -> bool:
    return False


@HASH.method("to_a")
def to_a(rt: Runtime, self: RHash) -> RArray:
    return RArray(map(RArray, self.pairs()))


@HASH.method("to_hash")
def to_hash(rt: Runtime, self: RHash) -> RHash:
    return self


@HASH.method("deconstruct_keys")
def deconstruct_keys(rt: Runtime, self: RHash, keys: Value) -> RHash:
    return self


@HASH.method("to_h")
def to_h(rt: Runtime, self: RHash, *, block: Proc | None = None) -> RHash:
    if block:
        return RHash.from_pairs([as_pair(rt, block.call(key, value)) for key, value in self.pairs()])
    if rt.class_of(self).builtin_name:
        return self
    plain = copy(rt, self)
    plain.cls = None
    return plain


@HASH.method("to_proc")
def to_proc(rt: Runtime, self: RHash) -> Proc:
    lookup = Proc(lambda *args: rt.send(self, "[]", *args))
    lookup.is_lambda = True
    return lookup


@HASH.method("inspect", "to_s")
def inspect(rt: Runtime, self: RHash) -> RString:
    rt.tick()
    pairs = (f"{rt.inspect(key)}=>{rt.inspect(value)}" for key, value in self.pairs())
    text = rt.without_cycles("inspect", self, lambda: array.joined(rt, pairs, ", "), lambda: "...")
    return RString(f"{{{text}}}")


@HASH.iterator("each", "each_pair")
def each(rt: Runtime, self: RHash, *, block: Proc) -> RHash:
    call = block.call
    for key, value in live_items(rt, self):
        call(RArray((from_key(key), value)))
    return self


@HASH.iterator("each_key")
def each_key(rt: Runtime, self: RHash, *, block: Proc) -> RHash:
    for key, _ in live_items(rt, self):
        block.call(from_key(key))
    return self


@HASH.iterator("each_value")
def each_value(rt: Runtime, self: RHash, *, block: Proc) -> RHash:
    for _, value in live_items(rt, self):
        block.call(value)
    return self


@HASH.iterator("map", "collect")
def mapped(rt: Runtime, self: RHash, *, block: Proc) -> Value:
    # Unlike `each`, it spreads the pair for a lambda or a method that takes two arguments.
    if block.is_lambda and block.arity > 1:
        return RArray([block.call(key, value) for key, value in self.pairs()])
    return gather(rt, self, block.call)


@HASH.iterator("select", "filter")
def select(rt: Runtime, self: RHash, *, block: Proc) -> RHash:
    return RHash(
        {key: value for key, value in live_items(rt, self) if truthy(block.call(from_key(key), value))}
    )


@HASH.iterator("reject")
def reject(rt: Runtime, self: RHash, *, block: Proc) -> RHash:
    return select(rt, self, block=Proc(lambda key, value: not truthy(block.call(key, value))))


@HASH.iterator("transform_values")
def transform_values(rt: Runtime, self: RHash, *, block: Proc) -> RHash:
    return RHash({key: block.call(value) for key, value in live_items(rt, self)})


@HASH.method("transform_keys")
def transform_keys(rt: Runtime, self: RHash, renames: Value = UNSET, *, block: Proc | None = None) -> Value:
    if renames is UNSET and block is None:
        return enumerator(rt, self, "transform_keys")
    table, renamed = {} if renames is UNSET else rt.hash(renames).table, RHash()
    for key, value in live_items(rt, self):
        old = from_key(key)
        renamed.put(table[key] if key in table else block.call(old) if block else old, value)
    return renamed


@HASH.method("slice")
def only(rt: Runtime, self: RHash, *keys: Value) -> RHash:
    return RHash({key: self.table[key] for key in map(to_key, keys) if key in self.table})


@HASH.method("except")
def without(rt: Runtime, self: RHash, *keys: Value) -> RHash:
    unwanted = set(map(to_key, keys))
    return RHash({key: value for key, value in self.table.items() if key not in unwanted})


@HASH.method("compact")
def compact(rt: Runtime, self: RHash) -> RHash:
    compacted = copy(rt, self)
    compacted.table = {key: value for key, value in self.table.items() if value is not None}
    return compacted


@HASH.method("invert")
def invert(rt: Runtime, self: RHash) -> RHash:
    return RHash.from_pairs((value, key) for key, value in self.pairs())


@HASH.method("flatten")
def flatten(rt: Runtime, self: RHash, depth: Value = 1) -> RArray:
    return array.flatten(rt, to_a(rt, self), rt.integer(depth))


def copy(rt: Runtime, self: RHash) -> RHash:
    """With the same class and default."""
    made = RHash(dict(self.table)) if self.cls is None else literal(rt, rt.class_of(self), self)
    made.default, made.default_proc = self.default, self.default_proc
    return made


@HASH.method("merge")
def merge(rt: Runtime, self: RHash, *others: Value, block: Proc | None = None) -> RHash:
    merged = copy(rt, self)
    if self.ivars:
        merged.ivars = dict(self.ivars)
    return update(rt, merged, *others, block=block)


@HASH.method("update", "merge!")
def update(rt: Runtime, self: RHash, *others: Value, block: Proc | None = None) -> RHash:
    rt.check_frozen(self)
    table = self.table
    for other in map(rt.hash, others):
        if block is None:
            table.update(other.table)
            continue
        for key, value in list(other.table.items()):
            table[key] = block.call(from_key(key), table[key], value) if key in table else value
    return self


def _is_within(rt: Runtime, part: RHash, whole: RHash) -> bool:
    rt.tick()
    return all(key in whole.table and rt.equal(value, whole.table[key]) for key, value in part.table.items())


@HASH.method("==")
def equal(rt: Runtime, self: RHash, other: Value) -> bool:
    if not isinstance(other, RHash):
        return rt.try_convert(other, RHash, "to_hash") is not None and rt.equal(other, self)
    return len(self.table) == len(other.table) and _is_within(rt, self, other)


@HASH.method("<=")
def is_subset(rt: Runtime, self: RHash, other: Value) -> bool:
    return _is_within(rt, self, rt.hash(other))


@HASH.method("<")
def is_proper_subset(rt: Runtime, self: RHash, other: Value) -> bool:
    return len(self.table) < len(rt.hash(other).table) and is_subset(rt, self, other)


@HASH.method(">=")
def is_superset(rt: Runtime, self: RHash, other: Value) -> bool:
    return is_subset(rt, rt.hash(other), self)


@HASH.method(">")
def is_proper_superset(rt: Runtime, self: RHash, other: Value) -> bool:
    return is_proper_subset(rt, rt.hash(other), self)
