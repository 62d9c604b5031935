"""Reports."""

from __future__ import annotations

from trueup.model import report_wire
from trueup.model.diagnostics import FormatError
from trueup.model.values import Json
from trueup.server.documents import iso_time
from trueup.server.errors import NotFoundError
from trueup.server.operators import Role
from trueup.server.store import reports
from trueup.server.store.database import Transaction
from trueup.server.store.reports import ReportSummary
from trueup.server.web.api.endpoint import Call, Endpoint, Field, list_of, open_shape, shape
from trueup.server.web.api.paging import Window, abridged, listing

_STATUSES = ["unchanged", "changed", "failed"]
_MAX_TEXT = 4000


async def list_reports(call: Call) -> Json:
    """The latest reports, each with the first of its changes and failures."""
    return await call.parts.store.read(
        _list, Window.of(call), call.fields.get("node"), call.fields.get("status")
    )


async def show_report(call: Call) -> Json:
    """A whole report, in Puppet's format. It is named by its id, or the start of that."""
    return await call.parts.store.read(_find, call.name)


def _list(transaction: Transaction, window: Window, node: str | None, status: str | None) -> Json:
    def describe(summary: ReportSummary) -> Json:
        times = {"started_at": iso_time(summary.started_at), "received_at": iso_time(summary.received_at)}
        return summary._asdict() | times | {"events": abridged(_events(transaction, summary), _MAX_TEXT)}

    found = reports.summaries(transaction, limit=window.wanted, after=window.after, node=node, status=status)
    return window.page(found, lambda summary: (summary.started_at, summary.id), describe)


def _events(transaction: Transaction, summary: ReportSummary) -> list[Json]:
    if summary.status == "unchanged" and not (summary.pending or summary.cached_catalog):
        return []
    report = report_wire.from_wire(reports.document(transaction, summary.id))
    # Where no resource failed, only the log says why the run did, or why it used its cached catalog.
    causes = [] if summary.failed else [entry.message for entry in report.logs if entry.level == "err"]
    events = [_event(None, None, "failure", message) for message in causes]
    for result in report.resources:
        ref = str(result.ref)
        events += [_event(ref, event.property, event.status, event.message) for event in result.events]
        if result.refreshed and not result.events:
            events.append(_event(ref, None, "success", "refreshed"))
    return events


def _event(resource: str | None, name: str | None, status: str, message: str) -> Json:
    return {"resource": resource, "property": name, "status": status, "message": message}


def _find(transaction: Transaction, id_prefix: str) -> Json:
    found = reports.summaries(transaction, limit=2, id_prefix=id_prefix.lower())
    if not found:
        raise NotFoundError(f"there is no report {id_prefix}", hint="`trueup reports` lists the ids")
    if len(found) > 1:
        raise FormatError(f"the ids of several reports start with {id_prefix}")
    return reports.document(transaction, found[0].id)


_SUMMARY = shape(
    **dict.fromkeys(["id", "node", "transaction_uuid", "environment"], "string"),
    **dict.fromkeys(["started_at", "received_at"], "time"),
    **dict.fromkeys(["configuration_version", "code_id"], "string?"),
    **dict.fromkeys(["noop", "cached_catalog", "partial"], "boolean"),
    **dict.fromkeys(["resources", "changed", "corrected", "pending", "failed", "drifted"], "integer"),
    status={"enum": _STATUSES},
    seconds="number",
    events=list_of(shape(resource="string?", property="string?", status="string", message="string")),
)
_LIST_FIELDS = {
    "node": Field(str, "Only this node's"),
    "status": Field(str, "Only those with this status", choices=_STATUSES),
}

ENDPOINTS = [
    listing("/reports", Role.VIEWER, list_reports, _SUMMARY, _LIST_FIELDS),
    Endpoint("GET", "/reports/{name}", Role.VIEWER, show_report, open_shape(host="string", time="time")),
]
