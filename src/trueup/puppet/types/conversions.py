"""`new`: makes an instance of a type from other values."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from trueup.model.diagnostics import TrueupError
from trueup.puppet.types.aliases import RICH_DATA
from trueup.puppet.types.base import Type, TypeType
from trueup.puppet.types.constructors import CONSTRUCTORS, constructors_of
from trueup.puppet.types.inference import type_name
from trueup.puppet.types.mismatch import assert_instance
from trueup.puppet.types.parser import Resolver, parse_type
from trueup.puppet.types.signatures import Signature, refusal
from trueup.puppet.types.text import quote
from trueup.puppet.types.unions import NotUndefType, OptionalType
from trueup.puppet.types.values import Value


def new(target: Type, arguments: Sequence[Value], resolve: Resolver | None = None) -> Value:
    """`resolve` finds the aliases that are named in a string given to `Type()`."""
    if isinstance(target.resolved, InitType):
        return target.resolved.create(arguments, resolve)
    if len(arguments) == 1 and target.is_instance(arguments[0]):
        return arguments[0]
    result = _construct(target.resolved, arguments, resolve)
    assert_instance(target, result, f"the conversion to {target.name}")
    return result


def _construct(target: Type, arguments: Sequence[Value], resolve: Resolver | None) -> Value:
    if isinstance(target, (OptionalType, NotUndefType)) and target.inner is not None:
        return _construct(target.inner.resolved, arguments, resolve)
    if isinstance(target, NotUndefType) and len(arguments) == 1:
        return arguments[0]
    if isinstance(target, TypeType) and len(arguments) == 1 and isinstance(arguments[0], str):
        return parse_type(arguments[0], resolve)
    if create := _creator_of_objects(target):
        return create(arguments)
    constructors = _constructors(target)
    for signature, construct in constructors:
        if signature.accepts(arguments):
            return construct(*arguments)
    if len(arguments) == 1:
        (source,) = arguments
        shown = (
            f"the string {quote(source)}"
            if isinstance(source, str)
            else f"a value of the type {type_name(source)}"
        )
        raise TrueupError(f"{target.name}() cannot convert {shown}")
    raise refusal(target.name, [signature for signature, _ in constructors], arguments)


def _creator_of_objects(target: Type) -> Callable[[Sequence[Value]], Value] | None:
    if type(target).__name__ in CONSTRUCTORS:
        return None
    from trueup.puppet.types.objects import OBJECT, ObjectType

    return target.create if isinstance(target, ObjectType) and target is not OBJECT else None


def _constructors(target: Type) -> Sequence[tuple[Signature, Callable[..., Value]]]:
    if type(target).__name__ not in CONSTRUCTORS:
        raise TrueupError(f"a value cannot be converted to the type {target.literal()}")
    return constructors_of(type(target).__name__)


class InitType(Type):
    """`Init[T, more...]`: whatever `T(value, more...)` takes. An array may also hold several arguments."""

    __slots__ = ("more", "target")

    def __init__(self, target: Type | None = None, more: Sequence[Value] = ()) -> None:
        self.target = target
        self.more = more

    def _takes(self, target: Type, arguments: Sequence[Value]) -> bool:
        if create := _creator_of_objects(target.resolved):
            try:
                create(arguments)
            except TrueupError:
                return False
            return True
        return any(signature.accepts(arguments) for signature, _ in _constructors(target.resolved))

    def is_instance(self, value: Value) -> bool:
        if self.target is None:
            return RICH_DATA.is_instance(value)
        return (
            self.target.is_instance(value)
            or self._takes(self.target, [value, *self.more])
            or (isinstance(value, list) and not self.more and self._takes(self.target, value))
        )

    def accepts_single(self, other: Type) -> bool:
        if isinstance(other, InitType):
            return self.target is None or (other.target is not None and self.target.accepts(other.target))
        if self.target is None:
            return RICH_DATA.accepts(other)
        signatures = [signature for signature, _ in _constructors(self.target.resolved)]
        firsts = [each.types[0] for each in signatures if each.required <= 1 + len(self.more) <= each.most]
        return any(first.accepts(other) for first in (self.target, *firsts))

    def parameters(self) -> Sequence[Value]:
        return () if self.target is None else (self.target, *self.more)

    def narrowed(self, arguments: list[Value]) -> Type:
        if not arguments or not isinstance(arguments[0], Type):
            raise TrueupError("Init[] takes a type, and then further arguments of its conversion")
        return InitType(arguments[0], arguments[1:])

    def create(self, arguments: Sequence[Value], resolve: Resolver | None) -> Value:
        if self.target is None or len(arguments) != 1:
            raise TrueupError("Init converts one value, and needs the type to convert it to: Init[Integer]")
        value = arguments[0]
        spread = isinstance(value, list) and not self.more and not self._takes(self.target, [value])
        return new(self.target, value if spread else [value, *self.more], resolve)


INIT = InitType()
