"""The fleet at a glance."""

from __future__ import annotations

import time

from trueup.server.console import chart, standings
from trueup.server.console.visit import Page, Visit
from trueup.server.rollouts.rollout import UNDER_WAY
from trueup.server.store import census, rollouts
from trueup.server.store.census import Period

_LISTED = 6


async def overview(visit: Visit) -> dict[str, object]:
    chosen, now = visit.choice("span", list(chart.SPANS), "24h"), time.time()
    span, fleet = chart.SPANS[chosen], await standings.of_fleet(visit.parts)
    if not fleet:
        return {"total": 0}
    counts, numbers = standings.count(fleet), span.numbers(now)
    periods = await visit.parts.store.read(census.periods, numbers[0] * span.seconds, span.minutes)
    periods[numbers[-1]] = present = Period.of(counts)
    troubled = sorted(
        (standing for standing in fleet if standing.word in ("failed", "silent", "paused")),
        key=lambda standing: (standings.WORST_FIRST.index(standing.word), -(standing.node.report_at or 0)),
    )
    return {
        "total": len(fleet),
        "counts": counts,
        "meanings": standings.MEANINGS,
        "in_order": present.in_order,
        "spans": chart.SPANS,
        "span": chosen,
        "chart": chart.draw(span, periods, now),
        "troubled": troubled[:_LISTED],
        "rollouts": await visit.parts.store.read(rollouts.in_state, UNDER_WAY),
        "drift": await visit.items("GET /drift", _LISTED),
        "authority": await visit.api("GET /authority"),
    }


PAGES = [Page("/", "overview", overview)]
