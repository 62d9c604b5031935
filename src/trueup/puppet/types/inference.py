"""The type of a value, as `type()` gives it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce

from trueup.model.values import Deferred, Sensitive
from trueup.puppet.types.aliases import DATA, RICH_DATA
from trueup.puppet.types.base import ANY, UNDEF, UNIT, Type, TypeType, exactly
from trueup.puppet.types.callables import CallableType, RuntimeType
from trueup.puppet.types.containers import (
    EMPTY_ARRAY,
    EMPTY_HASH,
    ArrayType,
    Field,
    HashType,
    StructType,
    TupleType,
)
from trueup.puppet.types.references import ClassType, ResourceType
from trueup.puppet.types.scalars import (
    BINARY,
    NUMERIC,
    SCALAR,
    SCALAR_DATA,
    STRING,
    BooleanType,
    EnumType,
    FloatType,
    IntegerType,
    PatternType,
    RegexpType,
    StringType,
)
from trueup.puppet.types.unions import SensitiveType, VariantType, variant_of
from trueup.puppet.types.values import RichValue, Value


def infer(value: Value) -> Type:
    """With one type, the nearest that they have in common, for all the items of a collection."""
    if isinstance(value, str):
        return StringType(value=value)
    if isinstance(value, list):
        return ArrayType(_common_to(value), exactly(len(value)))
    if isinstance(value, dict):
        return HashType(_common_to(value), _common_to(value.values()), exactly(len(value)))
    if isinstance(value, bool):
        return BooleanType(value)
    if isinstance(value, (int, float)):
        return (IntegerType if isinstance(value, int) else FloatType)(exactly(value))
    if isinstance(value, RichValue):
        return value.infer()
    if isinstance(value, Sensitive):
        return SensitiveType(infer(value.unwrap()))
    if isinstance(value, Deferred):
        from trueup.puppet.types.objects import DEFERRED

        return DEFERRED
    if isinstance(value, bytes):
        return BINARY
    if value is None:
        return UNDEF
    return CallableType() if callable(value) else RuntimeType("python", type(value).__name__)


def infer_detailed(value: Value) -> Type:
    """With a type for each item of a collection."""
    if isinstance(value, list):
        return TupleType(map(infer_detailed, value)) if value else EMPTY_ARRAY
    if not isinstance(value, dict):
        return value.infer_detailed() if isinstance(value, RichValue) else infer(value)
    if not value:
        return EMPTY_HASH
    if all(isinstance(key, str) and key for key in value):
        return StructType({key: Field(infer_detailed(item), False) for key, item in value.items()})
    keys, values = variant_of(map(infer_detailed, value)), variant_of(map(infer_detailed, value.values()))
    return HashType(keys, values, exactly(len(value)))


def type_name(value: Value) -> str:
    """A short name of its type, for messages. It never holds the value."""
    if isinstance(value, (list, dict)):
        return "Array" if isinstance(value, list) else "Hash"
    if isinstance(value, Sensitive):
        # The full type can show the lengths of a secret's strings, or the whole of a Regexp.
        secret = value.unwrap()
        return f"Sensitive[{'Type' if isinstance(secret, Type) else type_name(secret)}]"
    inferred = infer(value)
    return str(inferred) if isinstance(inferred, TypeType) else inferred.name


def _common_to(values: Iterable[Value]) -> Type:
    items = list(values)
    if len(items) > 1 and all(isinstance(item, str) for item in items):
        # One step, where widening an Enum string by string would take quadratic time.
        return EnumType(items) if len(set(items)) > 1 else infer(items[0])
    return reduce(common_type, map(infer, items)) if items else UNIT


def common_type(first: Type, second: Type) -> Type:
    """The narrowest type that accepts both. Undef does not count."""
    if first is UNIT or first is UNDEF:
        return first if second is UNIT else second
    if second is UNIT or second is UNDEF or first.accepts(second):
        return first
    if second.accepts(first):
        return second
    if alike := _common_to_one_kind(first, second):
        return alike
    wider = (NUMERIC, SCALAR_DATA, SCALAR, DATA, RICH_DATA)
    return next((each for each in wider if each.accepts(first) and each.accepts(second)), ANY)


def _common_to_one_kind(first: Type, second: Type) -> Type | None:
    match first, second:
        case ArrayType(), ArrayType():
            return ArrayType(common_type(first.element, second.element))
        case HashType(), HashType():
            return HashType(common_type(first.key, second.key), common_type(first.value, second.value))
        case ResourceType(), ResourceType():
            return ResourceType(first.type_name if first.type_name == second.type_name else None)
        case IntegerType(), IntegerType():
            return IntegerType(first.bounds.span(second.bounds))
        case FloatType(), FloatType():
            return FloatType(first.bounds.span(second.bounds))
        case (StringType() | EnumType(), StringType() | EnumType()):
            return _common_to_texts(first, second)
        case PatternType(), PatternType():
            return PatternType(first.regexps + second.regexps)
        case VariantType(), VariantType():
            return variant_of([first, second])
        case TypeType(inner=Type() as one), TypeType(inner=Type() as other):
            return TypeType(common_type(one, other))
        case (ClassType(), ClassType()) | (RegexpType(), RegexpType()) | (CallableType(), CallableType()):
            return type(first)()
    return None


def _common_to_texts(first: StringType | EnumType, second: StringType | EnumType) -> Type:
    if first.choices() and second.choices():
        return EnumType([*first.choices(), *second.choices()])
    if isinstance(first, EnumType) or isinstance(second, EnumType):
        return EnumType()
    return StringType(first.size.span(second.size)) if first.size and second.size else STRING
