"""Objects and types as a catalog has them: the name of a class, and the attributes that are not defaults."""

from __future__ import annotations

import math

from trueup.model.diagnostics import UnsupportedError
from trueup.puppet.types.aliases import Alias
from trueup.puppet.types.base import ANY, Bounds, Type, Wrapper
from trueup.puppet.types.callables import CallableType
from trueup.puppet.types.containers import ArrayType, CollectionType, HashType, StructType, TupleType
from trueup.puppet.types.objects import Instance, ObjectType
from trueup.puppet.types.references import ClassType, ResourceType
from trueup.puppet.types.scalars import (
    BooleanType,
    EnumType,
    IntegerType,
    NumericType,
    PatternType,
    RegexpType,
    StringType,
)
from trueup.puppet.types.times import TimeType
from trueup.puppet.types.unions import SensitiveType, VariantType
from trueup.puppet.types.values import RichValue, Value

_STRUCT_ELEMENT = "Pcore::StructElement"


def fields_of(value: RichValue) -> tuple[str, dict[str, Value]]:
    if isinstance(value, Instance):
        return value.type.name, value.values if value.type.name == _STRUCT_ELEMENT else value.given()
    if isinstance(value, Alias) and not value.is_recursive:
        return "Pcore::TypeAliasType", {"name": value.name, "type_expr": None, "resolved_type": value.target}
    if isinstance(value, CallableType) and value.arguments is not None:
        fields = {
            "param_types": value.arguments,
            "block_type": value.block,
            "return_type": _unless_any(value.returns),
        }
        return "Pcore::CallableType", fields
    if not isinstance(value, Type) or isinstance(value, (Alias, ObjectType)):
        raise UnsupportedError(f"putting the type {value.literal()} in a catalog is not supported")
    fields = {name: field for name, field in _attributes(value).items() if field is not None}
    kind_of_type = next(each for each in type(value).__mro__ if each.__name__.endswith("Type"))
    return f"Pcore::{kind_of_type.__name__}", fields


def _attributes(type_: Type) -> dict[str, Value]:
    match type_:
        case NumericType(bounds=(low, high)):
            return {"from": low if math.isfinite(low) else None, "to": high if math.isfinite(high) else None}
        case TimeType():
            return dict(zip(("from", "to"), type_.limits(), strict=True))
        case StringType(size=size, value=text):
            return {"size_type_or_value": _size(size) or text}
        case EnumType(values=values, ignores_case=ignores_case):
            return {"values": values, "case_insensitive": ignores_case or None}
        case PatternType(regexps=regexps):
            return {"patterns": [RegexpType(regexp) for regexp in regexps]}
        case RegexpType(regexp=regexp):
            return {"pattern": regexp and regexp.without_slashes()}
        case BooleanType() | SensitiveType():
            return {}  # Puppet leaves their parameter out
        case Wrapper(inner=inner):
            return {"type": inner}
        case VariantType(types=types):
            return {"types": list(types)}
        case CollectionType():
            return {"size_type": _size(type_.size), **_item_types(type_)}
        case ResourceType():
            return {"type_name": type_.type_name, "title": type_.title}
        case ClassType():
            return {"class_name": type_.class_name}
    if type_.parameters():
        raise UnsupportedError(f"putting the type {type_} in a catalog is not supported")
    return {}


def _item_types(type_: CollectionType) -> dict[str, Value]:
    match type_:
        case ArrayType():
            return {"element_type": _unless_any(type_.element)}
        case HashType():
            return {"key_type": _unless_any(type_.key), "value_type": _unless_any(type_.value)}
        case TupleType():
            return {"types": list(type_.types)}
        case StructType():
            element = ObjectType(_STRUCT_ELEMENT)
            pairs = [{"key_type": f.key_type(name), "value_type": f.type} for name, f in type_.fields.items()]
            return {"elements": [Instance(element, pair) for pair in pairs]}
    return {}


def _size(size: Bounds | None) -> Type | None:
    return IntegerType(size) if size else None


def _unless_any(type_: Type) -> Type | None:
    return None if type_ is ANY else type_
