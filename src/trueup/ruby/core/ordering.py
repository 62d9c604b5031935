"""Comparing and sorting, and the module Comparable."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cmp_to_key
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from trueup.ruby.core.iteration import with_results
from trueup.ruby.errors import RubyError
from trueup.ruby.methods import Methods
from trueup.ruby.values import UNSET, Proc, RArray, RObject, RRange, RString, Symbol, Value, truthy

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime

COMPARABLE = Methods()

_NATIVE_ORDERS: dict[type, Callable[[Value], Any]] = {
    int: int,
    RString: attrgetter("text"),
    Symbol: attrgetter("name"),
}


def order_of(left: Any, right: Any) -> int:
    """-1, 0 or 1, by Python's own order."""
    return -1 if left < right else int(left > right)


def name_of_operand(rt: Runtime, value: Value) -> str:
    return (
        rt.class_name(value)
        if isinstance(value, RObject) and type(value) is not Symbol
        else rt.inspect(value)
    )


def comparison_failed(rt: Runtime, left: Value, right: Value) -> RubyError:
    return rt.error(
        "ArgumentError", f"comparison of {rt.class_name(left)} with {name_of_operand(rt, right)} failed"
    )


def try_compare(rt: Runtime, left: Value, right: Value) -> int | None:
    result = rt.find(left, "<=> 1f")(rt, left, right)
    return None if result is None else _sign(rt, result)


def compare(rt: Runtime, left: Value, right: Value, block: Proc | None = None) -> int:
    rt.tick()
    result = block.call(left, right) if block else rt.find(left, "<=> 1f")(rt, left, right)
    if result is None:
        raise comparison_failed(rt, left, right)
    return _sign(rt, result)


def _sign(rt: Runtime, result: Value) -> int:
    if type(result) is int:
        return result
    return 1 if truthy(rt.send(result, ">", 0)) else -truthy(rt.send(result, "<", 0))


def sort_key(rt: Runtime, values: Sequence[Value], block: Proc | None = None) -> Callable[[Value], Any]:
    """A key with which Python orders these values as Ruby would."""
    kinds = set(map(type, values))
    native = _NATIVE_ORDERS.get(kinds.pop()) if len(kinds) == 1 and block is None else None
    # Python asks whether the later value is less; Ruby puts the earlier one on the left.
    return native or cmp_to_key(lambda later, earlier: -compare(rt, earlier, later, block))


def sort(rt: Runtime, values: Sequence[Value], block: Proc | None = None) -> RArray:
    return RArray(sorted(values, key=sort_key(rt, values, block)))


def sort_by(rt: Runtime, source: Value, block: Proc) -> RArray:
    ranked = with_results(rt, source, block)
    key = sort_key(rt, [rank for _, rank in ranked])
    return RArray([item for item, _ in sorted(ranked, key=lambda pair: key(pair[1]))])


@COMPARABLE.method("==")
def equal(rt: Runtime, self: Value, other: Value) -> bool:
    return self is other or rt.without_cycles(
        "Comparable#==", self, lambda: try_compare(rt, self, other) == 0, lambda: False
    )


@COMPARABLE.method("<")
def less(rt: Runtime, self: Value, other: Value) -> bool:
    return compare(rt, self, other) < 0


@COMPARABLE.method("<=")
def at_most(rt: Runtime, self: Value, other: Value) -> bool:
    return compare(rt, self, other) <= 0


@COMPARABLE.method(">")
def greater(rt: Runtime, self: Value, other: Value) -> bool:
    return compare(rt, self, other) > 0


@COMPARABLE.method(">=")
def at_least(rt: Runtime, self: Value, other: Value) -> bool:
    return compare(rt, self, other) >= 0


@COMPARABLE.method("between?")
def is_between(rt: Runtime, self: Value, low: Value, high: Value) -> bool:
    return compare(rt, self, low) >= 0 and compare(rt, self, high) <= 0


@COMPARABLE.method("clamp")
def clamp(rt: Runtime, self: Value, low: Value, high: Value = UNSET) -> Value:
    if high is UNSET:
        if not isinstance(low, RRange):
            raise rt.error("TypeError", f"wrong argument type {rt.class_name(low)} (expected Range)")
        if low.exclusive and low.end is not None:
            raise rt.error("ArgumentError", "cannot clamp with an exclusive range")
        low, high = low.begin, low.end
    if low is not None and high is not None and compare(rt, low, high) > 0:
        raise rt.error("ArgumentError", "min argument must be less than or equal to max argument")
    if low is not None and compare(rt, self, low) < 0:
        return low
    return high if high is not None and compare(rt, self, high) > 0 else self
