"""Array: the methods that change it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from trueup.ruby.core import array, ordering
from trueup.ruby.core.arguments import amount, out_of_range, range_bounds, section
from trueup.ruby.methods import Methods
from trueup.ruby.values import UNSET, Proc, RArray, RRange, Value, truthy

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime

EDITS = Methods()


def become(rt: Runtime, self: RArray, items: Iterable[Value]) -> RArray:
    rt.check_frozen(self)
    self[:] = items
    return self


def _shrink_to(rt: Runtime, self: RArray, kept: RArray) -> RArray | None:
    """Gives nil if nothing was removed."""
    before = len(self)
    return self if len(become(rt, self, kept)) < before else None


@EDITS.method("initialize", private=True)
def initialize(
    rt: Runtime, self: RArray, size: Value = 0, item: Value = UNSET, *, block: Proc | None = None
) -> RArray:
    if isinstance(size, RArray) and item is UNSET:
        return become(rt, self, size)
    count = amount(rt, size)
    rt.reserve(count)
    if block:
        return become(rt, self, [block.call(position) for position in range(count)])
    return become(rt, self, [None if item is UNSET else item] * count)


@EDITS.method("replace")
def replace(rt: Runtime, self: RArray, other: Value) -> RArray:
    return become(rt, self, rt.array(other))


@EDITS.method("clear")
def clear(rt: Runtime, self: RArray) -> RArray:
    return become(rt, self, ())


@EDITS.method("<<")
def append(rt: Runtime, self: RArray, item: Value) -> RArray:
    if self.frozen:
        rt.check_frozen(self)
    self.append(item)
    return self


@EDITS.method("push", "append")
def push(rt: Runtime, self: RArray, *items: Value) -> RArray:
    _splice(rt, self, len(self), 0, items)
    return self


@EDITS.method("unshift", "prepend")
def unshift(rt: Runtime, self: RArray, *items: Value) -> RArray:
    _splice(rt, self, 0, 0, items)
    return self


@EDITS.method("concat")
def concat(rt: Runtime, self: RArray, *others: Value) -> RArray:
    return push(rt, self, *[item for other in others for item in rt.array(other)])


@EDITS.method("insert")
def insert(rt: Runtime, self: RArray, index: Value, *items: Value) -> RArray:
    rt.check_frozen(self)
    position = rt.integer(index)
    if items:
        _splice(rt, self, _from_front(rt, position, len(self) + 1), 0, items)
    return self


def _from_front(rt: Runtime, position: int, length: int) -> int:
    if position < -length:
        raise rt.error("IndexError", f"index {position} too small for array; minimum: -{length}")
    return position + length * (position < 0)


def _splice(
    rt: Runtime, self: RArray, start: int, count: int, items: list[Value] | tuple[Value, ...]
) -> None:
    rt.check_frozen(self)
    rt.reserve(max(start, len(self)) + len(items))
    if start > len(self):
        items, start = [*[None] * (start - len(self)), *items], len(self)
    self[start : start + count] = items


@EDITS.method("[]=")
def assign(rt: Runtime, self: RArray, index: Value, second: Value, third: Value = UNSET) -> Value:
    if third is not UNSET:
        value, start, count = third, _from_front(rt, rt.integer(index), len(self)), rt.integer(second)
        if count < 0:
            raise rt.error("IndexError", f"negative length ({count})")
    elif isinstance(index, RRange):
        start, stop = range_bounds(rt, index, len(self))
        if start < 0:
            raise out_of_range(rt, index)
        value, count = second, stop - start
    else:
        _splice(rt, self, _from_front(rt, rt.integer(index), len(self)), 1, (second,))
        return second
    items = array.as_array(rt, value)
    _splice(rt, self, start, count, [value] if items is None else items)
    return value


@EDITS.method("pop")
def pop(rt: Runtime, self: RArray, count: Value = UNSET) -> Value:
    rt.check_frozen(self)
    if count is UNSET:
        return self.pop() if self else None
    return cut(rt, self, max(len(self) - amount(rt, count), 0), count)


@EDITS.method("shift")
def shift(rt: Runtime, self: RArray, count: Value = UNSET) -> Value:
    return delete_at(rt, self, 0) if count is UNSET else cut(rt, self, 0, amount(rt, count))


@EDITS.method("slice!")
def cut(rt: Runtime, self: RArray, index: Value, count: Value = UNSET) -> Value:
    if count is UNSET and not isinstance(index, RRange):
        return delete_at(rt, self, index)
    rt.check_frozen(self)
    part = section(rt, len(self), index, count)
    if part is None:
        return None
    removed = RArray(self[part])
    del self[part]
    return removed


@EDITS.method("delete_at")
def delete_at(rt: Runtime, self: RArray, index: Value) -> Value:
    rt.check_frozen(self)
    position = rt.integer(index)
    return self.pop(position) if -len(self) <= position < len(self) else None


@EDITS.method("delete")
def delete(rt: Runtime, self: RArray, unwanted: Value, *, block: Proc | None = None) -> Value:
    kept: list[Value] = []
    removed: list[Value] = []
    for item in self:
        (removed if rt.equal(item, unwanted) else kept).append(item)
    if not removed:
        return block.call(unwanted) if block else None
    become(rt, self, kept)
    return removed[-1]


def _remove(rt: Runtime, self: RArray, block: Proc, when: bool) -> RArray | None:
    """Gives nil if nothing was removed. A block that leaves early still has its removals made."""
    rt.check_frozen(self)
    unwanted = set()
    try:
        for position, item in enumerate(self):
            if truthy(block.call(item)) is when:
                unwanted.add(position)
    finally:
        self[:] = [item for position, item in enumerate(self) if position not in unwanted]
    return self if unwanted else None


@EDITS.iterator("delete_if")
def delete_if(rt: Runtime, self: RArray, *, block: Proc) -> RArray:
    reject(rt, self, block=block)
    return self


@EDITS.iterator("keep_if")
def keep_if(rt: Runtime, self: RArray, *, block: Proc) -> RArray:
    select(rt, self, block=block)
    return self


@EDITS.iterator("reject!")
def reject(rt: Runtime, self: RArray, *, block: Proc) -> RArray | None:
    return _remove(rt, self, block, when=True)


@EDITS.iterator("select!", "filter!")
def select(rt: Runtime, self: RArray, *, block: Proc) -> RArray | None:
    return _remove(rt, self, block, when=False)


@EDITS.method("compact!")
def compact(rt: Runtime, self: RArray) -> RArray | None:
    return _shrink_to(rt, self, array.compact(rt, self))


@EDITS.method("uniq!")
def uniq(rt: Runtime, self: RArray, *, block: Proc | None = None) -> RArray | None:
    return _shrink_to(rt, self, array.uniq(rt, self, block=block))


@EDITS.method("flatten!")
def flatten(rt: Runtime, self: RArray, depth: Value = None) -> RArray | None:
    nested = depth != 0 and any(array.as_array(rt, item) is not None for item in self)
    become(rt, self, array.flatten(rt, self, depth))
    return self if nested else None


@EDITS.iterator("map!", "collect!")
def map_in_place(rt: Runtime, self: RArray, *, block: Proc) -> RArray:
    rt.check_frozen(self)
    for position, item in enumerate(self):
        self[position : position + 1] = [block.call(item)]
    return self


@EDITS.method("reverse!")
def reverse(rt: Runtime, self: RArray) -> RArray:
    return become(rt, self, self[::-1])


@EDITS.method("rotate!")
def rotate(rt: Runtime, self: RArray, count: Value = 1) -> RArray:
    return become(rt, self, array.rotate(rt, self, count))


@EDITS.method("sort!")
def sort(rt: Runtime, self: RArray, *, block: Proc | None = None) -> RArray:
    return become(rt, self, ordering.sort(rt, self, block))


@EDITS.iterator("sort_by!")
def sort_by(rt: Runtime, self: RArray, *, block: Proc) -> RArray:
    return become(rt, self, ordering.sort_by(rt, self, block))


@EDITS.method("fill")
def fill(rt: Runtime, self: RArray, *args: Value, block: Proc | None = None) -> RArray:
    place = args if block else args[1:]
    if len(place) > 2 or not (block or args):
        expected = "0..2" if block else "1..3"
        raise rt.error("ArgumentError", f"wrong number of arguments (given {len(args)}, expected {expected})")
    start, stop = _fill_bounds(rt, len(self), *place)
    rt.check_frozen(self)
    rt.reserve(stop)
    self += [None] * (stop - len(self))
    for position in range(start, stop):
        self[position : position + 1] = [block.call(position) if block else args[0]]
    return self


def _fill_bounds(rt: Runtime, length: int, first: Value = None, count: Value = None) -> tuple[int, int]:
    if isinstance(first, RRange):
        start, stop = range_bounds(rt, first, length)
        if start < 0:
            raise out_of_range(rt, first)
        return start, stop
    start = 0 if first is None else rt.integer(first)
    start = max(start + length, 0) if start < 0 else start
    if count is None:
        return start, length
    return (start, start + rt.integer(count)) if rt.integer(count) >= 0 else (0, 0)
