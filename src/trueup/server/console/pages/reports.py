"""A node's runs, one report, and the journal of drift."""

from __future__ import annotations

import asyncio

from trueup.model import report_wire
from trueup.server.console.pages.nodes import heading
from trueup.server.console.visit import Page, Visit
from trueup.server.store import reports

_MAX_RUNS = 2000
_MAX_LOG_LINES = 500
_STATUSES = ("failed", "changed", "unchanged")


async def runs(visit: Visit) -> dict[str, object]:
    status = visit.choice("status", _STATUSES) or None
    found = await visit.parts.store.read(reports.summaries, limit=_MAX_RUNS, node=visit.name, status=status)
    return await heading(visit) | {"runs": visit.excerpt(found), "statuses": _STATUSES}


async def report(visit: Visit) -> dict[str, object]:
    run = await asyncio.to_thread(report_wire.from_wire, await visit.api("GET /reports/{name}"))
    (summary,) = await visit.parts.store.read(reports.summaries, limit=1, id_prefix=visit.name.lower())
    notable = [result for result in run.resources if result.events or result.refreshed or result.skipped]
    notable.sort(key=lambda result: (not result.failed, result.skipped))
    return {
        "summary": summary,
        "results": visit.excerpt(notable),
        "logs": run.logs[-_MAX_LOG_LINES:],
        "earlier_lines": max(0, len(run.logs) - _MAX_LOG_LINES),
    }


async def drift(visit: Visit) -> dict[str, object]:
    node = visit.text("node").lower() or None
    return await visit.latest("GET /drift", {"node": node})


PAGES = [
    Page("/nodes/{name}/reports", "runs", runs),
    Page("/reports/{name}", "report", report),
    Page("/drift", "drift", drift),
]
