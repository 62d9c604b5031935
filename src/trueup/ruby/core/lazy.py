"""Enumerator::Lazy: each step is a visitor that passes its results to the next."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING

from trueup.ruby.core import array, enumerable
from trueup.ruby.core.arguments import amount
from trueup.ruby.core.enumerator import REnumerator, RLazy, RYielder, over_method
from trueup.ruby.core.iteration import STOP, Visitor, elements, packed, walk
from trueup.ruby.methods import Methods
from trueup.ruby.values import Proc, RArray, Value, to_key, truthy

if TYPE_CHECKING:
    from trueup.ruby.modules import RModule
    from trueup.ruby.runtime import Runtime

LAZY = Methods()


def _then(rt: Runtime, source: Value, label: str, make_visitor: Callable[[Visitor], Visitor]) -> RLazy:
    """`make_visitor(emit)` is called anew for each run, so that it can keep a count."""
    return RLazy(
        lambda out: walk(rt, source, make_visitor(out.call)), lambda: f"{rt.inspect(source)}:{label}"
    )


def _filtered(
    rt: Runtime, source: RLazy, label: str, make_test: Callable[[], Callable[[Value], bool]]
) -> RLazy:
    def make_visitor(emit: Visitor) -> Visitor:
        keeps = make_test()
        return lambda *values: keeps(packed(values)) and emit(*values)

    return _then(rt, source, label, make_visitor)


def _call(rt: Runtime, block: Proc | None, name: str) -> Visitor:
    if block is None:
        raise rt.error("ArgumentError", f"tried to call lazy {name} without a block")
    return block.call


@LAZY.constructor()
def new(rt: Runtime, cls: RModule, source: Value, size: Value = None, *, block: Proc | None = None) -> RLazy:
    call = _call(rt, block, "new")
    made = _then(rt, source, "each", lambda emit: lambda *values: call(RYielder(Proc(emit)), *values))
    made.size = lambda: size
    return made


@LAZY.method("map", "collect")
def mapped(rt: Runtime, self: RLazy, *, block: Proc | None = None) -> RLazy:
    call = _call(rt, block, "map")
    made = _then(rt, self, "map", lambda emit: lambda *values: emit(call(*values)))
    made.size = self.size
    return made


@LAZY.method("flat_map", "collect_concat")
def flat_map(rt: Runtime, self: RLazy, *, block: Proc | None = None) -> RLazy:
    def spread(result: Value) -> Value:
        items = result if isinstance(result, RLazy) else array.as_array(rt, result)
        return RArray((result,)) if items is None else items

    call = _call(rt, block, "flat_map")
    return _then(rt, self, "flat_map", lambda emit: lambda *values: walk(rt, spread(call(*values)), emit))


@LAZY.method("filter_map")
def filter_map(rt: Runtime, self: RLazy, *, block: Proc | None = None) -> RLazy:
    return _filtered(rt, mapped(rt, self, block=block), "select", lambda: truthy)


@LAZY.method("select", "filter", "find_all")
def select(rt: Runtime, self: RLazy, *, block: Proc | None = None) -> RLazy:
    call = _call(rt, block, "select")
    return _filtered(rt, self, "select", lambda: lambda item: truthy(call(item)))


@LAZY.method("reject")
def reject(rt: Runtime, self: RLazy, *, block: Proc | None = None) -> RLazy:
    call = _call(rt, block, "reject")
    return _filtered(rt, self, "reject", lambda: lambda item: not truthy(call(item)))


@LAZY.method("compact")
def compact(rt: Runtime, self: RLazy) -> RLazy:
    return _filtered(rt, self, "compact", lambda: lambda item: item is not None)


@LAZY.method("grep")
def grep(rt: Runtime, self: RLazy, pattern: Value, *, block: Proc | None = None) -> RLazy:
    found = _filtered(rt, self, "grep", lambda: lambda item: rt.case_equal(pattern, item))
    return mapped(rt, found, block=block) if block else found


@LAZY.method("grep_v")
def grep_v(rt: Runtime, self: RLazy, pattern: Value, *, block: Proc | None = None) -> RLazy:
    found = _filtered(rt, self, "grep_v", lambda: lambda item: not rt.case_equal(pattern, item))
    return mapped(rt, found, block=block) if block else found


@LAZY.method("uniq")
def uniq(rt: Runtime, self: RLazy, *, block: Proc | None = None) -> RLazy:
    def make_test() -> Callable[[Value], bool]:
        seen: set[object] = set()

        def is_new(item: Value) -> bool:
            before = len(seen)
            seen.add(to_key(block.call(item) if block else item))
            return len(seen) > before

        return is_new

    return _filtered(rt, self, "uniq", make_test)


@LAZY.method("take_while")
def take_while(rt: Runtime, self: RLazy, *, block: Proc | None = None) -> RLazy:
    call = _call(rt, block, "take_while")
    return _then(
        rt, self, "take_while", lambda emit: lambda *values: emit(*values) if truthy(call(*values)) else STOP
    )


@LAZY.method("drop_while")
def drop_while(rt: Runtime, self: RLazy, *, block: Proc | None = None) -> RLazy:
    call = _call(rt, block, "drop_while")
    return _filtered(rt, self, "drop_while", lambda: enumerable.from_first_failure(call))


def _numbered(rt: Runtime, source: Value, label: str, step: Callable[[Visitor, Value, int], Value]) -> RLazy:
    """`step(emit, item, position)`."""

    def make_visitor(emit: Visitor) -> Visitor:
        positions = itertools.count()
        return lambda *values: step(emit, packed(values), next(positions))

    return _then(rt, source, label, make_visitor)


@LAZY.method("take")
def take(rt: Runtime, self: RLazy, count: Value) -> RLazy:
    wanted = amount(rt, count, "attempt to take negative size")

    def step(emit: Visitor, item: Value, position: int) -> Value:
        emit(item)
        return STOP if position + 1 == wanted else None

    return _numbered(rt, self if wanted else RArray(), f"take({wanted})", step)


@LAZY.method("drop")
def drop(rt: Runtime, self: RLazy, count: Value) -> RLazy:
    skipped = amount(rt, count, "attempt to drop negative size")
    return _numbered(rt, self, f"drop({skipped})", lambda emit, item, at: at >= skipped and emit(item))


@LAZY.method("with_index", "each_with_index")
def with_index(rt: Runtime, self: RLazy, offset: Value = None, *, block: Proc | None = None) -> RLazy:
    start = 0 if offset is None else rt.integer(offset)

    def step(emit: Visitor, item: Value, position: int) -> Value:
        if block is None:
            return emit(RArray((item, start + position)))
        block.call(item, start + position)
        return emit(item)

    return _numbered(rt, self, "with_index", step)


@LAZY.method("zip")
def zipped(rt: Runtime, self: RLazy, *others: Value, block: Proc | None = None) -> Value:
    if block:
        return enumerable.zipped(rt, self, *others, block=block)
    if not all(isinstance(other, RArray) for other in others):
        raise rt.unsupported("Enumerator::Lazy#zip with anything but arrays")
    return _numbered(
        rt,
        self,
        "zip",
        lambda emit, item, at: emit(RArray([item, *[array.at(rt, each, at) for each in others]])),
    )


@LAZY.method("force")
def force(rt: Runtime, self: RLazy) -> RArray:
    return elements(rt, self)


@LAZY.method("lazy")
def lazy(rt: Runtime, self: RLazy) -> RLazy:
    return self


@LAZY.method("eager")
def eager(rt: Runtime, self: RLazy) -> REnumerator:
    return REnumerator(self.run, over_method(rt, self, "each", (), None).describe, self.size)
