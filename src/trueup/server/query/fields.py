"""The fields of an entity, and paths into them such as `facts.os.family`."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from datetime import UTC, datetime
from enum import Enum, auto
from typing import NamedTuple

from trueup.model.diagnostics import UnsupportedError
from trueup.model.values import Json
from trueup.server.errors import QueryError

# A value may be a function that gives it, where it is costly to load.
Row = Mapping[str, Json]


class Kind(Enum):
    PLAIN = auto()
    TIME = auto()  # text from `timestamp`, which sorts as the times do
    LIST = auto()  # a comparison holds if it does for any item
    TAGS = auto()  # the same, whatever the case


class Bounds(NamedTuple):
    """What every wanted row is known to satisfy, so that an entity need not load the others."""

    equal: Mapping[str, Collection[str | bool]] = {}  # the texts and flags that a field can hold
    earliest: Mapping[str, str] = {}  # for times

    def allows(self, field: str, value: str | bool) -> bool:
        return field not in self.equal or value in self.equal[field]


class Entity(NamedTuple):
    name: str
    fields: tuple[str, ...]
    rows: Callable[[Bounds], Iterator[Row]]
    kinds: Mapping[str, Kind] = {}
    aliases: Mapping[str, str] = {}  # further names for paths, which are not in the output


class Field(NamedTuple):
    name: str  # as it was asked for
    column: str
    path: tuple[str | int, ...]
    kind: Kind

    def of(self, row: Row) -> Json:
        value = row.get(self.column)
        value = value() if callable(value) else value
        for step in self.path:
            if isinstance(step, int):
                value = value[step] if isinstance(value, list) and step < len(value) else None
            else:
                value = value.get(step) if isinstance(value, dict) else None
        return value


def find_field(entity: Entity, name: Json) -> Field:
    match name:
        case ["parameter", str(parameter)] if "parameters" in entity.fields:
            return Field(parameter, "parameters", (parameter,), Kind.PLAIN)
        case str():
            column, dot, rest = entity.aliases.get(name, name).partition(".")
            if column in entity.fields or column in entity.aliases:
                path = _parse_path(dot + rest, name)
                return Field(name, column, path, Kind.PLAIN if path else entity.kinds.get(column, Kind.PLAIN))
    known = ", ".join(sorted({*entity.fields, *entity.aliases}))
    raise QueryError(f"{entity.name} have no field {name!r}", hint=f"they have: {known}")


def timestamp(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def parse_time(text: Json) -> float:
    try:
        moment = datetime.fromisoformat(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).timestamp()
    except (TypeError, ValueError, OverflowError):
        raise QueryError(f"{text!r} is not a time such as 2030-01-31T12:00:00Z") from None


def _parse_path(text: str, name: str) -> tuple[str | int, ...]:
    if ".match(" in text:
        raise UnsupportedError(f"match() in {name} is not supported", hint="query fact_contents with ~>")
    steps = re.findall(r'(\.(?:"((?:[^"\\]|\\.)*)"|([^."\[\]]+))|\[(\d{1,9})\])', text)
    if "".join(step[0] for step in steps) != text:
        raise QueryError(f"{name!r} is not a path such as facts.os.family")
    return tuple(
        int(index) if index else plain or quoted.replace('\\"', '"') for _, quoted, plain, index in steps
    )
