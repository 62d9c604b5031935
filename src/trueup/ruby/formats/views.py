"""How the YAML and JSON writers see values that are not plain Python ones."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from trueup.model.diagnostics import UnsupportedError


class Pairs(NamedTuple):
    """A mapping whose keys need not be hashable."""

    pairs: list[tuple[object, object]]

    def items(self) -> list[tuple[object, object]]:
        return self.pairs


class Verbatim(NamedTuple):
    """A value that is already written in the target format."""

    text: str
    tag: str | None = None


# Turns one value into a plain one or a class above. What that value holds is viewed in its turn.
View = Callable[[Any], object]

_PLAIN = (str, int, float, bool, type(None), list, dict, bytes)


def viewed(value: object, view: View | None) -> object:
    return value if view is None or type(value) in _PLAIN else view(value)


def unwritable(value: object, language: str) -> UnsupportedError:
    return UnsupportedError(f"writing a {type(value).__name__} as {language} is not supported")
