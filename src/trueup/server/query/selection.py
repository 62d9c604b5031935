"""Answer a query: choose rows, group them, order them and cut a page."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from trueup.model.diagnostics import LimitError, UnsupportedError
from trueup.model.values import Json
from trueup.server import documents
from trueup.server.query import limits, pql
from trueup.server.query.conditions import Conditions, identity
from trueup.server.query.fields import Entity, Field, Kind, Row, find_field
from trueup.server.query.limits import Deadline, QueryError

_AGGREGATES: Mapping[str, Callable[[list[Json]], Json]] = {
    "count": len,
    "sum": lambda values: sum(values) if values else None,
    "avg": lambda values: sum(values) / len(values) if values else None,
    "min": lambda values: min(values, default=None),
    "max": lambda values: max(values, default=None),
}


class _Clauses(NamedTuple):
    condition: Json = None
    columns: Json = None
    group_by: Json = None
    order_by: Json = ()
    offset: int = 0
    limit: int | None = None


def parse(query: Json) -> Json:
    """The AST of PQL text, of an AST's JSON text, or of an AST."""
    if not isinstance(query, str):
        return query
    if len(query) > limits.MAX_LENGTH:
        raise LimitError(f"a query may be at most {limits.MAX_LENGTH} characters long")
    if query.lstrip().startswith("["):
        return documents.decode_shallow(query.encode(errors="backslashreplace"), "the query")
    return pql.to_ast(query)


class Selector:
    def __init__(self, entities: Mapping[str, Entity]) -> None:
        self._entities = entities
        self._deadline = Deadline()

    def select(self, query: Json, depth: int = 0) -> list[dict[str, Json]]:
        """`query` is `["from", ENTITY, ...]`."""
        entity, clauses = self._read(query)
        rows: Iterable[Row] = self._matching(entity, clauses, depth)
        columns = clauses.columns or entity.fields
        if clauses.group_by or any(map(_is_function, columns)):
            entity, rows = _grouped(entity, rows, columns, clauses.group_by or [], self._deadline)
            fields = [Field(name, name, (), Kind.PLAIN) for name in entity.fields]
        else:
            fields = [find_field(entity, name) for name in columns]
        if clauses.order_by:
            rows = _ordered(entity, fields, _bounded(rows), clauses.order_by, self._deadline)
        end = None if clauses.limit is None else clauses.offset + clauses.limit
        page = _bounded(islice(rows, clauses.offset, end))
        return [{field.name: field.of(row) for field in fields} for row in self._timed(page)]

    def count(self, query: Json) -> int:
        """How many rows there are on all pages together."""
        entity, clauses = self._read(query)
        rows: Iterable[Row] = self._matching(entity, clauses, 0)
        if clauses.group_by or any(map(_is_function, clauses.columns or ())):
            columns = clauses.columns or entity.fields
            rows = _grouped(entity, rows, columns, clauses.group_by or [], self._deadline)[1]
        return sum(1 for _ in rows)

    def _matching(self, entity: Entity, clauses: _Clauses, depth: int) -> Iterator[Row]:
        conditions = Conditions(entity, self.select, self._deadline)
        test = None if clauses.condition is None else conditions.test(clauses.condition, depth)
        return filter(test, self._timed(entity.rows(conditions.bounds)))

    def _timed(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            self._deadline.check()
            yield row

    def _read(self, query: Json) -> tuple[Entity, _Clauses]:
        match query:
            case ["from", str(name), *clauses] if name in self._entities:
                return self._entities[name], _read_clauses(clauses, _Clauses())
            case ["from", name, *_]:
                raise QueryError(
                    f"there is no entity {name!r}", hint=f"there are: {', '.join(self._entities)}"
                )
        raise QueryError('a query starts with an entity: nodes { ... }, or ["from", "nodes", ...]')


def _read_clauses(clauses: list[Json], found: _Clauses) -> _Clauses:
    for clause in clauses:
        match clause:
            case ["extract", columns, *rest] if found.columns is None:
                single = not isinstance(columns, list) or _is_function(columns)
                found = _read_clauses(rest, found._replace(columns=[columns] if single else columns))
            case ["group_by", *names]:
                found = found._replace(group_by=names)
            case ["order_by", list(orderings)]:
                found = found._replace(order_by=orderings)
            case ["limit", int(count)] if 0 <= count < 1 << 60:
                found = found._replace(limit=count)
            case ["offset", int(count)] if 0 <= count < 1 << 60:
                found = found._replace(offset=count)
            case _ if found.condition is None:
                found = found._replace(condition=clause)
            case _:
                raise QueryError(f"{json.dumps(clause)[:200]} cannot follow the query's condition")
    return found


def _is_function(column: Json) -> bool:
    return isinstance(column, list) and column[:1] == ["function"]


def _bounded(rows: Iterable[Row]) -> list[Row]:
    held = list(islice(rows, limits.MAX_ROWS + 1))
    if len(held) > limits.MAX_ROWS:
        raise LimitError(f"the query finds over {limits.MAX_ROWS} rows", hint="narrow it, or add a limit")
    return held


def _grouped(
    entity: Entity, rows: Iterable[Row], columns: Json, names: Json, deadline: Deadline
) -> tuple[Entity, list[Row]]:
    keys = [find_field(entity, name) for name in names]
    outputs = dict(_aggregate(entity, column, names) for column in columns)
    if len(outputs) < len(columns):
        raise QueryError("two columns would have the same name", hint="use each function and field once")
    groups: dict[str, list[Row]] = {} if keys else {identity([]): []}
    for row in _bounded(rows):
        deadline.check()
        groups.setdefault(identity([key.of(row) for key in keys]), []).append(row)
    try:
        summed: list[Row] = [
            {name: output(group) for name, output in outputs.items()} for group in groups.values()
        ]
    except OverflowError:
        raise LimitError("a number is too large to add up", hint="rule it out with a condition") from None
    return entity._replace(fields=tuple(outputs), kinds={}, aliases={}), summed


def _aggregate(entity: Entity, column: Json, grouped: Json) -> tuple[str, Callable[[list[Row]], Json]]:
    match column:
        case ["function", "count"]:
            return "count", len
        case ["function", str(function), name] if function in _AGGREGATES:
            field = find_field(entity, name)
            anything = function == "count" or (field.kind is Kind.TIME and function in ("min", "max"))
            return function, lambda group: _AGGREGATES[function](
                [v for v in map(field.of, group) if (v is not None if anything else type(v) in (int, float))]
            )
        case ["function", *call]:
            hint = f"there are {', '.join(_AGGREGATES)}, each of one field"
            raise UnsupportedError(f"the function {json.dumps(call)[:200]} is not supported", hint=hint)
    field = find_field(entity, column)
    if column not in grouped:
        raise QueryError(f"{field.name} stands beside a function, so it must be in `group by`")
    return field.name, lambda group: field.of(group[0])


def _ordered(
    entity: Entity, shown: list[Field], rows: list[Row], orderings: list[Json], deadline: Deadline
) -> list[Row]:
    for ordering in reversed(orderings):
        deadline.check()
        match ordering:
            case [name, "asc" | "desc" as direction]:
                pass
            case [name] | name:
                direction = "asc"
        field = next((field for field in shown if field.name == name), None) or find_field(entity, name)
        rows.sort(key=_sort_key(field), reverse=direction == "desc")
    return rows


def _sort_key(field: Field) -> Callable[[Row], tuple[int, Json]]:
    def key(row: Row) -> tuple[int, Json]:
        value = field.of(row)
        if value is None:
            return 3, 0  # last, as in PostgreSQL
        if isinstance(value, str):
            return 0, value
        return (1, value) if isinstance(value, int | float) else (2, identity([value]))

    return key
