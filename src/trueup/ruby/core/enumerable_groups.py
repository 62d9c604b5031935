"""Enumerable: ordering, grouping and slicing."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from trueup.ruby.core import ordering
from trueup.ruby.core.arguments import amount
from trueup.ruby.core.iteration import elements, packed, walk, with_results
from trueup.ruby.methods import Methods
from trueup.ruby.values import UNSET, Proc, RArray, RHash, Value, symbol, to_key, truthy

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime

GROUPS = Methods()


@GROUPS.method("sort")
def sort(rt: Runtime, self: Value, *, block: Proc | None = None) -> RArray:
    return ordering.sort(rt, elements(rt, self), block)


@GROUPS.iterator("sort_by")
def sort_by(rt: Runtime, self: Value, *, block: Proc) -> RArray:
    return ordering.sort_by(rt, self, block)


def _extreme(
    rt: Runtime, ranked: Sequence[tuple[Value, Value]], direction: int, block: Proc | None = None
) -> Value:
    """The first item whose rank is highest (direction 1) or lowest (-1)."""
    best, best_rank = ranked[0] if ranked else (None, None)
    for item, rank in ranked[1:]:
        if ordering.compare(rt, rank, best_rank, block) * direction > 0:
            best, best_rank = item, rank
    return best


def _declare_extremes(name: str, direction: int) -> None:
    def leading(rt: Runtime, ordered: RArray, count: Value) -> RArray:
        return RArray(ordered[::-direction][: amount(rt, count, f"negative size ({count})")])

    @GROUPS.method(name)
    def extreme(rt: Runtime, self: Value, count: Value = None, *, block: Proc | None = None) -> Value:
        items = elements(rt, self)
        if count is None:
            return _extreme(rt, [(item, item) for item in items], direction, block)
        return leading(rt, ordering.sort(rt, items, block), count)

    @GROUPS.iterator(f"{name}_by")
    def extreme_by(rt: Runtime, self: Value, count: Value = None, *, block: Proc) -> Value:
        if count is None:
            return _extreme(rt, with_results(rt, self, block), direction)
        return leading(rt, ordering.sort_by(rt, self, block), count)


_declare_extremes("min", -1)
_declare_extremes("max", 1)


@GROUPS.method("minmax")
def minmax(rt: Runtime, self: Value, *, block: Proc | None = None) -> RArray:
    ranked = [(item, item) for item in elements(rt, self)]
    return RArray([_extreme(rt, ranked, direction, block) for direction in (-1, 1)])


@GROUPS.iterator("minmax_by")
def minmax_by(rt: Runtime, self: Value, *, block: Proc) -> RArray:
    ranked = with_results(rt, self, block)
    return RArray([_extreme(rt, ranked, direction) for direction in (-1, 1)])


@GROUPS.iterator("group_by")
def group_by(rt: Runtime, self: Value, *, block: Proc) -> RHash:
    groups = RHash()
    for item, group in with_results(rt, self, block):
        groups.table.setdefault(to_key(group), RArray()).append(item)
    return groups


@GROUPS.iterator("partition")
def partition(rt: Runtime, self: Value, *, block: Proc) -> RArray:
    sides = RArray((RArray(), RArray()))
    for item, answer in with_results(rt, self, block):
        sides[not truthy(answer)].append(item)
    return sides


@GROUPS.method("tally")
def tally(rt: Runtime, self: Value, counts: Value = UNSET) -> RHash:
    tallies = RHash() if counts is UNSET else rt.hash(counts)
    rt.check_frozen(tallies)
    for key in map(to_key, elements(rt, self)):
        tallies.table[key] = rt.integer(tallies.table.get(key, 0)) + 1
    return tallies


def _group_size(rt: Runtime, size: Value, problem: str) -> int:
    count = amount(rt, size, problem)
    if not count:
        raise rt.error("ArgumentError", problem)
    return count


@GROUPS.iterator("each_slice")
def each_slice(rt: Runtime, self: Value, size: Value, *, block: Proc) -> Value:
    count, pending = _group_size(rt, size, "invalid slice size"), RArray()

    def visit(*values: Value) -> None:
        nonlocal pending
        pending.append(packed(values))
        if len(pending) == count:
            full, pending = pending, RArray()
            block.call(full)

    walk(rt, self, visit)
    if pending:
        block.call(pending)
    return self


@GROUPS.iterator("each_cons")
def each_cons(rt: Runtime, self: Value, size: Value, *, block: Proc) -> Value:
    window: deque[Value] = deque(maxlen=_group_size(rt, size, "invalid size"))

    def visit(*values: Value) -> None:
        window.append(packed(values))
        if len(window) == window.maxlen:
            block.call(RArray(window))

    walk(rt, self, visit)
    return self


def _runs(rt: Runtime, source: Value, splits: Callable[[Value, Value], bool]) -> Value:
    """An Enumerator of runs. `splits` sees each element with the one before it, which is UNSET at first."""
    from trueup.ruby.core.enumerator import generated

    def produce(block: Proc) -> None:
        run = RArray()

        def visit(*values: Value) -> None:
            nonlocal run
            item = packed(values)
            if splits(run[-1] if run else UNSET, item) and run:
                finished, run = run, RArray()
                block.call(finished)
            run.append(item)

        walk(rt, source, visit)
        if run:
            block.call(run)

    return generated(rt, produce, like=source)


def _required(rt: Runtime, block: Proc | None) -> Proc:
    if block is None:
        raise rt.error("ArgumentError", "tried to create Proc object without a block")
    return block


@GROUPS.method("slice_when")
def slice_when(rt: Runtime, self: Value, *, block: Proc | None = None) -> Value:
    call = _required(rt, block).call
    return _runs(rt, self, lambda before, item: before is not UNSET and truthy(call(before, item)))


@GROUPS.method("chunk_while")
def chunk_while(rt: Runtime, self: Value, *, block: Proc | None = None) -> Value:
    call = _required(rt, block).call
    return _runs(rt, self, lambda before, item: before is not UNSET and not truthy(call(before, item)))


def _marker(rt: Runtime, pattern: Value, block: Proc | None) -> Callable[[Value], bool]:
    if (pattern is UNSET) == (block is None):
        raise rt.error("ArgumentError", "give either a pattern or a block")
    return lambda item: truthy(block.call(item)) if block else rt.case_equal(pattern, item)


@GROUPS.method("slice_before")
def slice_before(rt: Runtime, self: Value, pattern: Value = UNSET, *, block: Proc | None = None) -> Value:
    marks = _marker(rt, pattern, block)
    return _runs(rt, self, lambda before, item: marks(item))


@GROUPS.method("slice_after")
def slice_after(rt: Runtime, self: Value, pattern: Value = UNSET, *, block: Proc | None = None) -> Value:
    marks = _marker(rt, pattern, block)
    return _runs(rt, self, lambda before, item: before is not UNSET and marks(before))


@GROUPS.iterator("chunk")
def chunk(rt: Runtime, self: Value, *, block: Proc) -> Value:
    from trueup.ruby.core.enumerator import generated

    alone, separator = symbol("_alone"), symbol("_separator")

    def label(out: Proc) -> None:
        walk(rt, self, lambda *values: out.call(RArray((block.call(packed(values)), packed(values)))))

    def splits(before: Value, item: Value) -> bool:
        return before is UNSET or item[0] is alone or not rt.equal(before[0], item[0])

    def produce(out: Proc) -> None:
        def visit(run: RArray) -> None:
            if run[0][0] is not None and run[0][0] is not separator:
                out.call(RArray((run[0][0], RArray([item for _, item in run]))))

        walk(rt, _runs(rt, generated(rt, label), splits), visit)

    return generated(rt, produce, like=self)


@GROUPS.method("chain")
def chain(rt: Runtime, self: Value, *others: Value) -> Value:
    from trueup.ruby.core.enumerator import chained

    return chained(rt, self, *others)


@GROUPS.method("lazy")
def lazy(rt: Runtime, self: Value) -> Value:
    from trueup.ruby.core.enumerator import RLazy

    return RLazy(lambda block: rt.send(self, "each", block=block), lambda: rt.inspect(self))
