"""The types that widen or narrow others: Variant, Optional, NotUndef and Sensitive."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence

from trueup.model.values import Sensitive
from trueup.puppet.types.base import ANY, UNDEF, Type, Wrapper
from trueup.puppet.types.scalars import StringType
from trueup.puppet.types.values import Value


class VariantType(Type):
    __slots__ = ("_checks", "types")

    def __init__(self, types: Iterable[Type] = ()) -> None:
        self.types = tuple(types)
        self._checks = [member.is_instance for member in self.types]

    def is_instance(self, value: Value) -> bool:
        for check in self._checks:  # noqa: SIM110  # a generator would double the cost of the hottest check
            if check(value):
                return True
        return False

    def accepts(self, other: Type) -> bool:
        return (not self.types and isinstance(other, VariantType)) or other.fits(self)

    def fits(self, target: Type) -> bool:
        if not self.types:
            return isinstance(target, NotUndefType) and target.accepts_single(self)
        return all(target.accepts(member) for member in self.types)

    def accepts_single(self, other: Type) -> bool:
        return any(member.accepts(other) for member in self.types)

    def parameters(self) -> Sequence[Value]:
        return self.types

    def identity(self) -> Hashable:
        return frozenset(self.types)

    def generalized(self) -> Type:
        return variant_of(member.generalized() for member in self.types)


def variant_of(types: Iterable[Type]) -> Type:
    """Flat, without repeats, and no Variant at all if one type is left."""
    flat = [part for each in types for part in (each.types if isinstance(each, VariantType) else (each,))]
    distinct = list(dict.fromkeys(flat))
    return distinct[0] if len(distinct) == 1 else VariantType(distinct)


class _Qualifier(Wrapper):
    """Optional and NotUndef also take a string, as the keys of a Struct need."""

    __slots__ = ()

    def parameters(self) -> Sequence[Value]:
        if isinstance(self.inner, StringType) and self.inner.value is not None:
            return (self.inner.value,)
        return super().parameters()


class OptionalType(_Qualifier):
    __slots__ = ()

    def is_instance(self, value: Value) -> bool:
        return value is None or (self.inner is not None and self.inner.is_instance(value))

    def fits(self, target: Type) -> bool:
        return target.accepts(UNDEF) and (self.inner is None or target.accepts(self.inner))

    def accepts_single(self, other: Type) -> bool:
        return other == UNDEF or self.inner is None or self.inner.accepts(other)


class NotUndefType(_Qualifier):
    __slots__ = ()

    def __init__(self, inner: Type | None = None) -> None:
        super().__init__(None if inner == ANY else inner)

    def is_instance(self, value: Value) -> bool:
        return value is not None and (self.inner is None or self.inner.is_instance(value))

    def fits(self, target: Type) -> bool:
        if self.inner is not None and not self.inner.accepts(UNDEF):
            return target.accepts(self.inner)
        return target.accepts_single(self)

    def accepts_single(self, other: Type) -> bool:
        return not other.accepts(UNDEF) and (self.inner is None or self.inner.accepts(other))


class SensitiveType(Wrapper):
    """Its parameter is always generalized, so that a type cannot give away a secret's value or length."""

    __slots__ = ()

    def __init__(self, inner: Type | None = None) -> None:
        super().__init__(None if inner is None or inner == ANY else inner.generalized())

    def is_instance(self, value: Value) -> bool:
        return isinstance(value, Sensitive) and (self.inner is None or self.inner.is_instance(value.unwrap()))
