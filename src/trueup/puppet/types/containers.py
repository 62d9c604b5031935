"""The types of arrays and hashes: Collection, Array, Hash, Tuple and Struct."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from trueup.puppet.types.base import ANY, ANY_SIZE, NO_ITEMS, UNDEF, UNIT, Bounds, Type, exactly, written_size
from trueup.puppet.types.scalars import StringType
from trueup.puppet.types.unions import NotUndefType, OptionalType, variant_of
from trueup.puppet.types.values import Value


class CollectionType(Type):
    __slots__ = ("size",)

    def __init__(self, size: Bounds | None = None) -> None:
        self.size = size

    def sizes(self) -> Bounds:
        """How many items an instance may have, whether or not that was written."""
        return self.size or ANY_SIZE

    def is_instance(self, value: Value) -> bool:
        return isinstance(value, (list, dict)) and (self.size is None or self.size.holds(len(value)))

    def accepts_single(self, other: Type) -> bool:
        return isinstance(other, CollectionType) and self.sizes().covers(other.sizes())

    def parameters(self) -> Sequence[Value]:
        return written_size(self.size)

    def generalized(self) -> Type:
        return CollectionType()

    def element_type(self) -> Type:
        return ANY


class ArrayType(CollectionType):
    __slots__ = ("_check", "element")

    def __init__(self, element: Type = ANY, size: Bounds | None = None) -> None:
        self.size = size
        self.element = UNIT if size == NO_ITEMS else element
        self._check = None if element is ANY else element.is_instance

    def is_instance(self, value: Value) -> bool:
        return (
            isinstance(value, list)
            and (self.size is None or self.size.holds(len(value)))
            and (self._check is None or all(map(self._check, value)))
        )

    def accepts_single(self, other: Type) -> bool:
        if isinstance(other, TupleType):
            return super().accepts_single(other) and all(map(self.element.accepts, other.types))
        return (
            isinstance(other, ArrayType)
            and super().accepts_single(other)
            and self.element.accepts(other.element)
        )

    def parameters(self) -> Sequence[Value]:
        if self.size == NO_ITEMS:
            return 0, 0
        return () if self.element is ANY and self.size is None else (self.element, *written_size(self.size))

    def generalized(self) -> Type:
        return ArrayType(self.element.generalized())

    def element_type(self) -> Type:
        return self.element


class TupleType(CollectionType):
    """An array with a type for each place. The last type also serves for any further items."""

    __slots__ = ("types",)

    def __init__(self, types: Iterable[Type] = (), size: Bounds | None = None) -> None:
        self.types = tuple(types)
        self.size = size

    def sizes(self) -> Bounds:
        return self.size or (exactly(len(self.types)) if self.types else ANY_SIZE)

    def type_at(self, index: int) -> Type:
        return self.types[min(index, len(self.types) - 1)] if self.types else ANY

    def is_instance(self, value: Value) -> bool:
        return (
            isinstance(value, list)
            and self.sizes().holds(len(value))
            and all(self.type_at(index).is_instance(item) for index, item in enumerate(value))
        )

    def accepts_single(self, other: Type) -> bool:
        if not isinstance(other, (TupleType, ArrayType)) or not self.sizes().covers(other.sizes()):
            return False
        if isinstance(other, ArrayType):
            reached = int(min(len(self.types), other.sizes().high))
            return all(place.accepts(other.element) for place in self.types[:reached])
        return all(self.type_at(index).accepts(place) for index, place in enumerate(other.types))

    def parameters(self) -> Sequence[Value]:
        return (*self.types, *written_size(self.size)) if self.types else ()

    def generalized(self) -> Type:
        return TupleType([place.generalized() for place in self.types], self.size)

    def element_type(self) -> Type:
        return variant_of(self.types)


class HashType(CollectionType):
    __slots__ = ("key", "value")

    def __init__(self, key: Type = ANY, value: Type = ANY, size: Bounds | None = None) -> None:
        self.size = size
        self.key, self.value = (UNIT, UNIT) if size == NO_ITEMS else (key, value)

    def is_instance(self, value: Value) -> bool:
        # What need not be checked is not touched: a hash of facts records each read.
        return (
            isinstance(value, dict)
            and (self.size is None or self.size.holds(len(value)))
            and (self.key is ANY or all(map(self.key.is_instance, value)))
            and (self.value is ANY or all(map(self.value.is_instance, value.values())))
        )

    def accepts_single(self, other: Type) -> bool:
        if isinstance(other, StructType):
            return super().accepts_single(other) and all(
                self.key.is_instance(name) and self.value.accepts(field.type)
                for name, field in other.fields.items()
            )
        return (
            isinstance(other, HashType)
            and super().accepts_single(other)
            and self.key.accepts(other.key)
            and self.value.accepts(other.value)
        )

    def parameters(self) -> Sequence[Value]:
        if self.size == NO_ITEMS:
            return 0, 0
        if self.key is ANY and self.value is ANY and self.size is None:
            return ()
        return self.key, self.value, *written_size(self.size)

    def generalized(self) -> Type:
        return self if self.size == NO_ITEMS else HashType(self.key.generalized(), self.value.generalized())

    def element_type(self) -> Type:
        return TupleType([self.key, self.value], exactly(2))


class Field(NamedTuple):
    """One entry of a Struct."""

    type: Type
    optional: bool  # whether the key may be absent

    def key_type(self, name: str) -> Type:
        key = StringType(value=name)
        return OptionalType(key) if self.optional else key

    def written_key(self, name: str) -> Value:
        """Just the name, where the type of the value implies whether it is optional."""
        if self.optional == self.type.accepts(UNDEF):
            return name
        return self.key_type(name) if self.optional else NotUndefType(self.key_type(name))


class StructType(CollectionType):
    __slots__ = ("fields", "required")

    def __init__(self, fields: dict[str, Field] | None = None) -> None:
        self.size = None
        self.fields = fields or {}
        self.required = [name for name, field in self.fields.items() if not field.optional]

    def sizes(self) -> Bounds:
        return exactly(len(self.fields))

    def is_instance(self, value: Value) -> bool:
        if not isinstance(value, dict):
            return False
        for name, item in value.items():
            field = self.fields.get(name)
            if field is None or not field.type.is_instance(item):
                return False
        return all(map(value.__contains__, self.required))

    def accepts_single(self, other: Type) -> bool:
        if isinstance(other, HashType):
            return Bounds(len(self.required), len(self.fields)).covers(other.sizes()) and all(
                self.fields[name].type.accepts(other.value) and StringType().accepts(other.key)
                for name in self.required
            )
        return (
            isinstance(other, StructType)
            and all(name in other.required for name in self.required)
            and all(
                name in self.fields and self.fields[name].type.accepts(field.type)
                for name, field in other.fields.items()
            )
        )

    def parameters(self) -> Sequence[Value]:
        written = {field.written_key(name): field.type for name, field in self.fields.items()}
        return (written,) if written else ()

    def identity(self) -> Hashable:
        return tuple(self.fields.items())

    def generalized(self) -> Type:
        return StructType({name: Field(f.type.generalized(), f.optional) for name, f in self.fields.items()})

    def element_type(self) -> Type:
        keys = variant_of(field.key_type(name) for name, field in self.fields.items())
        return TupleType([keys, variant_of(field.type for field in self.fields.values())], exactly(2))


ARRAY = ArrayType()
HASH = HashType()
EMPTY_ARRAY = ArrayType(size=NO_ITEMS)
EMPTY_HASH = HashType(size=NO_ITEMS)
