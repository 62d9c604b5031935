"""Says why a value is not an instance of a type. What is Sensitive is never shown."""

from __future__ import annotations

import math

from trueup.model.diagnostics import TrueupError
from trueup.puppet.types.base import Bounds, Type
from trueup.puppet.types.containers import ArrayType, CollectionType, HashType, StructType, TupleType
from trueup.puppet.types.inference import type_name
from trueup.puppet.types.scalars import EnumType, NumericType, PatternType, StringType
from trueup.puppet.types.text import literal
from trueup.puppet.types.unions import NotUndefType, OptionalType, VariantType
from trueup.puppet.types.values import Value, is_number

_LONGEST_SHOWN = 240


def assert_instance(expected: Type, value: Value, subject: str) -> None:
    if not expected.is_instance(value):
        raise TrueupError(f"{subject} {describe_mismatch(expected, value)}")


def describe_mismatch(expected: Type, value: Value) -> str:
    """Such as `expects an Integer value, got String` or `at ['ports'][1] expects ...`."""
    path = ""
    while step := _step_inside(expected, value):
        key, expected, value = step
        path += f"[{_shown(key)}]"
    return f"at {path} {_describe(expected, value)}" if path else _describe(expected, value)


def _alternatives(expected: Type) -> list[Type]:
    type_ = expected.resolved
    if isinstance(type_, VariantType):
        return [each for member in type_.types for each in _alternatives(member)]
    if isinstance(type_, (OptionalType, NotUndefType)) and type_.inner is not None:
        return _alternatives(type_.inner)
    return [type_]


def _only_collection(expected: Type, value: Value) -> CollectionType | None:
    """The type that the value must have been meant as, if there is just one of its shape."""
    if not isinstance(value, (list, dict)):
        return None
    kinds = (ArrayType, TupleType) if isinstance(value, list) else (HashType, StructType)
    candidates = [each for each in _alternatives(expected) if isinstance(each, kinds)]
    return candidates[0] if len(candidates) == 1 else None


def _step_inside(expected: Type, value: Value) -> tuple[Value, Type, Value] | None:
    """The first item that is at fault: its key, its type and itself."""
    collection = _only_collection(expected, value)
    if collection is None:
        return None
    for key, item in enumerate(value) if isinstance(value, list) else value.items():
        wanted = _item_type(collection, key)
        if wanted and not wanted.is_instance(item):
            return key, wanted, item
    return None


def _item_type(collection: CollectionType, key: Value) -> Type | None:
    if isinstance(collection, StructType):
        return collection.fields[key].type if key in collection.fields else None
    if isinstance(collection, TupleType):
        return collection.type_at(key)
    return collection.value if isinstance(collection, HashType) else collection.element_type()


def _describe(expected: Type, value: Value) -> str:
    collection = _only_collection(expected, value)
    if collection is not None:
        return _describe_shape(collection, value)
    written = _shown(expected)
    if str(expected).startswith(f"{written} = "):  # an alias that is not built in
        written += f" ({_shown(expected.resolved)})"
    return f"expects {_article(written)} {written} value, got {_actual(expected, value)}"


def _describe_shape(collection: CollectionType, value: Value) -> str:
    if isinstance(collection, StructType):
        for key in value:
            if key not in collection.fields:
                return f"has the unknown key {_shown(key)}"
        return f"lacks the key {next(_shown(name) for name in collection.required if name not in value)}"
    if isinstance(collection, HashType):
        for key in value:
            if not collection.key.is_instance(key):
                return f"has a key that {_describe(collection.key, key)}"
    amount = _amount(collection.sizes())
    return f"expects {amount} item{'' if amount.split()[-1] == '1' else 's'}, got {len(value)}"


def _actual(expected: Type, value: Value) -> str:
    """The value itself only where its kind was right."""
    alternatives = _alternatives(expected)
    if isinstance(value, str):
        if any(isinstance(each, (EnumType, PatternType)) for each in alternatives):
            return _shown(value)
        if any(isinstance(each, StringType) for each in alternatives):
            return f"a String of length {len(value)}"
    if is_number(value) and any(isinstance(each, NumericType) for each in alternatives):
        return f"{type_name(value)} {literal(value)}"
    return type_name(value)


def _amount(size: Bounds) -> str:
    if size.low == size.high:
        return str(size.low)
    return f"at least {size.low}" if size.high == math.inf else f"{size.low} to {size.high}"


def _article(word: str) -> str:
    return "an" if word[0] in "AEIO" or word.startswith("Un") else "a"


def _shown(value: Value) -> str:
    text = literal(value)
    return text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "..."
