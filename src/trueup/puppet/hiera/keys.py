"""Dotted keys, such as `users."first.last".groups.0`."""

from __future__ import annotations

import enum
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Final, NamedTuple

from trueup.model.diagnostics import TrueupError
from trueup.model.values import Value

Segment = str | int

OPTIONS_KEY = "lookup_options"

_SEGMENT = r"""\s*"([^"]+)"\s*|\s*'([^']+)'\s*|([^'".]+)"""


class Absence(enum.Enum):
    """No value at all, which is not the same as undef."""

    NOT_FOUND = enum.auto()


NOT_FOUND: Final = Absence.NOT_FOUND


class HieraError(TrueupError):
    """A fault in Hiera's configuration, in its data or in a question put to it."""


class Key(NamedTuple):
    text: str
    root: str
    path: Sequence[Segment]

    @classmethod
    def parse(cls, text: str) -> Key:
        return cls(text, *split_key(text))


def split_key(key: str) -> tuple[str, Sequence[Segment]]:
    """The name to look up, and the path to follow inside its value."""
    if "." not in key and "'" not in key and '"' not in key:
        return key, ()
    return _split_dotted(key)


@lru_cache(maxsize=1024)
def _split_dotted(key: str) -> tuple[str, Sequence[Segment]]:
    if not re.fullmatch(rf"(?:{_SEGMENT})(?:\.(?:{_SEGMENT}))*", key):
        raise HieraError(
            f"the key {key!r} is malformed",
            hint="dots separate its parts, and a part that holds a dot needs quotes around it",
        )
    root, *path = (
        double or single or _bare_segment(bare.strip()) for double, single, bare in re.findall(_SEGMENT, key)
    )
    return str(root), tuple(path)


def _bare_segment(text: str) -> Segment:
    return int(text) if re.fullmatch(r"[+-]?[0-9]{1,100}", text) else text


def module_of(name: str) -> str | None:
    module, separator, _ = name.partition("::")
    return module if separator else None


def dig(value: Value, path: Sequence[Segment], key: str) -> Value:
    """What lies at the end of `path`, or NOT_FOUND."""
    for segment in path:
        if value is None or value is NOT_FOUND:
            return NOT_FOUND
        if isinstance(value, dict):
            value = value.get(segment, NOT_FOUND)
        elif isinstance(value, list) and isinstance(segment, int):
            value = value[segment] if 0 <= segment < len(value) else NOT_FOUND
        else:
            raise HieraError(f"the key {key!r} asks for {segment!r} of a value that is not a hash")
    return value


def bury(value: Value, path: Sequence[Segment]) -> Value:
    """The smallest structure in which `dig` finds `value` at `path`."""
    for segment in reversed(path):
        value = [*[None] * segment, value] if isinstance(segment, int) else {segment: value}
    return value
