"""What PuppetDB's v4 URLs and their options mean."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from trueup.model.values import Json
from trueup.server import documents
from trueup.server.errors import NotFoundError, QueryError
from trueup.server.query import event_counts
from trueup.server.query.answers import selector
from trueup.server.query.limits import check_depth
from trueup.server.query.selection import Selector, parse
from trueup.server.store.database import Transaction

# The fields that the parts of a path, such as resources/File/a, stand for.
_PATH_FIELDS = {
    "nodes": ("certname",),
    "catalogs": ("certname",),
    "factsets": ("certname",),
    "environments": ("name",),
    "reports": ("hash",),
    "facts": ("name", "value"),
    "resources": ("type", "title"),
}
# Under nodes/NAME/ and the like: the field of the inner entity that NAME stands for.
_OWNERS = {"nodes": "certname", "catalogs": "certname", "factsets": "certname", "environments": "environment"}
_SINGLE = ("nodes", "catalogs", "factsets", "environments")  # whose NAME gives an object, not a list
_PAGING = ("order_by", "limit", "offset", "include_total")
_COUNTING = ("summarize_by", "count_by", "counts_filter")
_NO_EFFECT = ("pretty", "origin", "optimize_drop_unused_joins")  # on what the rows are


class Answer(NamedTuple):
    body: Json
    total: int | None = None


def answer_request(transaction: Transaction, path: Sequence[str], options: Mapping[str, Json]) -> Answer:
    """`path` follows /pdb/query/v4. An option is text from a URL, or a value from a JSON body."""
    rows = selector(transaction)
    counting = path[:1] in (["event-counts"], ["aggregate-event-counts"])
    if unknown := options.keys() - {"query", *_NO_EFFECT, *(_COUNTING if counting else _PAGING)}:
        raise QueryError(f"the option {min(unknown)!r} is not supported here")
    query = parse(options["query"]) if options.get("query") else None
    match path:
        case []:
            return _paged(rows, query, options)
        case ["event-counts" | "aggregate-event-counts" as route]:
            return Answer(_counts(rows, query, options, aggregate=route != "event-counts"))
        case ["fact-names"]:
            names = ["from", "facts", ["extract", "name", ["group_by", "name"]], ["order_by", ["name"]]]
            return Answer([row["name"] for row in rows.select(names)])
        case ["reports", report, "logs" | "metrics" as part]:
            return Answer(_one(rows.select(["from", "reports", ["=", "hash", report]]), report)[part]["data"])
    entity, conditions = _entity(path)
    answer = _paged(rows, ["from", entity, _narrowed(query, conditions)], options)
    return Answer(_one(answer.body, path[1])) if len(path) == 2 and entity in _SINGLE else answer


def _entity(path: Sequence[str], depth: int = 0) -> tuple[str, list[Json]]:
    check_depth(depth)
    name, *rest = path
    if len(rest) > 1 and name in (*_OWNERS, "reports"):
        entity, conditions = _entity(rest[1:], depth + 1)
        return entity, [["=", _OWNERS.get(name, "report"), rest[0]], *conditions]
    fields = _PATH_FIELDS.get(name, ())
    if rest and not fields:
        raise NotFoundError(f"there is nothing under {name}")
    values = [*rest[:1], "/".join(rest[1:])] if rest[1:] else rest  # a title may hold slashes
    return name.replace("-", "_"), [["=", *pair] for pair in zip(fields, values, strict=False)]


def _narrowed(query: Json, conditions: list[Json]) -> Json:
    if not conditions:
        return query
    match query:
        case ["extract", columns, *rest]:
            grouping = [clause for clause in rest if isinstance(clause, list) and clause[:1] == ["group_by"]]
            own = [clause for clause in rest if clause not in grouping]
            return ["extract", columns, ["and", *conditions, *own], *grouping]
    return ["and", *conditions, *([] if query is None else [query])]


def _paged(rows: Selector, query: Json, options: Mapping[str, Json]) -> Answer:
    given = {name: _value(options[name], name) for name in _PAGING if options.get(name) is not None}
    paging = [[name, given[name]] for name in ("limit", "offset") if name in given]
    if "order_by" in given:
        paging.append(["order_by", _orderings(given["order_by"])])
    body = rows.select([*query, *paging] if isinstance(query, list) else query)
    return Answer(body, rows.count(query) if given.get("include_total") else None)


def _orderings(given: Json) -> list[Json]:
    if not (isinstance(given, list) and all(isinstance(item, dict) for item in given)):
        raise QueryError('order_by should be a list such as [{"field": "certname", "order": "desc"}]')
    return [[item.get("field"), str(item.get("order") or "asc").lower()] for item in given]


def _counts(rows: Selector, query: Json, options: Mapping[str, Json], *, aggregate: bool) -> Json:
    keep = _value(options.get("counts_filter"), "counts_filter")

    def counts(subject: str) -> list[Json]:
        return event_counts.event_counts(rows, query, subject, str(options.get("count_by", "resource")), keep)

    subjects = str(options.get("summarize_by"))
    if aggregate:
        return [event_counts.aggregate(counts(subject), subject) for subject in subjects.split(",")]
    return counts(subjects)


def _value(given: Json, name: str) -> Json:
    return documents.decode_shallow(given.encode(errors="replace"), name) if isinstance(given, str) else given


def _one(found: list[Json], name: str) -> Json:
    if not found:
        raise NotFoundError(f"nothing is known of {name}")
    return found[0]
