"""What Timespan and Timestamp, and their types, have in common."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from typing import ClassVar, Self

from trueup.model.diagnostics import TrueupError
from trueup.puppet.types.base import UNBOUNDED, Bounds, Type
from trueup.puppet.types.conversions import new
from trueup.puppet.types.inference import type_name
from trueup.puppet.types.scalars import ScalarType
from trueup.puppet.types.values import DEFAULT, RichValue, Value, is_number

SECOND = 10**9


class TimeValue(RichValue):
    """A number of nanoseconds. Beside a number, it counts as seconds."""

    __slots__ = ("nanoseconds",)
    is_scalar = True

    def __init__(self, nanoseconds: int) -> None:
        self.nanoseconds = nanoseconds

    @classmethod
    def from_seconds(cls, seconds: float) -> Self:
        return cls(int(seconds * SECOND))

    def __int__(self) -> int:
        return self.nanoseconds // SECOND

    def __float__(self) -> float:
        return self.nanoseconds / SECOND

    def compare(self, other: Value) -> int | None:
        if isinstance(other, type(self)):
            return self.nanoseconds - other.nanoseconds
        if not is_number(other):
            return None
        seconds = int(self) if isinstance(other, int) else float(self)
        return (seconds > other) - (seconds < other)

    def __eq__(self, other: object) -> bool:
        return self.compare(other) == 0

    def __hash__(self) -> int:
        return hash((type(self), self.nanoseconds))


class TimeType(ScalarType):
    """Its bounds are in nanoseconds."""

    __slots__ = ("bounds",)
    value_class: ClassVar[type[TimeValue]]

    def __init__(self, bounds: Bounds = UNBOUNDED) -> None:
        self.bounds = bounds

    def is_instance(self, value: Value) -> bool:
        return isinstance(value, self.value_class) and self.bounds.holds(value.nanoseconds)

    def accepts_single(self, other: Type) -> bool:
        return isinstance(other, type(self)) and self.bounds.covers(other.bounds)

    def limits(self) -> list[TimeValue | None]:
        return [self.value_class(int(limit)) if math.isfinite(limit) else None for limit in self.bounds]

    def parameters(self) -> Sequence[Value]:
        low, high = self.limits()
        if high is None or high == low:
            return [] if low is None else [low]
        return [DEFAULT if low is None else low, high]

    def identity(self) -> Hashable:
        return self.bounds

    def generalized(self) -> Type:
        return type(self)()

    def narrowed(self, arguments: list[Value]) -> Type:
        if len(arguments) > 2:
            raise TrueupError(f"{self.name}[] takes a minimum and perhaps a maximum")
        return type(self)(Bounds.between(*map(self._limit, arguments)))

    def _limit(self, argument: Value) -> Value:
        if argument is None or argument is DEFAULT:
            return DEFAULT
        if isinstance(argument, (str, dict)) or is_number(argument):
            argument = new(type(self)(), [argument])
        if not isinstance(argument, self.value_class):
            raise TrueupError(f"{self.name}[] cannot take {type_name(argument)} as a limit")
        return argument.nanoseconds
