"""A node's catalog: its resources, and the order among them."""

from __future__ import annotations

import asyncio

from trueup.model import report_wire
from trueup.model.refs import Ref
from trueup.server.console import drawing
from trueup.server.console.dependencies import Dependencies
from trueup.server.console.pages.nodes import heading
from trueup.server.console.visit import Page, Visit
from trueup.server.errors import NotFoundError
from trueup.server.store import nodes, reports
from trueup.server.store.database import Transaction


async def catalog(visit: Visit) -> dict[str, object]:
    values = await heading(visit)
    try:
        document = await visit.api("GET /nodes/{name}/catalog")
    except NotFoundError:
        return values | {"catalog": None}
    outcomes = await visit.parts.store.read(_outcomes, visit.name)
    return values | await asyncio.to_thread(lambda: _explore(visit, Dependencies(document), outcomes))


def _explore(visit: Visit, known: Dependencies, outcomes: dict[Ref, str]) -> dict[str, object]:
    focus = known.find(visit.text("focus")) if visit.text("focus") else None
    view, wanted = known.view(focus), visit.text("q").lower()
    listed = [ref for ref in known.leaves if focus is None or focus in known.path(ref)[:-1]]
    return {
        "catalog": known,
        "focus": focus,
        "view": view,
        "drawing": drawing.lay_out(view.boxes, view.arrows) if view.boxes else None,
        "resources": visit.excerpt([ref for ref in listed if wanted in str(ref).lower()]),
        # A box shows the worst of what it holds.
        "outcomes": {
            outer: word
            for word in ("changed", "failed")
            for ref in outcomes
            if outcomes[ref] == word
            for outer in known.path(ref)
        },
    }


def _outcomes(transaction: Transaction, name: str) -> dict[Ref, str]:
    """What failed or changed in the node's latest run."""
    return {
        result.ref: "failed" if result.failed else "changed"
        for node in nodes.summaries(transaction, name)
        if node.report_id and (node.failed or node.changed)
        for result in report_wire.from_wire(reports.document(transaction, node.report_id)).resources
        if result.failed or result.changed
    }


PAGES = [Page("/nodes/{name}/catalog", "catalog", catalog)]
