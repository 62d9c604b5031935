"""Answer a query: choose rows, group them, order them and cut a page."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from typing import NamedTuple

from trueup.model.diagnostics import LimitError
from trueup.model.values import Json
from trueup.server import documents
from trueup.server.errors import QueryError
from trueup.server.query import limits, pql
from trueup.server.query.conditions import Conditions, identity
from trueup.server.query.fields import Entity, Field, Kind, Row, find_field
from trueup.server.query.grouping import grouped, is_function
from trueup.server.query.limits import Budget


class _Clauses(NamedTuple):
    condition: Json = None
    columns: Json = None
    group_by: Json = None
    order_by: Json = ()
    offset: int = 0
    limit: int | None = None


class _Held(NamedTuple):
    """What is kept of a row while others are still to be sorted in."""

    ranks: list[tuple[int, Json]]
    values: list[Json]  # one that is costly to load is still a function
    size: int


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
        self.budget = Budget()

    def select(self, query: Json, depth: int = 0) -> list[dict[str, Json]]:
        """`query` is `["from", ENTITY, ...]`."""
        entity, clauses = self._read(query)
        entity, fields, rows = self._rows(entity, clauses, depth)
        end = None if clauses.limit is None else clauses.offset + clauses.limit
        found: Iterable[list[Json]] = ([_deferred(field, row) for field in fields] for row in rows)
        if clauses.order_by:
            orderings = [_ordering(entity, fields, ordering) for ordering in clauses.order_by]
            found = self._ordered(rows, fields, orderings, end)
        page, names = [], [field.name for field in fields]
        for deferred in islice(found, clauses.offset, end):
            self.budget.check_time()
            values = [value() if callable(value) else value for value in deferred]
            self.budget.hold(values)
            page.append(dict(zip(names, values, strict=True)))
        return page

    def count(self, query: Json) -> int:
        """How many rows there are on all pages together."""
        _, _, rows = self._rows(*self._read(query), 0)
        return sum(1 for _ in rows)

    def _rows(
        self, entity: Entity, clauses: _Clauses, depth: int
    ) -> tuple[Entity, list[Field], Iterable[Row]]:
        """The matching rows or their groups, with the fields to show."""
        conditions = Conditions(entity, self.select, self.budget)
        test = None if clauses.condition is None else conditions.test(clauses.condition, depth)
        rows = filter(test, self._timed(entity.rows(conditions.bounds)))
        columns = clauses.columns or entity.fields
        if len(columns) + len(clauses.group_by or ()) + len(clauses.order_by) > limits.MAX_COLUMNS:
            raise LimitError(f"a query may show, group by and order by {limits.MAX_COLUMNS} fields in all")
        if not (clauses.group_by or any(map(is_function, columns))):
            return entity, [find_field(entity, name) for name in columns], rows
        entity, groups = grouped(entity, rows, columns, clauses.group_by or [], self.budget)
        return entity, [Field(name, name, (), Kind.PLAIN) for name in entity.fields], groups

    def _ordered(
        self, rows: Iterable[Row], fields: list[Field], orderings: list[tuple[Field, bool]], end: int | None
    ) -> list[list[Json]]:
        """Holds no more than twice the rows up to `end`."""
        held: list[_Held] = []

        def sort_and_cut() -> None:
            for index, (_, descending) in reversed(list(enumerate(orderings))):
                self.budget.check_time()
                held.sort(key=partial(_rank_of, index), reverse=descending)
            while end is not None and len(held) > end:
                self.budget.release(held.pop().size)

        for row in rows:
            keys, values = [field.of(row) for field, _ in orderings], [_deferred(it, row) for it in fields]
            size = self.budget.hold([*keys, *values])
            held.append(_Held(list(map(_rank, keys)), values, size))
            if end is not None and len(held) > 2 * end:
                sort_and_cut()
        sort_and_cut()
        self.budget.release(sum(each.size for each in held))  # the page is charged for those that it takes
        return [each.values for each in held]

    def _timed(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            self.budget.check_time()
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
                single = not isinstance(columns, list) or is_function(columns)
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


def _deferred(field: Field, row: Row) -> Json:
    return partial(field.of, row) if callable(row.get(field.column)) else field.of(row)


def _ordering(entity: Entity, shown: list[Field], ordering: Json) -> tuple[Field, bool]:
    """The field, and whether the order is descending."""
    match ordering:
        case [name, "asc" | "desc" as direction]:
            pass
        case [name] | name:
            direction = "asc"
    field = next((field for field in shown if field.name == name), None) or find_field(entity, name)
    return field, direction == "desc"


def _rank(value: Json) -> tuple[int, Json]:
    if value is None:
        return 3, 0  # last, as in PostgreSQL
    if isinstance(value, str):
        return 0, value
    return (1, value) if isinstance(value, int | float) else (2, identity([value]))


def _rank_of(index: int, row: _Held) -> tuple[int, Json]:
    return row.ranks[index]
