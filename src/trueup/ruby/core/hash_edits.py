"""Hash: the methods that change it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trueup.ruby.core import hash as hashes
from trueup.ruby.core.iteration import enumerator
from trueup.ruby.methods import Methods
from trueup.ruby.values import UNSET, Proc, RArray, RHash, Value, from_key, to_key, truthy

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime

EDITS = Methods()


def _become(rt: Runtime, self: RHash, source: RHash) -> RHash:
    rt.check_frozen(self)
    if source is not self:
        self.table.clear()
        self.table.update(source.table)
    return self


@EDITS.method("initialize", private=True)
def initialize(rt: Runtime, self: RHash, default: Value = UNSET, *, block: Proc | None = None) -> None:
    if block and default is not UNSET:
        raise rt.error("ArgumentError", "wrong number of arguments (given 1, expected 0)")
    self.default, self.default_proc = None if default is UNSET else default, block


@EDITS.method("[]=", "store")
def store(rt: Runtime, self: RHash, key: Value, value: Value) -> Value:
    if self.frozen:
        rt.check_frozen(self)
    self.table[to_key(key)] = value
    return value


@EDITS.method("default=")
def set_default(rt: Runtime, self: RHash, value: Value) -> Value:
    rt.check_frozen(self)
    self.default, self.default_proc = value, None
    return value


@EDITS.method("default_proc=")
def set_default_proc(rt: Runtime, self: RHash, value: Value) -> Value:
    rt.check_frozen(self)
    made = rt.try_convert(value, Proc, "to_proc")
    if made is None and value is not None:
        raise rt.error("TypeError", f"wrong default_proc type {rt.class_name(value)} (expected Proc/nil)")
    self.default, self.default_proc = None, made
    return value


@EDITS.method("replace")
def replace(rt: Runtime, self: RHash, other: Value) -> RHash:
    source = rt.hash(other)
    _become(rt, self, source)
    self.default, self.default_proc = source.default, source.default_proc
    return self


@EDITS.method("clear")
def clear(rt: Runtime, self: RHash) -> RHash:
    return _become(rt, self, RHash())


@EDITS.method("rehash")
def rehash(rt: Runtime, self: RHash) -> RHash:
    return _become(rt, self, RHash.from_pairs(self.pairs()))


@EDITS.method("delete")
def delete(rt: Runtime, self: RHash, key: Value, *, block: Proc | None = None) -> Value:
    rt.check_frozen(self)
    value = self.table.pop(to_key(key), UNSET)
    return value if value is not UNSET else block.call(key) if block else None


@EDITS.method("shift")
def shift(rt: Runtime, self: RHash) -> RArray | None:
    rt.check_frozen(self)
    if not self.table:
        return None
    key = next(iter(self.table))
    return RArray((from_key(key), self.table.pop(key)))


def _remove(rt: Runtime, self: RHash, block: Proc, when: bool) -> RHash | None:
    """Gives nil if nothing was removed."""
    rt.check_frozen(self)
    before = len(self.table)
    for key, value in hashes.live_items(rt, self):
        if truthy(block.call(from_key(key), value)) is when:
            self.table.pop(key, None)
    return self if len(self.table) < before else None


@EDITS.iterator("reject!")
def reject(rt: Runtime, self: RHash, *, block: Proc) -> RHash | None:
    return _remove(rt, self, block, when=True)


@EDITS.iterator("select!", "filter!")
def select(rt: Runtime, self: RHash, *, block: Proc) -> RHash | None:
    return _remove(rt, self, block, when=False)


@EDITS.iterator("delete_if")
def delete_if(rt: Runtime, self: RHash, *, block: Proc) -> RHash:
    return reject(rt, self, block=block) or self


@EDITS.iterator("keep_if")
def keep_if(rt: Runtime, self: RHash, *, block: Proc) -> RHash:
    return select(rt, self, block=block) or self


@EDITS.method("compact!")
def compact(rt: Runtime, self: RHash) -> RHash | None:
    return reject(rt, self, block=Proc(lambda key, value: value is None))


@EDITS.iterator("transform_values!")
def transform_values(rt: Runtime, self: RHash, *, block: Proc) -> RHash:
    rt.check_frozen(self)
    for key, value in hashes.live_items(rt, self):
        result = block.call(value)
        if key in self.table:
            self.table[key] = result
    return self


@EDITS.method("transform_keys!")
def transform_keys(rt: Runtime, self: RHash, renames: Value = UNSET, *, block: Proc | None = None) -> Value:
    if renames is UNSET and block is None:
        return enumerator(rt, self, "transform_keys!")
    return _become(rt, self, hashes.transform_keys(rt, self, renames, block=block))
