"""Narrows a type by the parameters between its brackets: `Integer[1, 10]`."""

from __future__ import annotations

from collections.abc import Callable

from trueup.model.diagnostics import TrueupError
from trueup.puppet.types.base import ANY, UNDEF, UNIT, Bounds, Type, TypeType, Wrapper
from trueup.puppet.types.callables import CallableType, RuntimeType
from trueup.puppet.types.containers import ArrayType, CollectionType, Field, HashType, StructType, TupleType
from trueup.puppet.types.inference import type_name
from trueup.puppet.types.iteration import IterableType, IteratorType
from trueup.puppet.types.operators import flatten
from trueup.puppet.types.references import ClassType
from trueup.puppet.types.scalars import (
    BooleanType,
    EnumType,
    FloatType,
    IntegerType,
    PatternType,
    RegexpType,
    StringType,
)
from trueup.puppet.types.unions import NotUndefType, OptionalType, SensitiveType, VariantType, variant_of
from trueup.puppet.types.values import DEFAULT, Regexp, Value, is_integer, is_number

# A builder returns None if the arguments do not have the form that its usage says.
Builder = Callable[[list[Value]], Type | None]


def parameterize(base: Type, arguments: list[Value]) -> Type:
    entry = _BUILDERS.get(type(base))
    if entry is None:
        return base.narrowed(arguments)
    build, usage = entry
    result = build(arguments if build is _callable else flatten(arguments)) if arguments else None
    if result is None:
        raise TrueupError(
            f"{base.name}[] takes {usage}; got {', '.join(map(type_name, arguments)) or 'nothing'}"
        )
    return result


def _is_limit(value: Value) -> bool:
    return value is DEFAULT or is_integer(value)


def _size(arguments: list[Value]) -> Bounds | None:
    if len(arguments) == 1 and isinstance(arguments[0], IntegerType):
        return arguments[0].bounds.as_size()
    if 1 <= len(arguments) <= 2 and all(map(_is_limit, arguments)):
        return Bounds.between(*arguments).as_size()
    return None


def _types_and_size(arguments: list[Value]) -> tuple[list[Type], Bounds | None] | None:
    count = len(arguments)
    while count and _is_limit(arguments[count - 1]):
        count -= 1
    types, limits = arguments[:count], arguments[count:]
    if len(limits) > 2 or not all(isinstance(each, Type) for each in types):
        return None
    return types, _size(limits)


def _integer(arguments: list[Value]) -> Type | None:
    return (
        IntegerType(Bounds.between(*arguments))
        if len(arguments) <= 2 and all(map(_is_limit, arguments))
        else None
    )


def _float(arguments: list[Value]) -> Type | None:
    if len(arguments) > 2 or not all(each is DEFAULT or is_number(each) for each in arguments):
        return None
    return FloatType(Bounds.between(*(each if each is DEFAULT else float(each) for each in arguments)))


def _sized(kind: Callable[[Bounds], Type]) -> Builder:
    return lambda arguments: kind(size) if (size := _size(arguments)) else None


def _boolean(arguments: list[Value]) -> Type | None:
    return BooleanType(arguments[0]) if len(arguments) == 1 and isinstance(arguments[0], bool) else None


def _enum(arguments: list[Value]) -> Type | None:
    flagged = bool(arguments) and isinstance(arguments[-1], bool)
    values = arguments[:-1] if flagged else arguments
    if not values or not all(isinstance(value, str) for value in values):
        return None
    return EnumType(values, flagged and arguments[-1])


def _pattern(arguments: list[Value]) -> Type | None:
    regexps: list[Regexp] = []
    for argument in arguments:
        if isinstance(argument, (PatternType, RegexpType)):
            regexps += argument.parameters()
        elif isinstance(argument, (str, Regexp)):
            regexps.append(Regexp.checked(argument) if isinstance(argument, str) else argument)
        else:
            return None
    return PatternType(regexps)


def _regexp(arguments: list[Value]) -> Type | None:
    match arguments:
        case [str() as source]:
            return RegexpType(Regexp.checked(source))
        case [Regexp() as regexp]:
            return RegexpType(regexp)
    return None


def _array(arguments: list[Value]) -> Type | None:
    match arguments:
        case [Type() as element]:
            return ArrayType(element)
        case [Type() as element, *limits] if size := _size(limits):
            return ArrayType(element, size)
        case [_, _] if size := _size(arguments):
            return ArrayType(ANY, size)
    return None


def _hash(arguments: list[Value]) -> Type | None:
    match arguments:
        case [Type() as key, Type() as value]:
            return HashType(key, value)
        case [Type() as key, Type() as value, *limits] if size := _size(limits):
            return HashType(key, value, size)
        case [_, _] if size := _size(arguments):
            return HashType(ANY, ANY, size)
    return None


def _tuple(arguments: list[Value]) -> Type | None:
    parts = _types_and_size(arguments)
    return TupleType(*parts) if parts and parts[0] else None


def _struct(arguments: list[Value]) -> Type | None:
    if len(arguments) != 1 or not isinstance(arguments[0], dict):
        return None
    fields = {}
    for key, value in arguments[0].items():
        name = key.inner if isinstance(key, (OptionalType, NotUndefType)) else key
        if isinstance(name, (StringType, EnumType)) and len(name.choices()) == 1:
            name = name.choices()[0]
        if not (isinstance(name, str) and name and isinstance(value, Type)):
            return None
        fields[name] = Field(
            value, value.accepts(UNDEF) if isinstance(key, str) else isinstance(key, OptionalType)
        )
    return StructType(fields)


def _variant(arguments: list[Value]) -> Type | None:
    return variant_of(arguments) if arguments and all(isinstance(each, Type) for each in arguments) else None


def _wrapping(kind: type[Wrapper], *, takes_string: bool = False) -> Builder:
    def build(arguments: list[Value]) -> Type | None:
        match arguments:
            case [Type() as inner]:
                return kind(inner)
            case [str() as text] if takes_string:
                return kind(StringType(value=text))
        return None

    return build


def _is_block(type_: Value) -> bool:
    if isinstance(type_, VariantType):
        return all(map(_is_block, type_.types))
    return _is_block(type_.inner) if isinstance(type_, OptionalType) else isinstance(type_, CallableType)


def _callable(arguments: list[Value]) -> Type | None:
    returns: Type = ANY
    if len(arguments) == 2 and isinstance(arguments[0], list) and isinstance(arguments[1], Type):
        arguments, returns = arguments
    block = arguments[-1] if arguments and _is_block(arguments[-1]) else None
    parts = _types_and_size(arguments[:-1] if block else arguments)
    if parts is None:
        return None
    types, size = parts
    if not types and size and size.high > 0:
        types = [UNIT]
    return CallableType(TupleType(types, size), block, returns)


def _runtime(arguments: list[Value]) -> Type | None:
    return (
        RuntimeType(*arguments)
        if len(arguments) == 2 and all(isinstance(a, str) for a in arguments)
        else None
    )


def _class(arguments: list[Value]) -> Type | None:
    match arguments:
        case [str() as name]:
            return ClassType(name.lower().removeprefix("::"))
    return None


_LIMITS = "a minimum and perhaps a maximum"
_BUILDERS: dict[type[Type], tuple[Builder, str]] = {
    IntegerType: (_integer, f"{_LIMITS}, each an Integer or default"),
    FloatType: (_float, f"{_LIMITS}, each a number or default"),
    StringType: (_sized(StringType), f"{_LIMITS} length"),
    CollectionType: (_sized(CollectionType), f"{_LIMITS} size"),
    BooleanType: (_boolean, "true or false"),
    EnumType: (_enum, "strings, and then perhaps true to ignore their case"),
    PatternType: (_pattern, "regular expressions or strings"),
    RegexpType: (_regexp, "one regular expression or string"),
    ArrayType: (_array, f"the type of its items, then optionally {_LIMITS} size"),
    HashType: (_hash, f"the types of its keys and its values, then optionally {_LIMITS} size"),
    TupleType: (_tuple, f"one or more types, then optionally {_LIMITS} size"),
    StructType: (_struct, "one hash from names, Optional[name] or NotUndef[name] to types"),
    VariantType: (_variant, "one or more types"),
    OptionalType: (_wrapping(OptionalType, takes_string=True), "one type or string"),
    NotUndefType: (_wrapping(NotUndefType, takes_string=True), "one type or string"),
    SensitiveType: (_wrapping(SensitiveType), "one type"),
    TypeType: (_wrapping(TypeType), "one type"),
    IterableType: (_wrapping(IterableType), "one type"),
    IteratorType: (_wrapping(IteratorType), "one type"),
    CallableType: (_callable, "the types of its arguments, their number and the type of its block"),
    RuntimeType: (_runtime, "the names of a language and of a class in it"),
    ClassType: (_class, "the name of a class"),
}
