"""Array: reading, searching and deriving new arrays. What Enumerable does as well is left to it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from trueup.ruby.core.arguments import amount, dig_further, out_of_range, range_bounds, section
from trueup.ruby.core.iteration import enumerator
from trueup.ruby.core.ordering import order_of
from trueup.ruby.core.string_bytes import is_ascii
from trueup.ruby.methods import Methods
from trueup.ruby.values import UNSET, UTF_8, Proc, RArray, RObject, RRange, RString, Value, to_key, truthy

if TYPE_CHECKING:
    from trueup.ruby.modules import RModule
    from trueup.ruby.runtime import Runtime

ARRAY = Methods()


@ARRAY.singleton("allocate")
def allocate(rt: Runtime, cls: RModule) -> RArray:
    return literal(rt, cls)


@ARRAY.singleton("[]")
def literal(rt: Runtime, cls: RModule, *items: Value) -> RArray:
    array = RArray(items)
    array.cls = None if cls.builtin_name == array.class_name else cls
    return array


@ARRAY.singleton("try_convert")
def try_convert(rt: Runtime, cls: RModule, value: Value) -> RArray | None:
    return as_array(rt, value)


def as_array(rt: Runtime, value: Value) -> RArray | None:
    if type(value) is RString or not isinstance(value, RObject):
        return None
    return rt.try_convert(value, RArray, "to_ary")


@ARRAY.method("length", "size")
def length(rt: Runtime, self: RArray) -> int:
    return len(self)


@ARRAY.method("empty?")
def is_empty(rt: Runtime, self: RArray) -> bool:
    return not self


@ARRAY.method("to_a")
def to_a(rt: Runtime, self: RArray) -> RArray:
    return self if rt.class_of(self).builtin_name else RArray(self)


@ARRAY.method("to_ary", "deconstruct")
def to_ary(rt: Runtime, self: RArray) -> RArray:
    return self


@ARRAY.method("[]", "slice")
def item_at(rt: Runtime, self: RArray, index: Value, count: Value = UNSET) -> Value:
    if count is UNSET and not isinstance(index, RRange):
        if isinstance(index, RObject) and rt.is_a(index, "Enumerator::ArithmeticSequence"):
            raise rt.unsupported("slicing an Array with a stepped range")
        return at(rt, self, index)
    part = section(rt, len(self), index, count)
    return None if part is None else RArray(self[part])


@ARRAY.method("at")
def at(rt: Runtime, self: RArray, index: Value) -> Value:
    position = index if type(index) is int else rt.integer(index)
    return self[position] if -len(self) <= position < len(self) else None


@ARRAY.method("fetch")
def fetch(
    rt: Runtime, self: RArray, index: Value, default: Value = UNSET, *, block: Proc | None = None
) -> Value:
    position = rt.integer(index)
    if -len(self) <= position < len(self):
        return self[position]
    if block is None and default is UNSET:
        raise rt.error("IndexError", f"index {position} outside of array bounds: {-len(self)}...{len(self)}")
    return block.call(index) if block else default


@ARRAY.method("dig")
def dig(rt: Runtime, self: RArray, index: Value, *keys: Value) -> Value:
    return dig_further(rt, at(rt, self, index), keys)


@ARRAY.method("values_at")
def values_at(rt: Runtime, self: RArray, *indexes: Value) -> RArray:
    found = RArray()
    for index in indexes:
        if not isinstance(index, RRange):
            found.append(at(rt, self, index))
            continue
        start, stop = range_bounds(rt, index, len(self))
        if start < 0:
            raise out_of_range(rt, index)
        rt.reserve(len(found) + stop - start)
        found += [at(rt, self, position) for position in range(start, stop)]
    return found


@ARRAY.method("first")
def first(rt: Runtime, self: RArray, count: Value = UNSET) -> Value:
    if count is UNSET:
        return self[0] if self else None
    return RArray(self[: amount(rt, count)])


@ARRAY.method("last")
def last(rt: Runtime, self: RArray, count: Value = UNSET) -> Value:
    if count is UNSET:
        return self[-1] if self else None
    return RArray(self[max(len(self) - amount(rt, count), 0) :])


@ARRAY.iterator("each")
def each(rt: Runtime, self: RArray, *, block: Proc) -> RArray:
    call = block.call
    for item in self:
        call(item)
    return self


@ARRAY.iterator("each_index")
def each_index(rt: Runtime, self: RArray, *, block: Proc) -> RArray:
    for position, _ in enumerate(self):
        block.call(position)
    return self


def _backwards(self: RArray) -> Iterator[tuple[int, Value]]:
    """Positions and items. Python's `reversed` would stop early if a block removed several."""
    position = len(self)
    while (position := min(position, len(self)) - 1) >= 0:
        yield position, self[position]


@ARRAY.iterator("reverse_each")
def reverse_each(rt: Runtime, self: RArray, *, block: Proc) -> RArray:
    for _, item in _backwards(self):
        block.call(item)
    return self


@ARRAY.iterator("map", "collect")
def mapped(rt: Runtime, self: RArray, *, block: Proc) -> RArray:
    call = block.call
    return RArray([call(item) for item in self])


@ARRAY.iterator("select", "filter")
def select(rt: Runtime, self: RArray, *, block: Proc) -> RArray:
    return RArray([item for item in self if truthy(block.call(item))])


@ARRAY.iterator("reject")
def reject(rt: Runtime, self: RArray, *, block: Proc) -> RArray:
    return RArray([item for item in self if not truthy(block.call(item))])


@ARRAY.method("include?")
def includes(rt: Runtime, self: RArray, wanted: Value) -> bool:
    return any(rt.equal(item, wanted) for item in self)


def _position(
    rt: Runtime, numbered: Iterable[tuple[int, Value]], wanted: Value, block: Proc | None
) -> int | None:
    for position, item in numbered:
        if truthy(block.call(item)) if block and wanted is UNSET else rt.equal(item, wanted):
            return position
    return None


@ARRAY.method("index", "find_index")
def index(rt: Runtime, self: RArray, wanted: Value = UNSET, *, block: Proc | None = None) -> Value:
    if wanted is UNSET and not block:
        return enumerator(rt, self, "index")
    return _position(rt, enumerate(self), wanted, block)


@ARRAY.method("rindex")
def rindex(rt: Runtime, self: RArray, wanted: Value = UNSET, *, block: Proc | None = None) -> Value:
    if wanted is UNSET and not block:
        return enumerator(rt, self, "rindex")
    return _position(rt, _backwards(self), wanted, block)


def row_with(rt: Runtime, rows: Iterable[Value], column: int, wanted: Value) -> RArray | None:
    for row in rows:
        if isinstance(row, RArray) and len(row) > column and rt.equal(row[column], wanted):
            return row
    return None


@ARRAY.method("assoc")
def assoc(rt: Runtime, self: RArray, key: Value) -> RArray | None:
    return row_with(rt, self, 0, key)


@ARRAY.method("rassoc")
def rassoc(rt: Runtime, self: RArray, value: Value) -> RArray | None:
    return row_with(rt, self, 1, value)


@ARRAY.method("==")
def equal(rt: Runtime, self: RArray, other: Value) -> bool:
    rt.tick()
    if not isinstance(other, RArray):
        return as_array(rt, other) is not None and rt.equal(other, self)  # a wrapper decides for itself
    return len(self) == len(other) and all(map(rt.equal, self, other))


@ARRAY.method("<=>")
def compare(rt: Runtime, self: RArray, other: Value) -> Value:
    rt.tick()
    right = as_array(rt, other)
    if right is None:
        return None
    for mine, theirs in zip(self, right, strict=False):
        result = rt.find(mine, "<=> 1f")(rt, mine, theirs)
        if type(result) is not int or result:
            return result
    return order_of(len(self), len(right))


def joined(rt: Runtime, texts: Iterable[str], separator: str) -> str:
    pieces, size = [], 0
    for text in texts:
        pieces.append(text)
        size += len(text) + len(separator)
        rt.reserve(size)
    return separator.join(pieces)


@ARRAY.method("inspect", "to_s")
def inspect(rt: Runtime, self: RArray) -> RString:
    rt.tick()
    items = rt.without_cycles("inspect", self, lambda: joined(rt, map(rt.inspect, self), ", "), lambda: "...")
    return RString(f"[{items}]")


@ARRAY.method("join")
def join(rt: Runtime, self: RArray, separator: Value = None) -> RString:
    fields = list(_fields(rt, self, ()))
    if not fields:
        return RString()
    between = RString() if separator is None else rt.convert(separator, RString, "to_str")
    text = joined(rt, [field.text for field in fields], between.text)
    encodings = (piece.encoding for piece in (fields[0], between, *fields) if not is_ascii(rt, piece))
    return RString.from_bytes(RString(text).to_bytes(), next(encodings, UTF_8))


def _fields(rt: Runtime, array: RArray, within: tuple[int, ...]) -> Iterator[RString]:
    """What `join` prints: an empty nested array counts as one empty field."""
    if id(array) in within:
        raise rt.error("ArgumentError", "recursive array join")
    for item in array:
        if (string := rt.try_convert(item, RString, "to_str")) is not None:
            yield string
        elif (nested := as_array(rt, item)) is None:
            yield RString(rt.to_s(item))
        else:
            rt.tick()
            yield from _fields(rt, nested, (*within, id(array))) if nested else (RString(),)


@ARRAY.method("flatten")
def flatten(rt: Runtime, self: RArray, depth: Value = None) -> RArray:
    flat = RArray()

    def add(array: RArray, levels: int, within: tuple[int, ...]) -> None:
        if levels < 0 and id(array) in within:
            raise rt.error("ArgumentError", "tried to flatten recursive array")
        rt.tick()
        rt.reserve(len(flat) + len(array))
        for item in array:
            if levels and (nested := as_array(rt, item)) is not None:
                add(nested, levels - 1, (*within, id(array)))
            else:
                flat.append(item)

    add(self, -1 if depth is None else rt.integer(depth), ())
    return flat


@ARRAY.method("compact")
def compact(rt: Runtime, self: RArray) -> RArray:
    return RArray([item for item in self if item is not None])


@ARRAY.method("uniq")
def uniq(rt: Runtime, self: RArray, *, block: Proc | None = None) -> RArray:
    firsts: dict[object, Value] = {}
    for item in self:
        firsts.setdefault(to_key(block.call(item) if block else item), item)
    return RArray(firsts.values())


@ARRAY.method("reverse")
def reverse(rt: Runtime, self: RArray) -> RArray:
    return RArray(reversed(self))


@ARRAY.method("rotate")
def rotate(rt: Runtime, self: RArray, count: Value = 1) -> RArray:
    cut = rt.integer(count) % (len(self) or 1)
    return RArray(self[cut:] + self[:cut])


@ARRAY.method("+")
def plus(rt: Runtime, self: RArray, other: Value) -> RArray:
    tail = rt.array(other)
    rt.reserve(len(self) + len(tail))
    return RArray([*self, *tail])


@ARRAY.method("*")
def repeat(rt: Runtime, self: RArray, times: Value) -> Value:
    if isinstance(times, RString):
        return join(rt, self, times)
    count = amount(rt, times, "argument must be non-negative")
    rt.reserve(len(self) * count)
    return RArray(self * count)


@ARRAY.method("-")
def minus(rt: Runtime, self: RArray, other: Value) -> RArray:
    return difference(rt, self, other)


@ARRAY.method("difference")
def difference(rt: Runtime, self: RArray, *others: Value) -> RArray:
    unwanted = {to_key(item) for other in others for item in rt.array(other)}
    return RArray([item for item in self if to_key(item) not in unwanted])


@ARRAY.method("&")
def both(rt: Runtime, self: RArray, other: Value) -> RArray:
    wanted = set(map(to_key, rt.array(other)))
    return RArray([item for item in uniq(rt, self) if to_key(item) in wanted])


@ARRAY.method("intersection")
def intersection(rt: Runtime, self: RArray, *others: Value) -> RArray:
    shared = RArray(self)
    for other in others:
        shared = both(rt, shared, other)
    return shared


@ARRAY.method("intersect?")
def intersects(rt: Runtime, self: RArray, other: Value) -> bool:
    return bool(both(rt, self, other))


@ARRAY.method("|")
def either(rt: Runtime, self: RArray, other: Value) -> RArray:
    return union(rt, self, other)


@ARRAY.method("union")
def union(rt: Runtime, self: RArray, *others: Value) -> RArray:
    return uniq(rt, RArray([item for array in (self, *others) for item in rt.array(array)]))
