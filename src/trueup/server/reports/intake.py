"""Takes a node's report: checked, redacted, committed once, and then passed to the handlers."""

from __future__ import annotations

import asyncio
import time

from trueup.model import report_wire
from trueup.model.report import Report
from trueup.model.values import Json
from trueup.server import documents
from trueup.server.errors import ForbiddenError
from trueup.server.metrics import Metrics
from trueup.server.redaction import redact_report
from trueup.server.reports.handlers import Handlers
from trueup.server.store import catalogs, reports
from trueup.server.store.batch import Batch
from trueup.server.store.reports import ReportRecord, ReportSummary
from trueup.server.store.store import Store

_MAX_TEXT = 200
_MAX_RUN_SECONDS = 365 * 24 * 3600  # queries work out each run's end, which must be a date


class Intake:
    def __init__(self, store: Store, handlers: Handlers, metrics: Metrics) -> None:
        self._store = store
        self._handlers = handlers
        self._metrics = metrics
        self._batch = Batch(store, reports.add)

    async def accept(self, node: str, body: bytes, *, redacted: bool) -> None:
        """Returns only once the report is committed. A trueup agent's is `redacted` already."""
        catalog = None if redacted else await self._store.read(catalogs.get, node, only_with_secrets=True)
        record = await asyncio.to_thread(_prepare, node, body, catalog)
        if (await self._batch.commit(record)).get(record.summary.id) is record:
            self._metrics.reports.labels(record.summary.status).inc()
            self._handlers.offer(record)


async def expire_reports(store: Store, retention: float) -> None:
    while await store.write(reports.expire, time.time() - retention):
        pass


def _prepare(node: str, body: bytes, catalog: Json | None) -> ReportRecord:
    data = documents.decode_shallow(body, "the report")
    if isinstance(data, dict) and not data.get("transaction_uuid"):
        data["transaction_uuid"] = documents.digest(body)  # a run that failed early may have none
        body = documents.encode(data)
    report = report_wire.from_wire(data)
    if report.host != node:
        raise ForbiddenError(f"{node} sent the report of another node")
    if catalog:
        redact_report(data, catalog)
        body = documents.encode(data)
    return ReportRecord(summarise(report), documents.compress(body, quickly=True))


def summarise(report: Report) -> ReportSummary:
    now, results, version = time.time(), report.resources, report.configuration_version
    seconds = report.timings.get("total", 0.0)
    return ReportSummary(
        id=documents.digest(documents.encode([report.host, report.transaction_uuid])),
        node=report.host,
        # A time in the future would keep this the node's latest report for ever.
        started_at=max(0.0, min(report.time, now)),
        received_at=now,
        transaction_uuid=report.transaction_uuid[:_MAX_TEXT],
        environment=report.environment[:_MAX_TEXT],
        configuration_version=None if version is None else str(version)[:_MAX_TEXT],
        code_id=report.code_id and report.code_id[:_MAX_TEXT],
        status=report.status,
        noop=report.noop,
        cached_catalog=report.cached_catalog_status != "not_used",
        seconds=seconds if 0 <= seconds <= _MAX_RUN_SECONDS else 0.0,
        resources=len(results) + report.unlisted,
        changed=sum(result.changed for result in results),
        corrected=sum(result.changed and result.corrective for result in results),
        pending=sum(result.pending for result in results),
        failed=sum(result.failed for result in results),
        drifted=sum(result.corrective for result in results),
        partial=report.partial,
    )
