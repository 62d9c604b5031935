"""Going through whatever has `each`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Final

from trueup.ruby.errors import Jump
from trueup.ruby.values import Proc, RArray, RRange, Value, symbol

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime

STOP: Final = object()  # a visitor returns it to end the walk

# A range or an enumerator takes no memory and may have no end, so what is collected from one is bounded.
MAX_COLLECTED = 1_000_000

Visitor = Callable[..., Value]


def check_collected(rt: Runtime, count: float) -> None:
    if count > MAX_COLLECTED:
        raise rt.limit_error(
            f"a range or enumerator would give more than the limit of {MAX_COLLECTED:,} elements"
        )


def packed(values: Sequence[Value]) -> Value:
    """One `yield`'s values as a single element."""
    return values[0] if len(values) == 1 else RArray(values) if values else None


def walk(rt: Runtime, source: Value, visit: Visitor, *arguments: Value) -> None:
    """Calls `visit` with the values of each `yield`, until it returns STOP."""
    if type(source) is RArray and source.cls is None and not arguments:
        for item in source:
            if visit(item) is STOP:
                break
        return
    tag, match_slot = object(), rt.match_slot

    def step(*values: Value) -> Value:
        rt.tick()
        # What `grep` matches belongs to its caller, and not to an `each` that is written in Ruby.
        inner_slot, rt.match_slot = rt.match_slot, match_slot
        try:
            result = visit(*values)
        finally:
            rt.match_slot = inner_slot
        if result is STOP:
            raise Jump(tag, None)
        return result

    try:
        rt.send(source, "each", *arguments, block=Proc(step))
    except Jump as jump:
        if jump.tag is not tag:
            raise


def gather(rt: Runtime, source: Value, make: Visitor, *arguments: Value) -> RArray:
    """What `make` gives for each `yield`."""
    found = RArray()

    def visit(*values: Value) -> None:
        found.append(make(*values))
        check_collected(rt, len(found))

    walk(rt, source, visit, *arguments)
    return found


def elements(rt: Runtime, source: Value) -> RArray:
    """All of them, in an array that the caller must not change."""
    if type(source) is RArray and source.cls is None:
        return source
    if type(source) is RRange:
        return rt.array(rt.send(source, "to_a"))
    return gather(rt, source, lambda *values: packed(values))


def with_results(rt: Runtime, source: Value, block: Proc) -> list[tuple[Value, Value]]:
    """Each element with the block's answer, asked while the source is still at that element."""
    if type(source) in (RArray, RRange) and source.cls is None:
        return [(item, block.call(item)) for item in elements(rt, source)]
    return gather(rt, source, lambda *values: (item := packed(values), block.call(item)))


def take(rt: Runtime, source: Value, count: int) -> RArray:
    found = RArray()

    def visit(*values: Value) -> Value:
        found.append(packed(values))
        check_collected(rt, len(found))
        return STOP if len(found) == count else None

    if count:
        walk(rt, source, visit)
    return found


def yield_all(rt: Runtime, receiver: Value, values: Iterable[Value], block: Proc) -> Value:
    """The body of a method such as `each`, which ends by giving its receiver."""
    for value in values:
        rt.tick()
        block.call(value)
    return receiver


def enumerator(rt: Runtime, receiver: Value, name: str, *args: Value) -> Value:
    """What a method gives when it is called without its block."""
    return rt.send(receiver, "to_enum", symbol(name), *args)
