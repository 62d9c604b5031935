"""Enumerable: mapping, searching and folding."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from trueup.ruby.core import array
from trueup.ruby.core.arguments import amount, to_float
from trueup.ruby.core.hash import as_pair
from trueup.ruby.core.iteration import (
    STOP,
    Visitor,
    check_collected,
    elements,
    enumerator,
    gather,
    packed,
    take,
    walk,
    with_results,
)
from trueup.ruby.methods import Methods
from trueup.ruby.values import UNSET, Proc, RArray, RHash, Value, to_key, truthy

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime

ENUMERABLE = Methods()


@ENUMERABLE.method("to_a", "entries", forwards=True)
def to_a(rt: Runtime, self: Value, *args: Value) -> RArray:
    return gather(rt, self, lambda *values: packed(values), *args)


@ENUMERABLE.method("to_h")
def to_h(rt: Runtime, self: Value, *, block: Proc | None = None) -> RHash:
    rows = gather(rt, self, block.call) if block else elements(rt, self)
    indexed = isinstance(self, RArray)
    return RHash.from_pairs(as_pair(rt, row, f" at {at}" if indexed else "") for at, row in enumerate(rows))


@ENUMERABLE.method("to_set")
def to_set(rt: Runtime, self: Value, *, block: Proc | None = None) -> Value:
    rt.require("set")
    return rt.send(rt.builtin("Set"), "new", self, block=block)


@ENUMERABLE.iterator("map", "collect")
def mapped(rt: Runtime, self: Value, *, block: Proc) -> RArray:
    return gather(rt, self, block.call)


@ENUMERABLE.iterator("flat_map", "collect_concat")
def flat_map(rt: Runtime, self: Value, *, block: Proc) -> RArray:
    return array.flatten(rt, gather(rt, self, block.call), 1)


@ENUMERABLE.iterator("filter_map")
def filter_map(rt: Runtime, self: Value, *, block: Proc) -> RArray:
    return RArray(filter(truthy, gather(rt, self, block.call)))


def _kept(rt: Runtime, self: Value, keeps: Callable[[Value], bool], block: Proc | None = None) -> RArray:
    kept = RArray()

    def visit(*values: Value) -> None:
        if keeps(item := packed(values)):
            kept.append(block.call(item) if block else item)
            check_collected(rt, len(kept))

    walk(rt, self, visit)
    return kept


@ENUMERABLE.iterator("select", "filter", "find_all")
def select(rt: Runtime, self: Value, *, block: Proc) -> RArray:
    return _kept(rt, self, lambda item: truthy(block.call(item)))


@ENUMERABLE.iterator("reject")
def reject(rt: Runtime, self: Value, *, block: Proc) -> RArray:
    return _kept(rt, self, lambda item: not truthy(block.call(item)))


@ENUMERABLE.method("grep")
def grep(rt: Runtime, self: Value, pattern: Value, *, block: Proc | None = None) -> RArray:
    return _grep(rt, self, pattern, block, wanted=True)


@ENUMERABLE.method("grep_v")
def grep_v(rt: Runtime, self: Value, pattern: Value, *, block: Proc | None = None) -> RArray:
    return _grep(rt, self, pattern, block, wanted=False)


def _grep(rt: Runtime, self: Value, pattern: Value, block: Proc | None, wanted: bool) -> RArray:
    match_before = rt.last_match
    found = _kept(rt, self, lambda item: rt.case_equal(pattern, item) is wanted, block)
    if block is None:
        rt.last_match = match_before
    return found


@ENUMERABLE.method("compact")
def compact(rt: Runtime, self: Value) -> RArray:
    return array.compact(rt, elements(rt, self))


@ENUMERABLE.method("uniq")
def uniq(rt: Runtime, self: Value, *, block: Proc | None = None) -> RArray:
    firsts: dict[object, Value] = {}

    def note(*values: Value) -> None:
        item = packed(values)
        firsts.setdefault(to_key(block.call(*values) if block else item), item)

    gather(rt, self, note)
    return RArray(firsts.values())


@ENUMERABLE.iterator("each_with_index")
def each_with_index(rt: Runtime, self: Value, *args: Value, block: Proc) -> Value:
    positions = itertools.count()
    walk(rt, self, lambda *values: block.call(packed(values), next(positions)), *args)
    return self


@ENUMERABLE.iterator("each_with_object")
def each_with_object(rt: Runtime, self: Value, memo: Value, *, block: Proc) -> Value:
    walk(rt, self, lambda *values: block.call(packed(values), memo))
    return memo


@ENUMERABLE.iterator("each_entry")
def each_entry(rt: Runtime, self: Value, *args: Value, block: Proc) -> Value:
    walk(rt, self, lambda *values: block.call(packed(values)), *args)
    return self


@ENUMERABLE.iterator("reverse_each")
def reverse_each(rt: Runtime, self: Value, *, block: Proc) -> Value:
    array.reverse_each(rt, elements(rt, self), block=block)
    return self


@ENUMERABLE.iterator("cycle")
def cycle(rt: Runtime, self: Value, times: Value = None, *, block: Proc) -> None:
    items = elements(rt, self)
    for _ in itertools.count() if times is None else range(rt.integer(times)):
        if not items:
            break
        rt.tick()
        array.each(rt, items, block=block)


def _test(rt: Runtime, pattern: Value, block: Proc | None) -> Callable[..., bool]:
    if pattern is not UNSET:
        return lambda *values: rt.case_equal(pattern, packed(values))
    if block:
        return lambda *values: truthy(block.call(*values))
    return lambda *values: truthy(packed(values))


def _passing(rt: Runtime, self: Value, test: Callable[..., bool], most: int) -> list[tuple[int, Value]]:
    """The positions and values of the first elements that pass."""
    found, positions = [], itertools.count()

    def visit(*values: Value) -> Value:
        position = next(positions)
        if test(*values):
            found.append((position, packed(values)))
        return STOP if len(found) == most else None

    walk(rt, self, visit)
    return found


@ENUMERABLE.method("any?")
def has_any(rt: Runtime, self: Value, pattern: Value = UNSET, *, block: Proc | None = None) -> bool:
    return bool(_passing(rt, self, _test(rt, pattern, block), 1))


@ENUMERABLE.method("none?")
def has_none(rt: Runtime, self: Value, pattern: Value = UNSET, *, block: Proc | None = None) -> bool:
    return not has_any(rt, self, pattern, block=block)


@ENUMERABLE.method("one?")
def has_one(rt: Runtime, self: Value, pattern: Value = UNSET, *, block: Proc | None = None) -> bool:
    return len(_passing(rt, self, _test(rt, pattern, block), 2)) == 1


@ENUMERABLE.method("all?")
def has_all(rt: Runtime, self: Value, pattern: Value = UNSET, *, block: Proc | None = None) -> bool:
    test = _test(rt, pattern, block)
    return not _passing(rt, self, lambda *values: not test(*values), 1)


def _equals(rt: Runtime, wanted: Value) -> Callable[..., bool]:
    return lambda *values: rt.equal(packed(values), wanted)


@ENUMERABLE.method("include?", "member?")
def includes(rt: Runtime, self: Value, wanted: Value) -> bool:
    return bool(_passing(rt, self, _equals(rt, wanted), 1))


@ENUMERABLE.iterator("find", "detect")
def find(rt: Runtime, self: Value, if_none: Value = None, *, block: Proc) -> Value:
    found = _passing(rt, self, lambda *values: truthy(block.call(packed(values))), 1)
    return found[0][1] if found else None if if_none is None else rt.send(if_none, "call")


@ENUMERABLE.method("find_index")
def find_index(rt: Runtime, self: Value, wanted: Value = UNSET, *, block: Proc | None = None) -> Value:
    if wanted is UNSET and block is None:
        return enumerator(rt, self, "find_index")
    found = _passing(rt, self, _test(rt, UNSET, block) if wanted is UNSET else _equals(rt, wanted), 1)
    return found[0][0] if found else None


@ENUMERABLE.method("count")
def count(rt: Runtime, self: Value, wanted: Value = UNSET, *, block: Proc | None = None) -> int:
    if wanted is UNSET and block is None:
        return len(elements(rt, self))
    return sum(gather(rt, self, _test(rt, UNSET, block) if wanted is UNSET else _equals(rt, wanted)))


@ENUMERABLE.method("first")
def first(rt: Runtime, self: Value, count: Value = UNSET) -> Value:
    return array.first(rt, take(rt, self, 1)) if count is UNSET else take_first(rt, self, count)


@ENUMERABLE.method("take")
def take_first(rt: Runtime, self: Value, count: Value) -> RArray:
    return take(rt, self, amount(rt, count, "attempt to take negative size"))


@ENUMERABLE.iterator("take_while")
def take_while(rt: Runtime, self: Value, *, block: Proc) -> RArray:
    taken = RArray()
    walk(rt, self, lambda *values: taken.append(packed(values)) if truthy(block.call(*values)) else STOP)
    return taken


@ENUMERABLE.method("drop")
def drop(rt: Runtime, self: Value, count: Value) -> RArray:
    start = amount(rt, count, "attempt to drop negative size")
    return RArray(elements(rt, self)[start:])


@ENUMERABLE.iterator("drop_while")
def drop_while(rt: Runtime, self: Value, *, block: Proc) -> RArray:
    return _kept(rt, self, from_first_failure(block.call))


def from_first_failure(call: Visitor) -> Callable[[Value], bool]:
    """A test that passes the first element that `call` turns down, and all after it unasked."""
    begun = False

    def has_begun(item: Value) -> bool:
        nonlocal begun
        begun = begun or not truthy(call(item))
        return begun

    return has_begun


@ENUMERABLE.method("inject", "reduce")
def inject(
    rt: Runtime, self: Value, memo: Value = UNSET, operator: Value = UNSET, *, block: Proc | None = None
) -> Value:
    if block is None and operator is UNSET:
        if memo is UNSET:
            raise rt.error("ArgumentError", "wrong number of arguments (given 0, expected 1..2)")
        memo, operator = UNSET, memo
    combine = block.call if block and operator is UNSET else _sender(rt, rt.name(operator))

    def visit(*values: Value) -> None:
        nonlocal memo
        memo = packed(values) if memo is UNSET else combine(memo, packed(values))

    walk(rt, self, visit)
    return None if memo is UNSET else memo


def _sender(rt: Runtime, name: str) -> Visitor:
    return lambda left, right: rt.send(left, name, right)


@ENUMERABLE.method("sum")
def total(rt: Runtime, self: Value, start: Value = 0, *, block: Proc | None = None) -> Value:
    terms = [term for _, term in with_results(rt, self, block)] if block else elements(rt, self)
    items = [start, *terms]
    kinds = set(map(type, items))
    if kinds == {int}:
        return sum(items)
    if kinds <= {int, float} and math.isfinite(sum(abs(to_float(item)) for item in items)):
        return math.fsum(items)  # Ruby too makes up for rounding errors
    return inject(rt, RArray(items), block=Proc(_sender(rt, "+")))


@ENUMERABLE.method("zip")
def zipped(rt: Runtime, self: Value, *others: Value, block: Proc | None = None) -> RArray | None:
    items = elements(rt, self)
    columns = [column_for_zip(rt, other, len(items)) for other in others]
    rows = RArray(
        [RArray([item, *[array.at(rt, each, at) for each in columns]]) for at, item in enumerate(items)]
    )
    if block is None:
        return rows
    array.each(rt, rows, block=block)
    return None


def column_for_zip(rt: Runtime, source: Value, length: int) -> RArray:
    column = array.as_array(rt, source)
    if column is None and not rt.responds_to(source, "each"):
        raise rt.error("TypeError", f"wrong argument type {rt.class_name(source)} (must respond to :each)")
    return take(rt, source, length) if column is None else column
