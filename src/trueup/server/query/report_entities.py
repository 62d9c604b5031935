"""Reports and their events, as rows. A report's document is opened only if a query needs it."""

from collections.abc import Iterator
from functools import lru_cache, partial

from trueup.model.values import Json
from trueup.server.errors import QueryError
from trueup.server.query.fields import Bounds, Entity, Kind, Row, parse_time, timestamp
from trueup.server.store import reports
from trueup.server.store.database import Transaction
from trueup.server.store.reports import ReportSummary

_REPORT_TIMES = ("start_time", "end_time", "receive_time", "producer_timestamp")
_FROM_DOCUMENT = ("puppet_version", "report_format", "catalog_uuid", "cached_catalog_status")
_PARTS = ("logs", "metrics", "resource_events")
_REPORT_FIELDS = (
    *("hash", "certname", "environment", "status", "noop", "noop_pending", "corrective_change"),
    *("configuration_version", "transaction_uuid", "code_id", "job_id", "type"),
    *_REPORT_TIMES,
    *_FROM_DOCUMENT,
    *_PARTS,
)
_EVENT_TIMES = ("timestamp", "run_start_time", "run_end_time", "report_receive_time")
_EVENT_FIELDS = (
    *("certname", "report", "environment", "configuration_version", "status", "corrective_change"),
    *("resource_type", "resource_title", "property", "name", "old_value", "new_value", "message"),
    *("file", "line", "containment_path", "containing_class"),
    *_EVENT_TIMES,
)
_LATEST = "latest_report?"


def report_entities(transaction: Transaction) -> list[Entity]:
    rows = _Rows(transaction)
    kinds = dict.fromkeys((*_REPORT_TIMES, *_EVENT_TIMES), Kind.TIME) | {"containment_path": Kind.LIST}
    return [
        Entity("reports", _REPORT_FIELDS, rows.reports, kinds, {_LATEST: _LATEST}),
        Entity("events", _EVENT_FIELDS, rows.events, kinds, {_LATEST: _LATEST}),
    ]


class _Rows:
    def __init__(self, transaction: Transaction) -> None:
        self._transaction = transaction
        self._document = lru_cache(maxsize=1)(partial(reports.document, transaction))

    def reports(self, bounds: Bounds) -> Iterator[Row]:
        for report, latest in self._chosen(bounds, "hash", "start_time", "receive_time"):
            yield {
                **_shared_fields(report, latest),
                "hash": report.id,
                "type": "agent",
                "status": report.status,
                "noop": report.noop,
                "noop_pending": report.pending > 0,
                "corrective_change": report.corrected > 0,
                "transaction_uuid": report.transaction_uuid,
                "code_id": report.code_id,
                "start_time": timestamp(report.started_at),
                "end_time": timestamp(report.started_at + report.seconds),
                "receive_time": timestamp(report.received_at),
                "producer_timestamp": timestamp(report.received_at),
                **{name: partial(self._detail, report, name) for name in _FROM_DOCUMENT},
                **{name: partial(self._part, report, latest, name) for name in _PARTS},
            }

    def events(self, bounds: Bounds) -> Iterator[Row]:
        for report, latest in self._chosen(bounds, "report", "run_start_time", "report_receive_time"):
            if report.changed or report.pending or report.failed:
                yield from self._events(report, latest)

    def _chosen(
        self, bounds: Bounds, key: str, start: str, arrival: str
    ) -> Iterator[tuple[ReportSummary, bool]]:
        def texts(field: str) -> list[str] | None:
            return (
                [text for text in bounds.equal[field] if isinstance(text, str)]
                if field in bounds.equal
                else None
            )

        def earliest(field: str) -> float:
            return parse_time(bounds.earliest[field]) - 1 if field in bounds.earliest else -1

        return reports.search(
            self._transaction,
            node_names=texts("certname"),
            ids=texts(key),
            only_latest=not bounds.allows(_LATEST, False),
            started_after=earliest(start),
            received_after=earliest(arrival),
        )

    def _detail(self, report: ReportSummary, name: str) -> Json:
        return self._document(report.id).get(name)

    def _part(self, report: ReportSummary, latest: bool, name: str) -> Json:
        document = self._document(report.id)
        if name == "logs":
            logs = document.get("logs") or ()
            data = [{"file": None, "line": None, "tags": [], **entry, "time": _time(entry)} for entry in logs]
        elif name == "metrics":
            data = list(_metrics(document))
        else:
            data = [{field: row[field] for field in _EVENT_FIELDS} for row in self._events(report, latest)]
        return {"href": f"/pdb/query/v4/reports/{report.id}/{name.removeprefix('resource_')}", "data": data}

    def _events(self, report: ReportSummary, latest: bool) -> Iterator[Row]:
        run = {
            **_shared_fields(report, latest),
            "report": report.id,
            "run_start_time": timestamp(report.started_at),
            "run_end_time": timestamp(report.started_at + report.seconds),
            "report_receive_time": timestamp(report.received_at),
        }
        for status in filter(None, (self._document(report.id).get("resource_statuses") or {}).values()):
            skipped = [{"status": "skipped"}] if status.get("skipped") else []
            for event in status.get("events") or skipped:
                yield {
                    **run,
                    **_event_fields(status, event),
                    "timestamp": _time(event) or run["run_start_time"],
                }


def _shared_fields(report: ReportSummary, latest: bool) -> dict[str, Json]:
    return {
        "certname": report.node,
        "environment": report.environment,
        "configuration_version": report.configuration_version,
        _LATEST: latest,
    }


def _event_fields(status: Json, event: Json) -> dict[str, Json]:
    path = status.get("containment_path") or []
    return {
        "resource_type": status["resource_type"],
        "resource_title": status["title"],
        "file": status.get("file"),
        "line": status.get("line"),
        "containment_path": path,
        "containing_class": next((name for name in reversed(path) if "[" not in name), None),
        "old_value": event.get("previous_value"),
        "new_value": event.get("desired_value"),
        **{name: event.get(name) for name in ("status", "property", "name", "message", "corrective_change")},
    }


def _metrics(document: Json) -> Iterator[Json]:
    for category, metric in (document.get("metrics") or {}).items():
        match metric:
            case {"values": list(values)}:
                triples = (value for value in values if isinstance(value, list) and len(value) == 3)
                yield from (
                    {"category": category, "name": name, "value": value} for name, _, value in triples
                )


def _time(entry: Json) -> str | None:
    """One node's absurd time must not fail a query of the whole fleet."""
    try:
        return timestamp(parse_time(entry.get("time")))
    except QueryError:
        return None
