"""`group by`, and the functions that sum a group up. Only the running results are held, not the rows."""

import json
import math
import operator
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from trueup.model.diagnostics import LimitError, UnsupportedError
from trueup.model.values import Json
from trueup.server.errors import QueryError
from trueup.server.query.conditions import identity
from trueup.server.query.fields import Entity, Kind, Row, find_field
from trueup.server.query.limits import Budget

# How each function takes in one more value.
_FOLDS: Mapping[str, Callable[[Json, Json], Json] | None] = {
    "count": None,
    "sum": operator.add,
    "avg": operator.add,
    "min": min,
    "max": max,
}


class _Column(NamedTuple):
    name: str
    function: str | None  # None for a field that the rows are grouped by
    read: Callable[[Row], Json]  # None for a row that does not count


class _Tally:
    __slots__ = ("_count", "_function", "_value")

    def __init__(self, function: str | None) -> None:
        self._function, self._count = function, 0
        self._value: Json = None

    def add(self, value: Json) -> None:
        if value is None:
            return
        if not self._count and self._function != "count":
            self._value = value
        elif fold := _FOLDS.get(self._function or ""):
            self._value = fold(self._value, value)
        self._count += 1

    def result(self) -> Json:
        if self._function == "count":
            return self._count
        if self._count and self._function in ("sum", "avg") and not math.isfinite(self._value):
            raise OverflowError
        return self._value / self._count if self._count and self._function == "avg" else self._value


def is_function(column: Json) -> bool:
    return isinstance(column, list) and column[:1] == ["function"]


def grouped(
    entity: Entity, rows: Iterable[Row], columns: Json, names: Json, budget: Budget
) -> tuple[Entity, list[Row]]:
    """A row for each group, and the entity that those are of."""
    keys = [find_field(entity, name) for name in names]
    outputs = [_column(entity, column, names) for column in columns]
    if len({output.name for output in outputs}) < len(outputs):
        raise QueryError("two columns would have the same name", hint="use each function and field once")
    groups = {} if keys else {identity([]): [_Tally(output.function) for output in outputs]}
    try:
        for row in rows:
            values = [key.of(row) for key in keys]
            if (group := identity(values)) not in groups:
                budget.hold([group, *values, *[None] * len(outputs)])
                groups[group] = [_Tally(output.function) for output in outputs]
            for output, tally in zip(outputs, groups[group], strict=True):
                tally.add(output.read(row))
        summed: list[Row] = [
            {output.name: tally.result() for output, tally in zip(outputs, tallies, strict=True)}
            for tallies in groups.values()
        ]
    except OverflowError:
        raise LimitError("a number is too large to add up", hint="rule it out with a condition") from None
    return entity._replace(fields=tuple(output.name for output in outputs), kinds={}, aliases={}), summed


def _column(entity: Entity, column: Json, grouped_by: Json) -> _Column:
    match column:
        case ["function", "count"]:
            return _Column("count", "count", lambda row: True)
        case ["function", str(function), name] if function in _FOLDS:
            field = find_field(entity, name)
            if function == "count" or (field.kind is Kind.TIME and function in ("min", "max")):
                return _Column(function, function, field.of)
            return _Column(function, function, lambda row: _number(field.of(row)))
        case ["function", *call]:
            hint = f"there are {', '.join(_FOLDS)}, each of one field"
            raise UnsupportedError(f"the function {json.dumps(call)[:200]} is not supported", hint=hint)
    field = find_field(entity, column)
    if column not in grouped_by:
        raise QueryError(f"{field.name} stands beside a function, so it must be in `group by`")
    return _Column(field.name, None, field.of)


def _number(value: Json) -> Json:
    return value if type(value) in (int, float) else None
