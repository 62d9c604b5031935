"""What every type can do, and the few types that all others refer to."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from trueup.model.diagnostics import TrueupError
from trueup.puppet.types.keys import fingerprint
from trueup.puppet.types.text import literal, write_collection
from trueup.puppet.types.values import DEFAULT, RichValue, Value


class Bounds(NamedTuple):
    """A closed range of numbers or sizes. An open end is an infinity."""

    low: float = -math.inf
    high: float = math.inf

    @classmethod
    def between(cls, low: Value = DEFAULT, high: Value = DEFAULT) -> Bounds:
        bounds = cls(-math.inf if low is DEFAULT else low, math.inf if high is DEFAULT else high)
        if bounds.low > bounds.high:
            raise TrueupError(f"a range cannot start at {literal(low)} and end at {literal(high)}")
        return bounds

    def holds(self, number: float) -> bool:
        return self.low <= number <= self.high

    def covers(self, other: Bounds) -> bool:
        return self.low <= other.low and other.high <= self.high

    def span(self, other: Bounds) -> Bounds:
        return Bounds(min(self.low, other.low), max(self.high, other.high))

    def as_size(self) -> Bounds:
        return Bounds(max(self.low, 0), max(self.high, 0))

    def written(self) -> list[Value]:
        """As the parameters of a type."""
        low = DEFAULT if self.low == -math.inf else self.low
        if self.high != math.inf:
            return [low, self.high]
        return [] if low is DEFAULT else [low]


UNBOUNDED = Bounds()
ANY_SIZE = Bounds(0)
NO_ITEMS = Bounds(0, 0)


def exactly(count: float) -> Bounds:
    return Bounds(count, count)


def written_size(size: Bounds | None) -> list[Value]:
    return size.written() if size else []


class Type(RichValue):
    """A Puppet data type. Types are immutable, and are values themselves."""

    __slots__ = ()

    @property
    def name(self) -> str:
        return type(self).__name__.removesuffix("Type")

    def is_instance(self, value: Value) -> bool:
        raise NotImplementedError

    def accepts(self, other: Type) -> bool:
        """Whether every instance of `other` is an instance of this type."""
        return other.fits(self)

    def fits(self, target: Type) -> bool:
        """The other half of `accepts`: types that stand for several others take themselves apart here."""
        return target.accepts_single(self)

    def accepts_single(self, other: Type) -> bool:
        """`accepts`, for a type that is no alias, Variant or Optional."""
        return isinstance(other, type(self))

    def parameters(self) -> Sequence[Value]:
        """What is written between the brackets."""
        return ()

    def narrowed(self, arguments: list[Value]) -> Type:
        """`self[arguments]`, for the rarer types that the table in `parameters` leaves out."""
        raise TrueupError(f"the type {self.literal()} takes no parameters")

    def identity(self) -> Hashable:
        """What tells it from other types of its class."""
        return fingerprint(list(self.parameters()))

    def generalized(self) -> Type:
        """Without the sizes, ranges and exact values."""
        return self

    def element_type(self) -> Type | None:
        """What iterating over an instance yields, if that can be done."""
        return None

    def named(self, name: str) -> Type:
        """Itself, but for an Object type, which takes the name that it is defined under."""
        return self

    @property
    def resolved(self) -> Type:
        """Itself, unless it is an alias."""
        return self

    def write(self, expanded: frozenset[str] | None) -> str:
        """As source. Aliases are spelled out if `expanded` is given, but for those that it already names."""

        def write_part(part: Value) -> str:
            if isinstance(part, Type):
                return part.write(expanded)
            return write_collection(part, write_part) if isinstance(part, (list, dict)) else literal(part)

        parameters = list(self.parameters())
        return self.name + write_collection(parameters, write_part) if parameters else self.name

    def infer(self) -> Type:
        return TypeType(self)

    def literal(self) -> str:
        return self.write(None)

    def covers(self, value: Value) -> bool:
        return self.is_instance(value)

    def __str__(self) -> str:
        return self.write(None)

    def __eq__(self, other: object) -> bool:
        return self is other or (type(other) is type(self) and self.identity() == other.identity())

    def __hash__(self) -> int:
        return hash((type(self), self.identity()))


class AnyType(Type):
    __slots__ = ()

    def is_instance(self, value: Value) -> bool:
        return True

    def accepts(self, other: Type) -> bool:
        return True

    def accepts_single(self, other: Type) -> bool:
        return True


class UnitType(AnyType):
    """The type of the elements of an empty collection: it accepts, and fits, everything."""

    __slots__ = ()

    def fits(self, target: Type) -> bool:
        return True


class UndefType(Type):
    __slots__ = ()

    def is_instance(self, value: Value) -> bool:
        return value is None


class DefaultType(Type):
    __slots__ = ()

    def is_instance(self, value: Value) -> bool:
        return value is DEFAULT


class Wrapper(Type):
    """A type whose one, optional, parameter is another type."""

    __slots__ = ("inner",)

    def __init__(self, inner: Type | None = None) -> None:
        self.inner = inner

    def parameters(self) -> Sequence[Value]:
        return () if self.inner is None else (self.inner,)

    def identity(self) -> Hashable:
        return self.inner

    def generalized(self) -> Type:
        return self if self.inner is None else type(self)(self.inner.generalized())

    def accepts_single(self, other: Type) -> bool:
        if not isinstance(other, type(self)):
            return False
        return self.inner is None or (other.inner is not None and self.inner.accepts(other.inner))


class TypeType(Wrapper):
    __slots__ = ()

    def is_instance(self, value: Value) -> bool:
        return isinstance(value, Type) and (self.inner is None or self.inner.accepts(value))


ANY = AnyType()
UNIT = UnitType()
UNDEF = UndefType()
DEFAULT_TYPE = DefaultType()
