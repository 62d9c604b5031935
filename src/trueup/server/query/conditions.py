"""Turn the conditions of the AST language into tests of a row.

As in SQL, and so in PuppetDB, a comparison with a missing value is neither true nor false, and neither is its
negation: `facts.role != "web"` does not find the nodes that have no such fact.
"""

import json
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence

from trueup.model.diagnostics import LimitError
from trueup.model.values import Json
from trueup.server.errors import QueryError
from trueup.server.query.fields import Bounds, Entity, Field, Kind, Row, find_field, parse_time, timestamp
from trueup.server.query.limits import Budget, check_depth

Test = Callable[[Row], bool | None]
Subquery = Callable[[Json, int], Iterable[Row]]  # of a `from` query, and how deep it stands

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_REGEX_SECONDS = 1.0
# How an implicit subquery is joined, where that is not by certname.
_JOINS = {
    ("reports", "events"): (["hash"], ["report"]),
    ("events", "reports"): (["report"], ["hash"]),
    ("facts", "fact_contents"): (["certname", "name"], ["certname", "name"]),
    ("fact_contents", "facts"): (["certname", "name"], ["certname", "name"]),
}


def identity(values: Sequence[Json]) -> str:
    """Equal for values that a query takes as equal: 1 is 1.0, but not true."""
    plain = [int(value) if isinstance(value, float) and value.is_integer() else value for value in values]
    return json.dumps(plain, sort_keys=True)


class Conditions:
    def __init__(self, entity: Entity, subquery: Subquery, budget: Budget) -> None:
        self._budget = budget
        self._entity = entity
        self._subquery = subquery
        self._equal: dict[str, set[str | bool]] = {}
        self._earliest: dict[str, str] = {}
        self.bounds = Bounds(self._equal, self._earliest)

    def test(self, condition: Json, depth: int, *, required: bool = True) -> Test:
        """A `required` condition is one that every wanted row meets, so it adds to the bounds."""
        check_depth(depth)
        self._budget.check_time()
        match condition:
            case ["and" | "or" as joiner, *parts] if parts:
                tests = [self.test(part, depth + 1, required=required and joiner == "and") for part in parts]
                return lambda row: _combine((test(row) for test in tests), decisive=joiner == "or")
            case ["not", part]:
                inner = self.test(part, depth + 1, required=False)
                return lambda row: None if (held := inner(row)) is None else not held
            case ["=", ["node", "active"] | "node_state", state]:
                return lambda row: state in (True, "active", "any")  # a removed node leaves nothing to find
            case [str(verb), ["fact", str(fact)], value] if self._entity.name == "nodes":
                found = ["extract", "certname", ["and", ["=", "name", fact], [verb, "value", value]]]
                return self._within(["certname"], ["from", "facts", found], depth, required)
            case ["null?", name, bool(wanted)]:
                field = find_field(self._entity, name)
                return lambda row: (field.of(row) is None) == wanted
            case ["in", name, ["array", list(values)]]:
                return self._one_of(find_field(self._entity, name), values, required)
            case ["in", names, source]:
                return self._within(names if isinstance(names, list) else [names], source, depth, required)
            case ["subquery", str(other), *rest]:
                ours, theirs = self._join(other)
                return self._within(
                    ours, ["from", other, ["extract", theirs, *rest[:1]], *rest[1:]], depth, required
                )
            case ["=", name, value]:
                return self._one_of(find_field(self._entity, name), [value], required)
            case ["<" | "<=" | ">" | ">=" as verb, name, value]:
                return self._ordered(find_field(self._entity, name), verb, value, required)
            case ["~", name, str(pattern)]:
                return _on_value(find_field(self._entity, name), self._matcher(pattern))
            case ["~>", name, list(patterns)]:
                return _on_value(find_field(self._entity, name), self._path_matcher(patterns))
        raise QueryError(
            f'{json.dumps(condition)[:200]} is not a condition such as ["=", "certname", "web1"]'
        )

    def _join(self, other: str) -> tuple[list[str], list[str]]:
        if "environments" in (self._entity.name, other):
            return (["name"], ["environment"]) if other != "environments" else (["environment"], ["name"])
        return _JOINS.get((self._entity.name, other), (["certname"], ["certname"]))

    def _one_of(self, field: Field, values: list[Json], required: bool) -> Test:
        if field.kind is Kind.TIME:
            values = [timestamp(parse_time(value)) for value in values]
        elif field.kind is Kind.TAGS:
            values = [str(value).lower() for value in values]
        if required and not field.path:
            self._equal[field.column] = {value for value in values if isinstance(value, str | bool)}
        wanted = {identity([value]) for value in values}
        return _on_value(field, lambda value: identity([value]) in wanted)

    def _within(self, names: list[Json], source: Json, depth: int, required: bool) -> Test:
        match source:
            case ["extract", columns, [str(select), *rest]] if select.startswith("select_"):
                source = ["from", select.removeprefix("select_"), ["extract", columns, *rest]]
        fields = [find_field(self._entity, name) for name in names]
        rows = [list(row.values()) for row in self._subquery(source, depth + 1)]
        if any(len(row) != len(fields) for row in rows):
            raise QueryError(
                f"the subquery must give as many columns as `in` compares, which is {len(fields)}"
            )
        if len(fields) == 1:
            return self._one_of(fields[0], [row[0] for row in rows if row[0] is not None], required)
        wanted = set(map(identity, rows))
        return lambda row: identity([field.of(row) for field in fields]) in wanted

    def _ordered(self, field: Field, verb: str, bound: Json, required: bool) -> Test:
        compare = _ORDERINGS[verb]
        if field.kind is Kind.TIME:
            moment = timestamp(parse_time(bound)) or ""
            if required and verb in (">", ">="):
                self._earliest[field.column] = moment
            return _on_value(field, lambda value: compare(value, moment))
        if type(bound) not in (int, float):
            raise QueryError(f"{verb} compares numbers and times, and {bound!r} is neither for {field.name}")
        return _on_value(field, lambda value: type(value) in (int, float) and compare(value, bound))

    def _matcher(self, pattern: str, *, whole: bool = False) -> Callable[[Json], bool]:
        compiled = self._budget.pattern(pattern)
        find = compiled.fullmatch if whole else compiled.search

        def matches(value: Json) -> bool:
            self._budget.check_time()
            try:
                return isinstance(value, str) and find(value, timeout=_REGEX_SECONDS) is not None
            except TimeoutError:
                raise LimitError(f"matching {pattern[:100]!r} took over {_REGEX_SECONDS:g} s") from None

        return matches

    def _path_matcher(self, patterns: list[Json]) -> Callable[[Json], bool]:
        matchers = [self._matcher(str(pattern), whole=True) for pattern in patterns]
        return lambda path: (
            isinstance(path, list)
            and len(path) == len(matchers)
            and all(matches(str(step)) for matches, step in zip(matchers, path, strict=True))
        )


def _on_value(field: Field, holds: Callable[[Json], bool]) -> Test:
    if field.kind in (Kind.LIST, Kind.TAGS):
        return lambda row: any(map(holds, field.of(row) or ()))
    return lambda row: None if (value := field.of(row)) is None else holds(value)


def _combine(results: Iterator[bool | None], *, decisive: bool) -> bool | None:
    outcome: bool | None = not decisive
    for result in results:
        if result is None:
            outcome = None
        elif result == decisive:
            return decisive
    return outcome
