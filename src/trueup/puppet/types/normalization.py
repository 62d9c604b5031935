"""The simplifications that Puppet applies to the definition of an alias. They show when it is printed."""

from __future__ import annotations

from collections.abc import Callable

from trueup.puppet.types.base import ANY, UNDEF, Type, Wrapper
from trueup.puppet.types.containers import (
    ARRAY,
    ArrayType,
    CollectionType,
    Field,
    HashType,
    StructType,
    TupleType,
)
from trueup.puppet.types.scalars import (
    EnumType,
    FloatType,
    IntegerType,
    NumericType,
    PatternType,
    StringType,
    TextType,
)
from trueup.puppet.types.unions import NotUndefType, OptionalType, VariantType, variant_of


def normalize(type_: Type) -> Type:
    match type_:
        case VariantType(types=[_, *_] as members):
            return _normalize_variant([normalize(member) for member in members])
        case OptionalType(inner=Type() as inner):
            return _optional(normalize(inner))
        case NotUndefType(inner=Type() as inner):
            return _not_undef(normalize(inner))
        case Wrapper(inner=Type() as inner):
            return type(type_)(normalize(inner))
        case ArrayType(element=element, size=size):
            # Puppet loses the size here, so that an alias of Array[Any, 1] accepts an empty array.
            return ARRAY if element is ANY else ArrayType(normalize(element), size)
        case HashType(key=key, value=value, size=size):
            return HashType(normalize(key), normalize(value), size)
        case TupleType(types=types, size=size):
            return TupleType(map(normalize, types), size)
        case StructType(fields=fields):
            return StructType({name: Field(normalize(f.type), f.optional) for name, f in fields.items()})
        case CollectionType():
            return CollectionType()
    return type_


def _optional(inner: Type) -> Type:
    if isinstance(inner, NotUndefType):
        return normalize(OptionalType(inner.inner))
    return inner if inner.accepts(UNDEF) else OptionalType(inner)


def _not_undef(inner: Type) -> Type:
    if isinstance(inner, OptionalType):
        return normalize(NotUndefType(inner.inner))
    return NotUndefType(inner) if inner.accepts(UNDEF) else inner


def _normalize_variant(members: list[Type]) -> Type:
    if len(members) > 1 and any(member is UNDEF or isinstance(member, OptionalType) for member in members):
        defined = [member.inner if isinstance(member, OptionalType) else member for member in members]
        return normalize(OptionalType(variant_of(each for each in defined if each and each is not UNDEF)))
    flat = variant_of(members)
    members = list(flat.types) if isinstance(flat, VariantType) else [flat]
    members = _merge(members, _is_exact_choice, lambda found: EnumType(_choices(found)))
    members = _merge(
        members, _is_caseless_choice, lambda found: EnumType(map(str.lower, _choices(found)), True)
    )
    members = _merge(members, lambda member: isinstance(member, PatternType), _one_pattern)
    return variant_of(_merge_ranges(_merge_ranges(members, IntegerType), FloatType))


def _is_exact_choice(member: Type) -> bool:
    return (
        isinstance(member, (EnumType, StringType))
        and bool(member.choices())
        and not _is_caseless_choice(member)
    )


def _is_caseless_choice(member: Type) -> bool:
    return isinstance(member, EnumType) and member.ignores_case


def _choices(members: list[Type]) -> list[str]:
    return [choice for member in members if isinstance(member, TextType) for choice in member.choices()]


def _one_pattern(members: list[Type]) -> Type:
    return PatternType(regexp for member in members for regexp in member.parameters())


def _merge(
    members: list[Type], selects: Callable[[Type], bool], join: Callable[[list[Type]], Type]
) -> list[Type]:
    selected = list(filter(selects, members))
    if len(selected) < 2:
        return members
    return [*(member for member in members if not selects(member)), join(selected)]


def _merge_ranges(members: list[Type], kind: type[NumericType]) -> list[Type]:
    pending = [member.bounds for member in members if isinstance(member, kind)]
    count, gap = len(pending), 1 if kind is IntegerType else 0
    merged: list[Type] = []
    while pending:
        current, apart = pending.pop(), []
        for other in pending:
            if other.low <= current.high + gap and current.low <= other.high + gap:
                current = current.span(other)
            else:
                apart.append(other)
        merged.append(kind(current))
        pending = apart
    return members if len(merged) == count else merged + [m for m in members if not isinstance(m, kind)]
