"""Changeable objects that are declared by their fields, for those that a short run needs.

Elsewhere, use `dataclasses`. Importing it and generating its methods was a tenth of a quiet run.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from typing_extensions import Self, dataclass_transform
else:

    def dataclass_transform(**_options):
        return lambda cls: cls


T = TypeVar("T")


class _Fresh:
    def __init__(self, make: Callable[[], object]) -> None:
        self.make = make


def fresh(*, factory: Callable[[], T]) -> T:
    """A default that is made anew for each object."""
    return _Fresh(factory)  # type: ignore[return-value]


@dataclass_transform(field_specifiers=(fresh,))
class Fields:
    """A subclass takes its annotated names as arguments, and is compared, matched and shown by them."""

    def __init_subclass__(cls) -> None:
        names = tuple(dict.fromkeys([*getattr(cls, "__match_args__", ()), *cls.__annotations__]))
        # Generated, as `namedtuple` does it: a loop over the names would make each object four times slower.
        parameters = (f"{name}=cls.{name}" if hasattr(cls, name) else name for name in names)
        lines = [f"def __init__(self, {', '.join(parameters)}):"]
        for name in names:
            is_fresh = isinstance(getattr(cls, name, None), _Fresh)
            made = f"{name}.make() if {name} is cls.{name} else " if is_fresh else ""
            lines.append(f"    self.{name} = {made}{name}")
        namespace: dict[str, Any] = {"cls": cls}
        exec("\n".join(lines), namespace)
        cls.__init__ = namespace["__init__"]  # type: ignore[method-assign]
        cls.__match_args__ = names  # type: ignore[attr-defined,misc]

    def replace(self, **changes: Any) -> Self:
        """A copy, with other values for some fields."""
        return type(self)(**{**vars(self), **changes})

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        shown = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({shown})"
