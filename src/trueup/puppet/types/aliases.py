"""Type aliases, which may refer to themselves, and those that are built in."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from trueup.model.diagnostics import TrueupError
from trueup.model.values import Deferred, Sensitive
from trueup.puppet.types.base import DEFAULT_TYPE, UNDEF, Type, TypeType
from trueup.puppet.types.containers import ArrayType, HashType
from trueup.puppet.types.iteration import ValueIterator
from trueup.puppet.types.normalization import normalize
from trueup.puppet.types.scalars import BINARY, NUMERIC, SCALAR, SCALAR_DATA, STRING
from trueup.puppet.types.unions import NotUndefType, OptionalType, SensitiveType, VariantType, variant_of
from trueup.puppet.types.values import RichValue, Value, is_number

_NOTHING = VariantType()


class Alias(Type):
    """A name for a type. `define` is called once, when the type is first needed.

    An Object type that is defined this way takes the name as its own.
    """

    __slots__ = ("_assumed", "_check", "_define", "_name", "_target")

    def __init__(self, name: str, define: Callable[[], Type]) -> None:
        self._name = name
        self._define = define
        self._target: Type | None = None
        self._check: Callable[[Value], bool] = self._first_check
        self._assumed: set[tuple[bool, int]] = set()

    @property
    def name(self) -> str:
        return self._name

    @property
    def target(self) -> Type:
        """What it was defined as, which may be another alias."""
        if self._target is None:
            self._target = _NOTHING  # what the definition sees when it refers to this alias
            try:
                defined = self._without_itself(self._definition(), frozenset())
                if defined == _NOTHING:
                    raise TrueupError(f"the type alias {self._name} is defined only in terms of itself")
            finally:
                self._target = None
            self._target = defined
            self._check = defined.is_instance
        return self._target

    @property
    def resolved(self) -> Type:
        return self.target.resolved

    @property
    def is_recursive(self) -> bool:
        pending: list[Value] = [self.target]
        seen: set[int] = set()
        while pending:
            part = pending.pop()
            if part is self:
                return True
            if isinstance(part, Alias) and id(part) not in seen:
                seen.add(id(part))
                pending.append(part.target)
            elif isinstance(part, (list, dict)):
                pending += part.values() if isinstance(part, dict) else part
            elif isinstance(part, Type):
                pending += part.parameters()
        return False

    def _definition(self) -> Type:
        defined = self._define()
        if not isinstance(defined, Type):
            raise TrueupError(f"the type alias {self._name} is not defined as a type")
        return normalize(defined).named(self._name)

    def _without_itself(self, type_: Type, seen: frozenset[int]) -> Type:
        """Drops the mentions of this alias that no collection guards: checking one would never end."""
        if type_ is self or id(type_) in seen:
            return _NOTHING
        if isinstance(type_, Alias) and not isinstance(type_, _BuiltinAlias):
            target = type_.target
            cleaned = self._without_itself(target, seen | {id(type_)})
            return type_ if cleaned is target else cleaned
        if isinstance(type_, VariantType):
            members = [self._without_itself(member, seen) for member in type_.types]
            return type_ if tuple(members) == type_.types else variant_of(members)
        if isinstance(type_, (OptionalType, NotUndefType)) and type_.inner is not None:
            inner = self._without_itself(type_.inner, seen)
            return type_ if inner is type_.inner else type(type_)(inner)
        return type_

    def _first_check(self, value: Value) -> bool:
        return self.target.is_instance(value)

    def is_instance(self, value: Value) -> bool:
        return self._check(value)

    def accepts(self, other: Type) -> bool:
        return self is other or self._assuming(True, other, self.target.accepts)

    accepts_single = accepts

    def fits(self, target: Type) -> bool:
        return self._assuming(False, target, lambda wider: wider.accepts(self.target))

    def _assuming(self, as_target: bool, other: Type, compare: Callable[[Type], bool]) -> bool:
        """A comparison of recursive types that comes back to itself has found no difference on the way."""
        question = as_target, id(other)
        if question in self._assumed:
            return True
        self._assumed.add(question)
        try:
            return compare(other)
        finally:
            self._assumed.discard(question)

    def element_type(self) -> Type | None:
        return self.resolved.element_type()

    def identity(self) -> Hashable:
        return self._name

    def write(self, expanded: frozenset[str] | None) -> str:
        if expanded is None or self._name in expanded:
            return self._name
        return f"{self._name} = {self.target.write(expanded | {self._name})}"

    def __str__(self) -> str:
        return str(self.resolved) if self.resolved.name == self._name else self.write(frozenset())


class _BuiltinAlias(Alias):
    """It is never spelled out, and has a check of its own that is quicker than its definition's."""

    __slots__ = ("_quick_check",)

    def __init__(self, name: str, define: Callable[[], Type], check: Callable[[Value], bool]) -> None:
        super().__init__(name, define)
        self._quick_check = check

    def _definition(self) -> Type:
        return self._define()

    def is_instance(self, value: Value) -> bool:
        return self._quick_check(value)

    def write(self, expanded: frozenset[str] | None) -> str:
        return self._name


def _is_data(value: Value) -> bool:
    if value is None or isinstance(value, (str, int, float)):
        return True
    if isinstance(value, list):
        return all(map(_is_data, value))
    return isinstance(value, dict) and all(isinstance(k, str) and _is_data(v) for k, v in value.items())


def _is_rich_key(value: Value) -> bool:
    return isinstance(value, str) or is_number(value)


def _is_rich_data(value: Value) -> bool:
    if isinstance(value, list):
        return all(map(_is_rich_data, value))
    if isinstance(value, dict):
        return all(_is_rich_key(key) and _is_rich_data(item) for key, item in value.items())
    if isinstance(value, RichValue):
        return not isinstance(value, ValueIterator)
    return value is None or isinstance(value, (str, int, float, bytes, Sensitive, Deferred))


def _define_data() -> Type:
    return VariantType([SCALAR_DATA, UNDEF, HashType(STRING, DATA), ArrayType(DATA)])


def _define_rich_data() -> Type:
    from trueup.puppet.types.objects import OBJECT
    from trueup.puppet.types.uris import URIType

    single = [SCALAR, BINARY, SensitiveType(), TypeType(), URIType(), OBJECT, UNDEF, DEFAULT_TYPE]
    return VariantType([*single, HashType(RICH_DATA_KEY, RICH_DATA), ArrayType(RICH_DATA)])


DATA: Alias = _BuiltinAlias("Data", _define_data, _is_data)
RICH_DATA: Alias = _BuiltinAlias("RichData", _define_rich_data, _is_rich_data)
RICH_DATA_KEY: Alias = _BuiltinAlias("RichDataKey", lambda: VariantType([STRING, NUMERIC]), _is_rich_key)
LOOKUP_KEY: Alias = _BuiltinAlias("Puppet::LookupKey", lambda: RICH_DATA_KEY, _is_rich_key)
LOOKUP_VALUE: Alias = _BuiltinAlias("Puppet::LookupValue", lambda: RICH_DATA, _is_rich_data)
