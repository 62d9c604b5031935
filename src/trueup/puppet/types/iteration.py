"""What can be iterated over, and the Iterable and Iterator types."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence

from trueup.model.diagnostics import LimitError
from trueup.puppet.types.base import ANY, Type, TypeType, Wrapper
from trueup.puppet.types.keys import pairs_of
from trueup.puppet.types.scalars import CHARACTER, INTEGER, EnumType, IntegerType
from trueup.puppet.types.unions import variant_of
from trueup.puppet.types.values import RichValue, Value, is_integer

MAX_RANGE = 1_000_000
# A longer range may still be meant to end with break(), so a loop gets this far before it is refused.
_STEPS_INTO_A_HUGE_RANGE = 10_000


class ValueIterator(RichValue):
    """What `reverse_each`, `step` and `tree_each` return when they get no lambda."""

    __slots__ = ("items", "source")

    def __init__(self, items: Sequence[Value], source: Value = None) -> None:
        self.items = items
        self.source = source  # what it was made from, which decides the type of its elements

    def __iter__(self) -> Iterator[Value]:
        return iter(bounded(self.items))

    def element_type(self) -> Type:
        from trueup.puppet.types.inference import infer_detailed

        source = self.source
        if isinstance(source, ValueIterator):
            return source.element_type()
        if isinstance(source, list):
            return variant_of(map(infer_detailed, source))
        if isinstance(source, Type):
            return source.resolved
        if is_integer(source):
            return INTEGER
        return CHARACTER if isinstance(source, str) else infer_detailed(source).element_type() or ANY

    def infer(self) -> Type:
        return IteratorType(self.element_type())

    def __str__(self) -> str:
        return f"Iterator[{self.element_type().generalized()}]-Value"


def sequence_of(value: Value) -> Sequence[Value] | None:
    """The items of an Iterable, which may be a range of any length. None for other values."""
    if isinstance(value, (list, str)):
        return value
    if isinstance(value, dict):
        return pairs_of(value)
    if isinstance(value, ValueIterator):
        return value.items
    if is_integer(value):
        return range(value) if value >= 0 else None
    if not isinstance(value, Type):
        return None
    listed = value.resolved
    if isinstance(listed, IntegerType) and all(map(math.isfinite, listed.bounds)):
        return range(int(listed.bounds.low), int(listed.bounds.high) + 1)
    return listed.values if isinstance(listed, EnumType) else None


def bounded(items: Sequence[Value]) -> Iterable[Value]:
    """The items, ending soon in an error if they are a huge range."""
    return _start_of_huge(items) if isinstance(items, range) and items[MAX_RANGE:] else items


def _start_of_huge(numbers: range) -> Iterator[int]:
    yield from numbers[:_STEPS_INTO_A_HUGE_RANGE]
    raise LimitError(f"the range from {numbers[0]} to {numbers[-1]} passes the limit of {MAX_RANGE:,} steps")


def iterate(value: Value) -> Iterable[Value]:
    """The items of a value that is known to be an Iterable."""
    return value if type(value) is list else bounded(sequence_of(value) or ())


class IterableType(Wrapper):
    __slots__ = ()

    def is_instance(self, value: Value) -> bool:
        if self.inner is None or self.inner is ANY:
            return isinstance(value, (list, dict)) or sequence_of(value) is not None
        from trueup.puppet.types.inference import infer

        return self.accepts(infer(value))

    def accepts_single(self, other: Type) -> bool:
        if isinstance(other, TypeType):
            element = other.inner if sequence_of(other.inner) is not None else None
        else:
            element = other.element_type()
        return element is not None and (self.inner is None or self.inner.accepts(element))

    def element_type(self) -> Type:
        return self.inner or ANY


class IteratorType(Wrapper):
    __slots__ = ()

    def is_instance(self, value: Value) -> bool:
        return isinstance(value, ValueIterator) and (
            self.inner is None or self.inner.accepts(value.element_type())
        )

    def element_type(self) -> Type:
        return self.inner or ANY
