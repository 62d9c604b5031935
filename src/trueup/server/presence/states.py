"""How each node stands: whether it can be reached, and whether it has applied what it would be given now."""

from __future__ import annotations

import time

from trueup.model.diagnostics import TrueupError
from trueup.model.presence import Pause
from trueup.server.errors import UnavailableError
from trueup.server.presence.previews import Preview, Previews
from trueup.server.store.nodes import Condition, NodeSummary
from trueup.server.store.presence import Sighting

SILENT_AFTER = 65 * 60  # two of the usual intervals


def pauses(sighting: Sighting | None) -> list[Pause]:
    return [pause for pause in sighting.presence.pauses if pause.until > time.time()] if sighting else []


def connection_state(node: NodeSummary, sighting: Sighting | None) -> str:
    """`polling` is for a node that keeps no line open, such as a stock agent."""
    now, line_ends_at = time.time(), sighting.until if sighting else 0.0
    if line_ends_at > now:
        return "paused" if pauses(sighting) else "connected"
    return "silent" if is_silent(node, line_ends_at, now) else "polling"


def is_silent(node: NodeSummary | Condition, line_ends_at: float, now: float) -> bool:
    if line_ends_at > now:
        return False
    heard_at = max(node.facts_at or 0, node.report_at or 0)
    return heard_at < now - SILENT_AFTER or line_ends_at > heard_at


async def lag(
    previews: Previews, node: NodeSummary, sighting: Sighting | None, changed_at: float
) -> str | None:
    """Why the current code is not live on the node, or None if it is."""
    try:
        preview = await previews.of(node.name)
    except UnavailableError:
        raise
    except TrueupError as error:
        return f"its code does not compile: {error}"
    state = connection_state(node, sighting)
    linked = sighting.presence if sighting and state in ("connected", "paused") else None
    if preview is None or not _was_given(preview, node, changed_at):
        return f"it has not fetched the current catalog ({state})"
    if linked and (linked.running or (preview.delivery.repeatable and linked.catalog != preview.etag)):
        return "it is about to apply the current catalog"
    if (node.received_at or 0) < (node.catalog_at or 0):
        return f"it has not yet reported on the current catalog ({state})"
    if node.status == "failed" or node.cached_catalog:
        return "its run failed"
    return "changes are held back, by a pause or by noop" if node.pending else None


def _was_given(preview: Preview, node: NodeSummary, changed_at: float) -> bool:
    record = preview.delivery.product.record
    if preview.delivery.repeatable:
        return record.digest == node.catalog_digest
    return record.code_id == node.code_id and (node.catalog_at or 0) >= changed_at
