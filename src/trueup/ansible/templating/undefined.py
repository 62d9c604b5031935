"""What stands in for a value that is missing or could not be rendered, until something needs it."""

from collections.abc import Mapping, MappingView
from collections.abc import Set as AbstractSet
from typing import Any, NoReturn

from jinja2 import StrictUndefined, Undefined, UndefinedError

from trueup.ansible.values import OMIT
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Value


class UndefinedVariable(TrueupError):
    pass


class Withheld(TrueupError):
    """A run that may change nothing does not do this, since it could. The message says what it is."""


class Missing(StrictUndefined):
    """A part of it is missing too, so `a.b.c | default(1)` works without an `a`."""

    __slots__ = ()

    def __getattr__(self, name: str) -> "Missing":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __getitem__(self, key: object) -> "Missing":  # type: ignore[override]
        return self

    def __repr__(self) -> NoReturn:
        self._fail_with_undefined_error()


class Broken(Missing):
    """Rendering failed for another reason than a missing variable, so no default replaces it."""

    __slots__ = ()

    @classmethod
    def by(cls, error: TrueupError) -> "Broken":
        return cls(error.message, exc=lambda _: error)  # type: ignore[arg-type]


def missing_for(error: UndefinedError | UndefinedVariable) -> Missing:
    return Missing(error.message)


def settled(value: Value) -> Value:
    """Plain data, without what is omitted. Raises if any part is missing."""
    if isinstance(value, (str, int, float)) or value is None:
        return value
    if isinstance(value, Undefined):
        return str(value)  # only `x if false` gives one that does not raise
    if isinstance(value, Mapping):
        return {key: settled(item) for key, item in value.items() if item is not OMIT}
    if isinstance(value, (list, tuple, range, AbstractSet, MappingView)):
        items: Any = value
        return [settled(item) for item in items if item is not OMIT]
    return value
