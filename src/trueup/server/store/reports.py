"""Reports: a summary in columns, and the document as the node sent it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import case, delete, func, literal_column, select

from trueup.model.values import Json
from trueup.server.store import nodes, schema
from trueup.server.store.database import Transaction
from trueup.server.store.journals import Position, newest_first

_EXPIRE_AT_ONCE = 1000
_MAX_LISTED = 1000  # values in one statement, and rows fetched at once


class ReportSummary(NamedTuple):
    id: str  # a digest of the node and its transaction_uuid, which is why a repeat is stored once
    node: str
    started_at: float
    received_at: float
    transaction_uuid: str
    environment: str
    configuration_version: str | None
    code_id: str | None
    status: str
    noop: bool
    cached_catalog: bool
    seconds: float
    resources: int
    changed: int
    corrected: int
    pending: int
    failed: int
    drifted: int
    partial: bool  # a repair between runs, which says nothing of the rest of the node


class ReportRecord(NamedTuple):
    summary: ReportSummary
    document: bytes  # gzipped JSON in Puppet's report format


class RecentDrift(NamedTuple):
    """When drift on a node was last met in each way, or 0."""

    corrected_at: float
    failed_at: float
    held_at: float


def add(transaction: Transaction, records: Sequence[ReportRecord]) -> dict[str, ReportRecord]:
    """Returns those that were not stored before, by id."""
    table = schema.reports
    owners = nodes.claim(transaction, (record.summary.node for record in records))
    new = {record.summary.id: record for record in records}
    for known in transaction.connection.scalars(select(table.c.id).where(table.c.id.in_(list(new)))).all():
        del new[known]
    if new:
        rows = [
            {**summary._asdict(), "sealed_document": transaction.seal(document, f"report {summary.id}")}
            for summary, document in new.values()
        ]
        transaction.execute(table.insert(), rows)
    # A report that was spooled on the node may arrive after a later one.
    latest = {
        summary.node: {
            "name": summary.node,
            "report_id": summary.id,
            "report_at": summary.started_at,
            "report_is_clean": not (summary.status == "failed" or summary.cached_catalog or summary.pending),
            "deactivated_at": None,
        }
        for summary in sorted((record.summary for record in new.values()), key=lambda it: it.started_at)
        if not summary.partial
        and summary.started_at >= nodes.past(owners[summary.node].report_at)
        and summary.received_at > nodes.past(owners[summary.node].deactivated_at)
    }
    transaction.upsert(schema.nodes, list(latest.values()))
    return new


def summaries(
    transaction: Transaction,
    *,
    limit: int,
    after: Position | None = None,
    node: str | None = None,
    status: str | None = None,
    id_prefix: str | None = None,
    only_drifted: bool = False,
) -> list[ReportSummary]:
    """The latest first."""
    table = schema.reports
    query = newest_first(select(*table.c[ReportSummary._fields]), table.c.started_at, after).limit(limit)
    if node is not None:
        query = query.where(table.c.node == node)
    if status is not None:
        query = query.where(table.c.status == status)
    if only_drifted:
        query = query.where(schema.DRIFTED)
    if id_prefix is not None:
        query = query.where(table.c.id.between(id_prefix.ljust(40, "0"), id_prefix.ljust(40, "f")))
    return [ReportSummary(*row) for row in transaction.execute(query)]


def received_since(transaction: Transaction, moment: float, environment: str) -> list[ReportSummary]:
    """In the order of their arrival."""
    table = schema.reports
    query = select(*table.c[ReportSummary._fields]).filter_by(environment=environment)
    rows = transaction.execute(query.where(table.c.received_at >= moment).order_by(table.c.received_at))
    return [ReportSummary(*row) for row in rows]


def search(
    transaction: Transaction,
    *,
    node_names: Sequence[str] | None,
    ids: Sequence[str] | None,
    only_latest: bool,
    started_after: float,
    received_after: float,
) -> Iterator[tuple[ReportSummary, bool]]:
    """At least the reports that match, latest first, each with whether it is its node's latest."""
    table, owners = schema.reports, schema.nodes
    is_latest = owners.c.report_id == table.c.id
    query = (
        select(*table.c[ReportSummary._fields], is_latest)
        .join_from(table, owners, is_latest if only_latest else owners.c.name == table.c.node)
        .where(owners.c.deactivated_at.is_(None))
        .where(table.c.started_at > started_after, table.c.received_at > received_after)
        .order_by(table.c.started_at.desc())
    )
    for column, wanted in ((table.c.node, node_names), (table.c.id, ids)):
        if wanted is not None and len(wanted) <= _MAX_LISTED:
            query = query.where(column.in_(wanted))
    for *fields, latest in transaction.execute(query.execution_options(yield_per=_MAX_LISTED)):
        yield ReportSummary(*fields), bool(latest)


def recent_drift(transaction: Transaction, since: float, node: str | None = None) -> dict[str, RecentDrift]:
    table = schema.reports
    counts = (table.c.corrected, table.c.failed, table.c.pending)
    times = (func.max(case((count > 0, table.c.started_at), else_=0.0)) for count in counts)
    # Grouping by the bare column would tempt SQLite to walk every report through the index of nodes.
    owner = table.c.node.concat(literal_column("''"))
    query = select(owner, *times).where(schema.DRIFTED, table.c.started_at > since).group_by(owner)
    rows = transaction.execute(query if node is None else query.where(table.c.node == node))
    return {row[0]: RecentDrift(*row[1:]) for row in rows}


def document(transaction: Transaction, report_id: str) -> Json:
    table = schema.reports
    sealed = transaction.execute(select(table.c.sealed_document).where(table.c.id == report_id)).scalar_one()
    return transaction.unseal_json(sealed, f"report {report_id}")


def expire(transaction: Transaction, received_before: float) -> int:
    """Deletes some old reports, but no node's latest. Few enough not to hold up other writers."""
    table = schema.reports
    latest = select(schema.nodes.c.report_id).where(schema.nodes.c.report_id.is_not(None))
    old = select(table.c.id).where(table.c.received_at < received_before, table.c.id.not_in(latest))
    return transaction.execute(delete(table).where(table.c.id.in_(old.limit(_EXPIRE_AT_ONCE)))).rowcount
