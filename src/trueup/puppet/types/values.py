"""The runtime values that plain Python has no class for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, TypeGuard

from trueup.ruby.formats import regexps

if TYPE_CHECKING:
    from trueup.puppet.types.base import Type

Value = Any
Member = Callable[[list[Value]], Value]

MIN_INTEGER = -(2**63)
MAX_INTEGER = 2**63 - 1


def is_integer(value: Value) -> TypeGuard[int]:
    return isinstance(value, int) and value is not True and value is not False


def is_number(value: Value) -> TypeGuard[float]:
    return isinstance(value, (int, float)) and value is not True and value is not False


class BinaryText(str):
    """A String that Ruby code gave in its binary encoding. Puppet writes one in a catalog as a Binary."""

    __slots__ = ()


def as_derived(text: str, source: str) -> str:
    """Text that was made from binary text is binary too."""
    return BinaryText(text) if type(source) is BinaryText else text


def as_joined(text: str, parts: Sequence[Value]) -> str:
    """Joined text has the encoding of the first part that is not ASCII, or else of the first part."""
    strings = (part for part in parts if isinstance(part, str) and not part.isascii())
    return as_derived(text, next(strings, parts[0] if parts else ""))


class RichValue:
    """A value that is not plain data. `str()` gives what it interpolates as."""

    __slots__ = ()
    is_scalar: ClassVar[bool] = False

    def infer(self) -> Type:
        """The type of this value."""
        raise NotImplementedError

    def infer_detailed(self) -> Type:
        return self.infer()

    def literal(self) -> str:
        """How it is written among the parameters of a type."""
        return f"'{self}'"

    def inspect(self) -> str:
        """What Ruby's `inspect` gives, and so the format `%p`."""
        return str(self)

    def member(self, name: str) -> Member | None:
        """What `$value.name(...)` calls, if the value has such a member."""
        return None

    def compare(self, other: Value) -> int | None:
        """Negative, zero or positive; None if the two have no order."""
        return None

    def covers(self, value: Value) -> bool:
        """Whether `value` matches this one as an option of a case."""
        return bool(self == value)

    def calculate(self, operator: str, other: Value, reflected: bool) -> Value:
        """`self OPERATOR other`, or the other way round if reflected. None if that has no meaning."""
        return None

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self}>"


class Default(RichValue):
    """The class of the literal `default`."""

    __slots__ = ()

    def infer(self) -> Type:
        from trueup.puppet.types.base import DEFAULT_TYPE

        return DEFAULT_TYPE

    def literal(self) -> str:
        return "default"

    def inspect(self) -> str:
        return ":default"

    def covers(self, value: Value) -> bool:
        return True

    def __str__(self) -> str:
        return "default"

    def __reduce__(self) -> str:
        return "DEFAULT"


DEFAULT = Default()

REGEXP_FLAGS = {"i": regexps.IGNORECASE, "m": regexps.MULTILINE, "x": regexps.EXTENDED}


class Regexp(RichValue):
    """A regular expression in Ruby's syntax. It is compiled when it is first used."""

    __slots__ = ("flags", "pattern", "search", "source")
    is_scalar = True

    def __init__(self, source: str, flags: str = "") -> None:
        self.source = source
        self.flags = "".join(flag for flag in REGEXP_FLAGS if flag in flags) if flags else ""
        self.pattern = regexps.pattern(source, sum(REGEXP_FLAGS[flag] for flag in self.flags))
        self.search = self.pattern.search

    @classmethod
    def checked(cls, source: str, flags: str = "") -> Regexp:
        """One whose syntax is known to be right."""
        regexp = cls(source, flags)
        regexp.pattern.check()
        return regexp

    @property
    def _is_plain(self) -> bool:
        # Ruby counts the fixed encoding of a pattern that is not ASCII among its options.
        return not self.flags and self.source.isascii()

    def without_slashes(self) -> str:
        if self._is_plain:
            return self.source
        unset = "".join(flag for flag in REGEXP_FLAGS if flag not in self.flags)
        return f"(?{self.flags}{'-' if unset else ''}{unset}:{self.source})"

    def infer(self) -> Type:
        from trueup.puppet.types.scalars import RegexpType

        return RegexpType(self)

    def literal(self) -> str:
        return str(self)

    def __str__(self) -> str:
        return self.pattern.inspect() if self._is_plain else f"/{self.pattern.embedded()}/"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Regexp) and self.source == other.source and self.flags == other.flags

    def __hash__(self) -> int:
        return hash(self.source)

    def __reduce__(self) -> tuple[type[Regexp], tuple[str, str]]:
        return Regexp, (self.source, self.flags)


class VersionSet(RichValue):
    """The base of SemVerRange, so that `=~` and `in` can know one without loading its module."""

    __slots__ = ()
