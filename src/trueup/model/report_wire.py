"""A report in Puppet's report format 12.

Some keys are trueup's own, and Puppet ignores them: the report's `partial`, `by_tags` and `lost_server`, a
resource's `refreshed`, `held`, `kept`, `culprit` and `uncertain`, and an event's `diff`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from datetime import datetime, timezone
from typing import cast, get_args

from trueup.model.catalog import PUPPET_VERSION
from trueup.model.diagnostics import FormatError, Location
from trueup.model.documents import Document
from trueup.model.refs import Ref
from trueup.model.report import Culprit, Event, EventStatus, LogEntry, Report, ResourceResult
from trueup.model.values import Json

REPORT_FORMAT = 12

# Puppet does not report `--tags`. But it adds this to every catalog, with no schedule and none of their tags.
_ALWAYS_APPLIED = Ref("Filebucket", "puppet")
_MAX_RESOURCES = 10_000_000  # a greater count is not believed


def to_wire(report: Report) -> Json:
    started = _time_to_wire(report.time)
    optional = {
        "server_used": report.server_used,
        "catalog_uuid": report.catalog_uuid,
        "code_id": report.code_id,
        "partial": report.partial or None,
        "by_tags": report.by_tags or None,
        "lost_server": report.lost_server or None,
    }
    return {
        "host": report.host,
        "time": started,
        "configuration_version": report.configuration_version,
        "transaction_uuid": report.transaction_uuid,
        "report_format": REPORT_FORMAT,
        "puppet_version": PUPPET_VERSION,
        "status": report.status,
        "transaction_completed": report.completed,
        "noop": report.noop,
        "noop_pending": any(result.pending for result in report.resources),
        "environment": report.environment,
        "logs": [_log_to_wire(entry) for entry in report.logs],
        "metrics": _metrics(report),
        "resource_statuses": {
            str(result.ref): _result_to_wire(result, started) for result in report.resources
        },
        "corrective_change": any(result.corrective for result in report.resources),
        "cached_catalog_status": report.cached_catalog_status,
        **{key: value for key, value in optional.items() if value is not None},
    }


def from_wire(data: Json) -> Report:
    fields = Document(data, "the report")
    version = fields.raw("configuration_version")
    results = [_result_from_wire(status) for status in fields.mapping("resource_statuses").values() if status]
    total = _metric_from_wire(fields, "resources").get("total", 0)
    # Puppet also fails a run for causes that no resource shows, such as a dependency cycle.
    aborted = fields.optional("status", str) == "failed" and not any(result.failed for result in results)
    return Report(
        host=fields.required("host", str),
        transaction_uuid=fields.required("transaction_uuid", str),
        environment=fields.optional("environment", str) or "production",
        time=_time_from_wire(fields),
        configuration_version=version if isinstance(version, (str, int)) else None,
        catalog_uuid=fields.optional("catalog_uuid", str),
        code_id=fields.optional("code_id", str),
        server_used=fields.optional("server_used", str),
        cached_catalog_status=fields.optional("cached_catalog_status", str) or "not_used",
        noop=fields.flag("noop"),
        partial=fields.flag("partial"),
        lost_server=fields.flag("lost_server"),
        by_tags=fields.flag("by_tags") or any(it.skipped and it.ref == _ALWAYS_APPLIED for it in results),
        completed=fields.flag("transaction_completed") and not aborted,
        resources=results,
        unlisted=int(total) - len(results) if len(results) < total <= _MAX_RESOURCES else 0,
        logs=[_log_from_wire(entry) for entry in fields.items("logs")],
        timings=_metric_from_wire(fields, "time"),
    )


def _result_to_wire(result: ResourceResult, started: str) -> Json:
    changes = sum(event.status == "success" for event in result.events)
    differences = sum(event.status != "audit" for event in result.events)
    own = {
        "refreshed": result.refreshed,
        "held": result.held,
        "kept": result.kept,
        "uncertain": result.uncertain,
        "culprit": result.culprit and result.culprit._asdict(),
    }
    return {
        "title": result.ref.title,
        **_location_to_wire(result.location),
        "resource": str(result.ref),
        "resource_type": result.ref.type,
        "provider_used": result.provider,
        "containment_path": [*result.containers, str(result.ref)],
        "evaluation_time": result.seconds,
        "tags": result.tags,
        "time": started,
        "failed": result.failed,
        "failed_to_restart": result.refresh_failed,
        "changed": result.changed,
        "out_of_sync": differences > 0,
        "skipped": result.skipped,
        "change_count": changes,
        "out_of_sync_count": differences,
        "events": [_event_to_wire(event) for event in result.events],
        "corrective_change": result.corrective,
        **{key: value for key, value in own.items() if value},
    }


def _result_from_wire(data: Json) -> ResourceResult:
    fields = Document(data, "a report's resource")
    events = [_event_from_wire(event) for event in fields.items("events")]
    result = ResourceResult(
        ref=Ref.of(fields.required("resource_type", str), fields.required("title", str)),
        location=_location_from_wire(fields),
        containers=fields.strings("containment_path")[:-1],
        tags=fields.strings("tags"),
        provider=fields.optional("provider_used", str),
        events=events,
        skipped=fields.flag("skipped"),
        refreshed=fields.flag("refreshed"),
        refresh_failed=fields.flag("failed_to_restart"),
        seconds=fields.number("evaluation_time"),
        held=fields.optional("held", str),
        uncertain=fields.optional("uncertain", str),
        kept=fields.optional("kept", str),
        culprit=Culprit.from_wire(fields.raw("culprit")),
    )
    if fields.flag("failed") and not result.failed:
        events.append(Event("failure", "failed; the log has the cause", time=_time_from_wire(fields)))
    return result


def _event_to_wire(event: Event) -> Json:
    return {
        "audited": event.status == "audit",
        "property": event.property,
        "previous_value": event.previous,
        "desired_value": event.desired,
        "historical_value": None,
        "message": event.message,
        "name": f"{event.property}_changed" if event.property else "resource_error",
        "status": event.status,
        "time": _time_to_wire(event.time),
        "redacted": event.redacted,
        "corrective_change": event.corrective,
        **({"diff": event.diff} if event.diff else {}),
    }


def _event_from_wire(data: Json) -> Event:
    fields = Document(data, "a report's event")
    status = fields.required("status", str)
    if status not in get_args(EventStatus):
        raise FormatError(f"a report's event has the unknown status {status!r}")
    return Event(
        status=cast(EventStatus, status),
        message=fields.optional("message", str) or "",
        property=fields.optional("property", str),
        previous=fields.raw("previous_value"),
        desired=fields.raw("desired_value"),
        corrective=fields.flag("corrective_change"),
        redacted=fields.flag("redacted"),
        diff=fields.optional("diff", str),
        time=_time_from_wire(fields),
    )


def _log_to_wire(entry: LogEntry) -> Json:
    return {
        "level": entry.level,
        "message": entry.message,
        "source": entry.source,
        "tags": [entry.level],
        "time": _time_to_wire(entry.time),
        **_location_to_wire(entry.location),
    }


def _log_from_wire(data: Json) -> LogEntry:
    fields = Document(data, "a report's log entry")
    return LogEntry(
        level=fields.required("level", str),
        message=fields.optional("message", str) or "",
        source=fields.optional("source", str) or "",
        location=_location_from_wire(fields),
        time=_time_from_wire(fields),
    )


def _metrics(report: Report) -> Json:
    results = report.resources
    events = Counter(event.status for result in results for event in result.events)
    resources = {
        "total": len(results) + report.unlisted,
        "skipped": sum(result.skipped for result in results),
        "failed": sum(result.failed for result in results),
        "failed_to_restart": sum(result.refresh_failed for result in results),
        "restarted": sum(result.refreshed for result in results),
        "changed": sum(result.changed for result in results),
        "out_of_sync": sum(bool(result.events) for result in results),
        "scheduled": 0,
        "corrective_change": sum(result.corrective for result in results),
    }
    groups: dict[str, Mapping[str, float]] = {
        "resources": resources,
        "time": report.timings,
        "changes": {"total": events["success"]},
        "events": {"total": sum(events.values()), **{name: events[name] for name in get_args(EventStatus)}},
    }
    return {
        group: {
            "name": group,
            "label": group.capitalize(),
            "values": [[name, name.replace("_", " ").capitalize(), value] for name, value in values.items()],
        }
        for group, values in groups.items()
    }


def _metric_from_wire(report: Document, group: str) -> dict[str, float]:
    rows = Document(report.mapping("metrics").get(group, {}), "a report's metrics").items("values")
    try:
        return {str(name): float(value) for name, _label, value in rows}
    except (TypeError, ValueError, OverflowError) as error:
        raise FormatError("each of a report's metrics should be a name, a label and a number") from error


def _location_to_wire(location: Location | None) -> dict[str, Json]:
    return {"file": location.file, "line": location.line} if location else {"file": None, "line": None}


def _location_from_wire(fields: Document) -> Location | None:
    file = fields.optional("file", str)
    return Location(file, fields.optional("line", int) or 0) if file else None


def _time_to_wire(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, timezone.utc).isoformat(timespec="microseconds")


def _time_from_wire(fields: Document) -> float:
    text = fields.required("time", str)
    try:
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError) as error:
        raise FormatError(f"{text[:40]!r} in a report is not an ISO 8601 time") from error
