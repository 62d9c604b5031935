"""The types of single values: numbers, strings, booleans and regular expressions."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence

from trueup.puppet.types.base import ANY_SIZE, UNBOUNDED, Bounds, Type, exactly, written_size
from trueup.puppet.types.text import fold_case
from trueup.puppet.types.values import Regexp, RichValue, Value


class ScalarType(Type):
    __slots__ = ()

    def is_instance(self, value: Value) -> bool:
        return isinstance(value, (str, int, float)) or (isinstance(value, RichValue) and value.is_scalar)


class ScalarDataType(ScalarType):
    __slots__ = ()

    def is_instance(self, value: Value) -> bool:
        return isinstance(value, (str, int, float))


class NumericType(ScalarDataType):
    __slots__ = ("_high", "_low", "bounds")

    def __init__(self, bounds: Bounds = UNBOUNDED) -> None:
        self.bounds = bounds
        self._low, self._high = bounds

    def is_instance(self, value: Value) -> bool:
        return isinstance(value, (int, float)) and value is not True and value is not False

    def accepts_single(self, other: Type) -> bool:
        return isinstance(other, type(self)) and self.bounds.covers(other.bounds)

    def parameters(self) -> Sequence[Value]:
        return self.bounds.written()

    def generalized(self) -> Type:
        return type(self)()


class IntegerType(NumericType):
    __slots__ = ()

    def is_instance(self, value: Value) -> bool:
        return (
            isinstance(value, int)
            and value is not True
            and value is not False
            and self._low <= value <= self._high
        )

    def element_type(self) -> Type:
        return INTEGER


class FloatType(NumericType):
    __slots__ = ()

    def is_instance(self, value: Value) -> bool:
        return isinstance(value, float) and self._low <= value <= self._high


class BooleanType(ScalarDataType):
    __slots__ = ("value",)

    def __init__(self, value: bool | None = None) -> None:
        self.value = value

    def is_instance(self, value: Value) -> bool:
        return (value is True or value is False) and (self.value is None or self.value is value)

    def accepts_single(self, other: Type) -> bool:
        return isinstance(other, BooleanType) and self.value in (None, other.value)

    def parameters(self) -> Sequence[Value]:
        return () if self.value is None else (self.value,)

    def generalized(self) -> Type:
        return BOOLEAN


class TextType(ScalarDataType):
    """What String, Enum and Pattern have in common."""

    __slots__ = ()

    def choices(self) -> Sequence[str]:
        """All its instances, if they can be listed."""
        return ()

    def lengths(self) -> Bounds:
        sizes = [len(choice) for choice in self.choices()]
        return Bounds(min(sizes), max(sizes)) if sizes else ANY_SIZE

    def accepts_choices_of(self, other: Type) -> bool:
        return (
            isinstance(other, TextType)
            and bool(other.choices())
            and all(map(self.is_instance, other.choices()))
        )


class StringType(TextType):
    """Strings of some length. Inference also gives it one exact `value`, which is never written."""

    __slots__ = ("size", "value")

    def __init__(self, size: Bounds | None = None, value: str | None = None) -> None:
        self.size = size
        self.value = value

    def is_instance(self, value: Value) -> bool:
        if not isinstance(value, str):
            return False
        size = self.size
        if size is not None:
            return size[0] <= len(value) <= size[1]
        return self.value is None or self.value == value

    def choices(self) -> Sequence[str]:
        return () if self.value is None else (self.value,)

    def lengths(self) -> Bounds:
        return self.size or super().lengths()

    def accepts_single(self, other: Type) -> bool:
        if self.value is not None:
            return self.accepts_choices_of(other) and not (isinstance(other, EnumType) and other.ignores_case)
        return isinstance(other, TextType) and self.lengths().covers(other.lengths())

    def parameters(self) -> Sequence[Value]:
        return written_size(self.size)

    def identity(self) -> Hashable:
        return self.size, self.value

    def generalized(self) -> Type:
        return STRING

    def element_type(self) -> Type:
        return CHARACTER


class EnumType(TextType):
    __slots__ = ("_members", "ignores_case", "values")

    def __init__(self, values: Iterable[str] = (), ignores_case: bool = False) -> None:
        self.values = sorted(set(values))
        self.ignores_case = ignores_case
        self._members = frozenset(map(fold_case, self.values) if ignores_case else self.values)

    def is_instance(self, value: Value) -> bool:
        return isinstance(value, str) and (fold_case(value) if self.ignores_case else value) in self._members

    def choices(self) -> Sequence[str]:
        return self.values

    def accepts_single(self, other: Type) -> bool:
        if not self.values:
            return isinstance(other, TextType)
        if isinstance(other, EnumType) and other.ignores_case and not self.ignores_case:
            return False
        return self.accepts_choices_of(other)

    def parameters(self) -> Sequence[Value]:
        return [*self.values, True] if self.ignores_case else self.values

    def generalized(self) -> Type:
        return StringType(self.lengths()) if self.values else STRING

    def element_type(self) -> Type:
        return CHARACTER


class PatternType(TextType):
    __slots__ = ("regexps",)

    def __init__(self, regexps: Iterable[Regexp] = ()) -> None:
        self.regexps = tuple(dict.fromkeys(regexps))

    def is_instance(self, value: Value) -> bool:
        if not isinstance(value, str):
            return False
        for regexp in self.regexps:
            if regexp.search(value):
                return True
        return not self.regexps

    def accepts_single(self, other: Type) -> bool:
        if not self.regexps:
            return isinstance(other, TextType)
        return self == other or self.accepts_choices_of(other)

    def parameters(self) -> Sequence[Value]:
        return self.regexps

    def identity(self) -> Hashable:
        return frozenset(self.regexps)


class RegexpType(ScalarType):
    __slots__ = ("regexp",)

    def __init__(self, regexp: Regexp | None = None) -> None:
        self.regexp = regexp

    def is_instance(self, value: Value) -> bool:
        return isinstance(value, Regexp) and self.regexp in (None, value)

    def accepts_single(self, other: Type) -> bool:
        return isinstance(other, RegexpType) and self.regexp in (None, other.regexp)

    def parameters(self) -> Sequence[Value]:
        return () if self.regexp is None else (self.regexp,)


class BinaryType(Type):
    __slots__ = ()

    def is_instance(self, value: Value) -> bool:
        return isinstance(value, bytes)


SCALAR = ScalarType()
SCALAR_DATA = ScalarDataType()
NUMERIC = NumericType()
INTEGER = IntegerType()
FLOAT = FloatType()
BOOLEAN = BooleanType()
STRING = StringType()
CHARACTER = StringType(exactly(1))
BINARY = BinaryType()
