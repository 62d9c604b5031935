"""The audit log."""

from __future__ import annotations

from trueup.server.console.visit import Page, Visit, endpoint


async def audit(visit: Visit) -> dict[str, object]:
    return await visit.latest("GET /audit", {key: visit.text(key) or None for key in ("operator", "subject")})


PAGES = [Page("/audit", "audit", audit, endpoint("GET /audit").role)]
