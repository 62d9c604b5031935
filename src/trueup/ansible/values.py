"""The values of playbooks and variables."""

import contextlib
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from trueup.model.diagnostics import Location, TrueupError
from trueup.model.values import Value

Variables = Mapping[str, Value]

_TRUE = frozenset({"y", "yes", "on", "1", "true", "t"})
_FALSE = frozenset({"n", "no", "off", "0", "false", "f", ""})


class Source(str):
    """Text that the playbook's author wrote. No other text is ever evaluated.

    Every operation on text gives a plain `str`, so whatever is made from a host's answer stays data.
    """

    location: Location

    @classmethod
    def at(cls, text: str, location: Location) -> "Source":
        source = cls(text)
        source.location = location
        return source


@dataclass(frozen=True)
class Vaulted:
    """A `!vault` value. It is decrypted when it is used."""

    reveal: Callable[[], Source]


class _Omit:
    """Takes away the argument or list item that it is the value of."""

    def __repr__(self) -> str:
        return ""


OMIT = _Omit()


def place_of(value: Value) -> Location | None:
    """Where text was written, or where a list or mapping begins."""
    if isinstance(value, (dict, list)):
        return place_of(next(iter(value), None))
    return value.location if isinstance(value, Source) else None


def piece_of(whole: str, piece: str) -> str:
    """A part of some text, trusted as far as the whole is."""
    return Source.at(piece, whole.location) if isinstance(whole, Source) else piece


def is_template(value: Value) -> bool:
    return isinstance(value, Source) and "{" in value and ("{{" in value or "{%" in value or "{#" in value)


def as_list(value: Value) -> list[Value]:
    if value is None:
        return []
    return list(value) if isinstance(value, (list, tuple)) else [value]


def as_flag(value: Value, what: str) -> bool:
    word = str(value).strip().lower()
    if value is not None and word not in _TRUE and word not in _FALSE:
        raise TrueupError(f"{what} should be true or false, not {value!r}", place_of(value))
    return word in _TRUE


def as_number(value: Value, what: str) -> float:
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        if math.isfinite(number := float(value)):
            return number
    raise TrueupError(f"{what} should be a number, not {value!r}", place_of(value))


def as_mapping(value: Value, what: str, location: Location | None = None) -> dict[Any, Value]:
    if value is not None and not isinstance(value, dict):
        raise TrueupError(f"{what} should be a mapping, not {kind_of(value)}", place_of(value) or location)
    return value or {}


def kind_of(value: Value) -> str:
    kinds = ((str, "text"), (bool, "a boolean"), ((int, float), "a number"), (dict, "a mapping"))
    return next((word for kind, word in kinds if isinstance(value, kind)), "a list" if value else "nothing")


def check_variable_name(name: Value) -> str:
    if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name)):
        raise TrueupError(f"{name!r} cannot be the name of a variable", place_of(name))
    return name


def as_json(value: Value) -> Value:
    """A rendered value as it travels to a host."""
    if isinstance(value, Mapping):
        return {key if isinstance(key, int) else str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, set)):
        return [as_json(item) for item in value]
    if value is None or isinstance(value, (int, float)):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    return value.isoformat() if hasattr(value, "isoformat") else str(value)
