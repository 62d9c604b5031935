"""Nodes, and the facts that they last sent."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Row, case, delete, select, update

from trueup.model.values import Json
from trueup.server import documents
from trueup.server.facts import Facts
from trueup.server.store import catalogs, fact_index, schema
from trueup.server.store.catalogs import CatalogRecord
from trueup.server.store.database import Transaction

_MAX_SKEW_SECONDS = 60  # between servers


class CheckIn(NamedTuple):
    node: str
    at: float  # when the request arrived
    facts: bytes  # the JSON that the node sent
    trusted: Mapping[str, Json]
    catalog: CatalogRecord | None = None  # what it was given
    delayed: bool = True  # stored after the reply, so another server may have stored a later one


class Pin(NamedTuple):
    """The code behind a node's latest catalog."""

    environment: str | None
    code_id: str | None


class NodeSummary(NamedTuple):
    name: str
    environment: str | None
    code_id: str | None
    facts_at: float | None
    catalog_at: float | None
    report_at: float | None
    report_id: str | None
    status: str | None
    noop: bool | None
    cached_catalog: bool | None
    resources: int | None
    changed: int | None
    corrected: int | None
    pending: int | None
    failed: int | None
    configuration_version: str | None  # of the catalog that its latest run applied
    received_at: float | None
    catalog_digest: str | None


class Condition(NamedTuple):
    """Just enough to tell how a node stands. The last four are None unless its latest run had trouble."""

    name: str
    environment: str | None
    code_id: str | None
    facts_at: float | None
    report_at: float | None
    status: str | None
    cached_catalog: bool | None
    pending: int | None
    failed: int | None


def claim(transaction: Transaction, names: Iterable[str]) -> dict[str, Row[Any]]:
    """The nodes' rows, made if need be, and locked in one order so that servers cannot deadlock."""
    table, wanted = schema.nodes, sorted(set(names))
    transaction.upsert(table, [{"name": name} for name in wanted])
    query = select(table).where(table.c.name.in_(wanted)).order_by(table.c.name).with_for_update()
    return {row.name: row for row in transaction.execute(query)}


def record_check_ins(transaction: Transaction, check_ins: Sequence[CheckIn]) -> None:
    latest = {check_in.node: check_in for check_in in check_ins}
    rows = claim(transaction, latest)
    news = [check_in for check_in in latest.values() if _is_news(check_in, rows[check_in.node])]
    for check_in in news:
        if check_in.catalog and check_in.catalog.digest != rows[check_in.node].catalog_digest:
            catalogs.put(transaction, check_in.node, check_in.catalog)
        if check_in.catalog and check_in.catalog.footprint and not check_in.delayed:
            catalogs.put_footprint(transaction, check_in.node, check_in.catalog.footprint)
    transaction.upsert(schema.facts, [_facts_row(check_in) for check_in in news])
    transaction.upsert(schema.nodes, [_node_row(check_in, rows[check_in.node]) for check_in in news])


def pin(transaction: Transaction, name: str) -> Pin:
    table = schema.nodes
    row = transaction.execute(
        select(table.c.environment, table.c.code_id).where(table.c.name == name)
    ).first()
    return Pin(*row) if row else Pin(None, None)


def facts(transaction: Transaction, name: str) -> dict[str, Json] | None:
    table = schema.facts
    stored = transaction.connection.scalar(select(table.c.document).where(table.c.node == name))
    return Facts.unpack(name, stored) if stored else None


def trusted(transaction: Transaction, name: str) -> Json | None:
    table = schema.facts
    stored = transaction.connection.scalar(select(table.c.trusted).where(table.c.node == name))
    return documents.decode(stored, "a stored document") if stored else None


def summaries(transaction: Transaction, name: str | None = None) -> list[NodeSummary]:
    rows = _with_reports(transaction, NodeSummary._fields, schema.nodes.c.report_id, name)
    return list(map(NodeSummary._make, rows))


def conditions(transaction: Transaction, name: str | None = None) -> list[Condition]:
    troubled = case((~schema.nodes.c.report_is_clean, schema.nodes.c.report_id))
    return list(map(Condition._make, _with_reports(transaction, Condition._fields, troubled, name)))


def _with_reports(
    transaction: Transaction, fields: Sequence[str], report_id: ColumnElement[str], name: str | None
) -> Sequence[Row[Any]]:
    table, reports = schema.nodes, schema.reports
    columns = [table.c[field] if field in table.c else reports.c[field] for field in fields]
    query = (
        select(*columns)
        .outerjoin_from(table, reports, reports.c.id == report_id)
        .where(table.c.deactivated_at.is_(None))
        .order_by(table.c.name)
    )
    return transaction.execute(query if name is None else query.where(table.c.name == name)).all()


def deactivate(transaction: Transaction, name: str) -> bool:
    """Forgets the node's facts and catalog, and withdraws its exports. False if there is no such node.

    Its row stays, so that a request which was already under way cannot bring it back.
    """
    (row,), table = claim(transaction, [name]).values(), schema.nodes  # an odd name is stored escaped
    catalogs.remove(transaction, name)
    fact_index.forget(transaction, name)
    for owned in (schema.facts, schema.presence, schema.chef_nodes):
        transaction.execute(delete(owned).where(owned.c.node == name))
    cleared = {column.name: None for column in table.c if not column.primary_key}
    transaction.execute(
        update(table).where(table.c.name == name).values({**cleared, "deactivated_at": time.time()})
    )
    return row.facts_at is not None or row.report_at is not None


def erase_history(transaction: Transaction, name: str) -> bool:
    """False if there was none."""
    tables = (schema.reports, schema.bucket)
    return (
        sum(transaction.execute(delete(table).where(table.c.node == name)).rowcount for table in tables) > 0
    )


def expire(transaction: Transaction, deactivated_before: float) -> None:
    transaction.execute(delete(schema.nodes).where(schema.nodes.c.deactivated_at < deactivated_before))


def past(moment: float | None) -> float:
    """A stored time to compare with. One from a clock that was far ahead would outrank all that follows."""
    return moment if moment and moment < time.time() + _MAX_SKEW_SECONDS else 0.0


def _is_news(check_in: CheckIn, row: Row[Any]) -> bool:
    overtaken = check_in.delayed and check_in.at < past(row.facts_at)
    return check_in.at > past(row.deactivated_at) and not overtaken


def _facts_row(check_in: CheckIn) -> dict[str, Any]:
    return {
        "node": check_in.node,
        "trusted": documents.encode(check_in.trusted),
        "document": documents.compress(check_in.facts, quickly=True),
    }


def _node_row(check_in: CheckIn, before: Row[Any]) -> dict[str, Any]:
    row = {**before._asdict(), "deactivated_at": None, "facts_at": check_in.at}
    if catalog := check_in.catalog:
        row.update(catalog_at=check_in.at, catalog_digest=catalog.digest)
        row.update(environment=catalog.environment, code_id=catalog.code_id)
    return row
