"""Every page and action of the console."""

from __future__ import annotations

from trueup.server.console.pages import (
    audit,
    catalog,
    certificates,
    groups,
    jobs,
    nodes,
    overview,
    plans,
    reports,
    rollouts,
)

PAGES = [
    *overview.PAGES,
    *nodes.PAGES,
    *catalog.PAGES,
    *reports.PAGES,
    *plans.PAGES,
    *rollouts.PAGES,
    *jobs.PAGES,
    *certificates.PAGES,
    *groups.PAGES,
    *audit.PAGES,
]
ACTIONS = [
    *nodes.ACTIONS,
    *plans.ACTIONS,
    *rollouts.ACTIONS,
    *jobs.ACTIONS,
    *certificates.ACTIONS,
    *groups.ACTIONS,
]
