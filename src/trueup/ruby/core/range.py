"""Range."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from trueup.ruby.core import array, numeric
from trueup.ruby.core.arguments import amount
from trueup.ruby.core.iteration import MAX_COLLECTED, check_collected, enumerator, take, yield_all
from trueup.ruby.core.ordering import compare, try_compare
from trueup.ruby.core.string import all_like, like, texts_up_to
from trueup.ruby.methods import Methods
from trueup.ruby.values import UNSET, Proc, RArray, RRange, RString, Symbol, Value, symbol, truthy

if TYPE_CHECKING:
    from trueup.ruby.modules import RModule
    from trueup.ruby.runtime import Runtime

RANGE = Methods()


def _integers(self: RRange) -> range | None:
    """The members, if both ends are Integers."""
    if type(self.begin) is int and type(self.end) is int:
        return range(self.begin, max(self.begin, self.end + (not self.exclusive)))
    return None


def _members(rt: Runtime, self: RRange) -> Iterator[Value]:
    begin, end = self.begin, self.end
    if (integers := _integers(self)) is not None:
        return iter(integers)
    if isinstance(begin, RString) and isinstance(end, RString):
        return (like(rt, begin, text) for text in texts_up_to(begin.text, end.text, self.exclusive))
    if isinstance(begin, Symbol) and isinstance(end, Symbol):
        return map(symbol, texts_up_to(begin.name, end.name, self.exclusive))
    if not rt.responds_to(begin, "succ"):
        raise rt.error("TypeError", f"can't iterate from {rt.class_name(begin)}")
    return _successors(rt, self)


def _successors(rt: Runtime, self: RRange) -> Iterator[Value]:
    value = self.begin
    while (order := -1 if self.end is None else compare(rt, value, self.end)) < 0:
        yield value
        value = rt.send(value, "succ")
    if order == 0 and not self.exclusive:
        yield value


def _as_enumerable(rt: Runtime, self: RRange, name: str, *args: Value, block: Proc | None = None) -> Value:
    """Ruby's `super`, for the cases in which a Range has no shorter way."""
    method = rt.builtin("Enumerable").find_method(name)
    assert method
    return method.invoke(rt, self, [arg for arg in args if arg is not UNSET], block)


@RANGE.constructor()
def new(rt: Runtime, cls: RModule, begin: Value, end: Value, exclusive: Value = False) -> RRange:
    if begin is not None and end is not None and try_compare(rt, begin, end) is None:
        raise rt.error("ArgumentError", "bad value for range")
    made = RRange(begin, end, truthy(exclusive))
    made.cls = None if cls.builtin_name else cls
    return made


@RANGE.method("begin")
def begin(rt: Runtime, self: RRange) -> Value:
    return self.begin


@RANGE.method("end")
def end(rt: Runtime, self: RRange) -> Value:
    return self.end


@RANGE.method("exclude_end?")
def excludes_end(rt: Runtime, self: RRange) -> bool:
    return self.exclusive


@RANGE.method("==")
def equal(rt: Runtime, self: RRange, other: Value) -> bool:
    same_kind = isinstance(other, RRange) and self.exclusive == other.exclusive
    return same_kind and rt.equal(self.begin, other.begin) and rt.equal(self.end, other.end)


@RANGE.method("to_s")
def to_s(rt: Runtime, self: RRange) -> RString:
    return RString(f"{rt.to_s(self.begin)}{'...' if self.exclusive else '..'}{rt.to_s(self.end)}")


@RANGE.method("inspect")
def inspect(rt: Runtime, self: RRange) -> RString:
    open_ended = (self.begin is None) != (self.end is None)
    ends = ["" if open_ended and value is None else rt.inspect(value) for value in (self.begin, self.end)]
    return RString(("..." if self.exclusive else "..").join(ends))


@RANGE.iterator("each")
def each(rt: Runtime, self: RRange, *, block: Proc) -> Value:
    return yield_all(rt, self, _members(rt, self), block)


@RANGE.iterator("reverse_each")
def reverse_each(rt: Runtime, self: RRange, *, block: Proc) -> Value:
    if self.end is None:
        raise rt.error("TypeError", "can't iterate from NilClass")
    return yield_all(rt, self, reversed(_integers(self) or to_a(rt, self)), block)


@RANGE.method("to_a", "entries")
def to_a(rt: Runtime, self: RRange) -> RArray:
    if self.end is None:
        raise rt.error("RangeError", "cannot convert endless range to an array")
    if type(self.begin) is int:
        check_collected(rt, size(rt, self))
    elif isinstance(self.begin, RString) and isinstance(self.end, RString):
        texts = list(
            itertools.islice(texts_up_to(self.begin.text, self.end.text, self.exclusive), MAX_COLLECTED + 1)
        )
        check_collected(rt, len(texts))
        return all_like(rt, self.begin, texts)
    integers = _integers(self)
    return RArray(_as_enumerable(rt, self, "to_a") if integers is None else integers)


@RANGE.iterator("map", "collect")
def mapped(rt: Runtime, self: RRange, *, block: Proc) -> Value:
    integers = _integers(self)
    check_collected(rt, 0 if integers is None else integers.stop - integers.start)
    return _as_enumerable(rt, self, "map", block=block)


@RANGE.method("step", "%")
def step(rt: Runtime, self: RRange, stride: Value = 1, *, block: Proc | None = None) -> Value:
    numeric.check_stride(rt, stride)
    is_numeric = rt.is_a(self.begin, "Numeric")
    if block is None:
        from trueup.ruby.core.sequence import RSequence

        return RSequence(rt, self, stride) if is_numeric else enumerator(rt, self, "step", stride)
    if compare(rt, stride, 0) < 0:
        raise rt.error("ArgumentError", "step can't be negative")
    if is_numeric:
        return yield_all(rt, self, numeric.steps(rt, self.begin, self.end, stride, self.exclusive), block)
    numeric.check_stride(rt, amount(rt, stride))
    return yield_all(rt, self, itertools.islice(_members(rt, self), 0, None, amount(rt, stride)), block)


@RANGE.method("size")
def size(rt: Runtime, self: RRange) -> Value:
    if self.begin is None and rt.is_a(self.end, "Numeric"):
        return math.inf
    if type(self.begin) not in (int, float):
        return None
    span = math.inf if self.end is None else rt.send(self.end, "-", self.begin)
    if span in (math.inf, -math.inf):
        return max(span, 0)
    return max(rt.send(span, "ceil") if self.exclusive else rt.send(span, "floor") + 1, 0)


@RANGE.method("count")
def count(rt: Runtime, self: RRange, wanted: Value = UNSET, *, block: Proc | None = None) -> Value:
    if wanted is UNSET and block is None:
        if self.begin is None or self.end is None:
            return math.inf
        if _integers(self) is not None:
            return size(rt, self)
    return _as_enumerable(rt, self, "count", wanted, block=block)


@RANGE.method("sum")
def total(rt: Runtime, self: RRange, start: Value = 0, *, block: Proc | None = None) -> Value:
    integers = _integers(self)
    if integers is None or block or type(start) is not int:
        return _as_enumerable(rt, self, "sum", start, block=block)
    return start + (integers.stop - integers.start) * (integers.start + integers.stop - 1) // 2


@RANGE.method("first")
def first(rt: Runtime, self: RRange, count: Value = UNSET) -> Value:
    if self.begin is None:
        raise rt.error("RangeError", "cannot get the first element of beginless range")
    return self.begin if count is UNSET else take(rt, self, amount(rt, count))


@RANGE.method("last")
def last(rt: Runtime, self: RRange, count: Value = UNSET) -> Value:
    if self.end is None:
        raise rt.error("RangeError", "cannot get the last element of endless range")
    if count is UNSET:
        return self.end
    integers = _integers(self)
    if integers is None:
        return array.last(rt, to_a(rt, self), count)
    return to_a(rt, RRange(max(integers.start, integers.stop - amount(rt, count)), integers.stop, True))


def _is_empty(rt: Runtime, begin: Value, end: Value, exclusive: bool) -> bool:
    if begin is None or end is None:
        return False
    order = try_compare(rt, begin, end)
    return order is None or order > 0 or (order == 0 and exclusive)


@RANGE.method("min")
def minimum(rt: Runtime, self: RRange, count: Value = UNSET, *, block: Proc | None = None) -> Value:
    if self.begin is None:
        raise rt.error("RangeError", "cannot get the minimum of beginless range")
    if block:
        return _as_enumerable(rt, self, "min", count, block=block)
    if count is not UNSET:
        return first(rt, self, count)
    return None if _is_empty(rt, self.begin, self.end, self.exclusive) else self.begin


@RANGE.method("max")
def maximum(rt: Runtime, self: RRange, count: Value = UNSET, *, block: Proc | None = None) -> Value:
    if self.end is None:
        raise rt.error("RangeError", "cannot get the maximum of endless range")
    if block or count is not UNSET or (self.exclusive and not rt.is_a(self.end, "Numeric")):
        return _as_enumerable(rt, self, "max", count, block=block)
    if _is_empty(rt, self.begin, self.end, self.exclusive):
        return None
    if self.exclusive and type(self.end) is not int:
        raise rt.error("TypeError", "cannot exclude non Integer end value")
    if self.exclusive and type(self.begin) is not int:
        raise rt.error("TypeError", "cannot exclude end value with non Integer begin value")
    return self.end - 1 if self.exclusive else self.end


@RANGE.method("minmax")
def minmax(rt: Runtime, self: RRange, *, block: Proc | None = None) -> RArray:
    return RArray((minimum(rt, self, block=block), maximum(rt, self, block=block)))


@RANGE.method("===")
def spans(rt: Runtime, self: RRange, value: Value) -> bool:
    def in_order(low: Value, high: Value, strictly: bool) -> bool:
        order = try_compare(rt, low, high)
        return order is not None and order <= -strictly

    return (self.begin is None or in_order(self.begin, value, False)) and (
        self.end is None or in_order(value, self.end, self.exclusive)
    )


@RANGE.method("cover?")
def covers(rt: Runtime, self: RRange, other: Value) -> bool:
    if not isinstance(other, RRange):
        return spans(rt, self, other)
    if _is_empty(rt, other.begin, other.end, other.exclusive):
        return False
    if not (self.begin is None if other.begin is None else spans(rt, self, other.begin)):
        return False
    if self.end is None or other.end is None:
        return self.end is None
    if not _is_empty(rt, other.end, self.end, self.exclusive and not other.exclusive):
        return True
    return other.exclusive and _integers(other) is not None and spans(rt, self, other.end - 1)


@RANGE.method("include?", "member?")
def includes(rt: Runtime, self: RRange, value: Value) -> Value:
    if any(rt.is_a(limit, "Numeric") or rt.is_a(limit, "Time") for limit in (self.begin, self.end)):
        return spans(rt, self, value)
    if self.begin is None or self.end is None:
        raise rt.error("TypeError", "cannot determine inclusion in beginless/endless ranges")
    return _as_enumerable(rt, self, "include?", value)


@RANGE.method("overlap?")
def overlaps(rt: Runtime, self: RRange, other: Value) -> bool:
    if not isinstance(other, RRange):
        raise rt.error("TypeError", f"wrong argument type {rt.class_name(other)} (expected Range)")
    pairs = itertools.product((self, other), repeat=2)
    return not any(_is_empty(rt, left.begin, right.end, right.exclusive) for left, right in pairs)


@RANGE.iterator("bsearch")
def bsearch(rt: Runtime, self: RRange, *, block: Proc) -> int | None:
    from trueup.ruby.core.array_arrangements import binary_search

    integers = _integers(self)
    if integers is None:
        raise rt.unsupported("Range#bsearch without an Integer at each end")
    return binary_search(rt, integers.start, integers.stop, block.call)
