"""Nodes and their facts, as rows."""

from collections.abc import Iterator

from trueup.model.values import Json
from trueup.server import documents
from trueup.server.query.fields import Bounds, Entity, Kind, Row, timestamp
from trueup.server.store import nodes
from trueup.server.store.database import Transaction
from trueup.server.store.nodes import NodeSummary

_NODE_TIMES = ("facts_timestamp", "catalog_timestamp", "report_timestamp")
_NODE_FIELDS = (
    "certname",
    "deactivated",
    "expired",
    *_NODE_TIMES,
    "facts_environment",
    "catalog_environment",
    "report_environment",
    "latest_report_status",
    "latest_report_noop",
    "latest_report_noop_pending",
    "latest_report_corrective_change",
    "latest_report_hash",
    "latest_report_job_id",
    "cached_catalog_status",
)


def chosen_nodes(transaction: Transaction, bounds: Bounds) -> list[NodeSummary]:
    if "certname" not in bounds.equal:
        return nodes.summaries(transaction)
    names = {name for name in bounds.equal["certname"] if isinstance(name, str)}
    only = next(iter(names)) if len(names) == 1 else None
    return [node for node in nodes.summaries(transaction, only) if node.name in names]


def node_entities(transaction: Transaction) -> list[Entity]:
    rows = _Rows(transaction)
    times = dict.fromkeys((*_NODE_TIMES, "timestamp", "producer_timestamp"), Kind.TIME)
    origin = ("certname", "environment")
    return [
        Entity("nodes", _NODE_FIELDS, rows.nodes, times),
        Entity("environments", ("name",), rows.environments),
        Entity("inventory", (*origin, "timestamp", "facts", "trusted"), rows.inventory, times),
        Entity("factsets", (*origin, "timestamp", "producer_timestamp", "facts"), rows.factsets, times),
        Entity("facts", (*origin, "name", "value"), rows.facts),
        Entity("fact_contents", (*origin, "name", "path", "value"), rows.fact_contents),
        Entity("fact_paths", ("name", "path", "type"), rows.fact_paths),
    ]


class _Rows:
    def __init__(self, transaction: Transaction) -> None:
        self._transaction = transaction

    def nodes(self, bounds: Bounds) -> Iterator[Row]:
        for node in chosen_nodes(self._transaction, bounds):
            row = {
                "certname": node.name,
                "facts_timestamp": timestamp(node.facts_at),
                "catalog_timestamp": timestamp(node.catalog_at),
                "facts_environment": node.environment,
                "catalog_environment": node.environment,
            }
            yield row if node.report_id is None else row | _latest_report(node)

    def environments(self, _bounds: Bounds) -> Iterator[Row]:
        names = {node.environment for node in nodes.summaries(self._transaction) if node.environment}
        return ({"name": name} for name in sorted(names))

    def inventory(self, bounds: Bounds) -> Iterator[Row]:
        for node in chosen_nodes(self._transaction, bounds):
            facts = nodes.facts(self._transaction, node.name)
            if facts is not None:
                # What the certificate says replaces any fact by which a node claims the same.
                trusted = nodes.trusted(self._transaction, node.name)
                yield {
                    "certname": node.name,
                    "environment": node.environment,
                    "timestamp": timestamp(node.facts_at),
                    "facts": {**facts, "trusted": trusted},
                    "trusted": trusted,
                }

    def factsets(self, bounds: Bounds) -> Iterator[Row]:
        for row in self.inventory(bounds):
            data = [{"name": name, "value": value} for name, value in row["facts"].items()]
            facts = {"href": f"/pdb/query/v4/nodes/{row['certname']}/facts", "data": data}
            yield {**row, "producer_timestamp": row["timestamp"], "facts": facts}

    def facts(self, bounds: Bounds) -> Iterator[Row]:
        for row in self.inventory(bounds):
            origin = {"certname": row["certname"], "environment": row["environment"]}
            for name, value in row["facts"].items():
                if bounds.allows("name", name):
                    yield {**origin, "name": name, "value": value}

    def fact_contents(self, bounds: Bounds) -> Iterator[Row]:
        for row in self.facts(bounds):
            yield from (
                {**row, "path": path, "value": leaf} for path, leaf in _leaves([row["name"]], row["value"])
            )

    def fact_paths(self, bounds: Bounds) -> Iterator[Row]:
        kinds = {str: "string", int: "integer", float: "float", bool: "boolean"}
        seen = set()
        for row in self.fact_contents(bounds):
            found = {"name": row["name"], "path": row["path"], "type": kinds.get(type(row["value"]), "null")}
            if (digest := documents.digest(documents.encode(found))) not in seen:  # a path can be very long
                seen.add(digest)
                yield found


def _latest_report(node: NodeSummary) -> dict[str, Json]:
    return {
        "report_timestamp": timestamp(node.report_at),
        "report_environment": node.environment,
        "latest_report_status": node.status,
        "latest_report_noop": node.noop,
        "latest_report_noop_pending": bool(node.pending),
        "latest_report_corrective_change": bool(node.corrected),
        "latest_report_hash": node.report_id,
        "cached_catalog_status": "on_failure" if node.cached_catalog else "not_used",
    }


def _leaves(path: list[Json], value: Json) -> Iterator[tuple[list[Json], Json]]:
    if isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves([*path, step], item)
    else:
        yield path, value
