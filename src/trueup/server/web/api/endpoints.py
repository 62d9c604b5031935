"""Every endpoint of the API."""

from trueup.server.web.api import (
    audit,
    certificates,
    console,
    deployments,
    drift,
    groups,
    jobs,
    nodes,
    operators,
    plans,
    queries,
    reports,
    rollouts,
)

ENDPOINTS = [
    *nodes.ENDPOINTS,
    *reports.ENDPOINTS,
    *drift.ENDPOINTS,
    *queries.ENDPOINTS,
    *deployments.ENDPOINTS,
    *plans.ENDPOINTS,
    *rollouts.ENDPOINTS,
    *certificates.ENDPOINTS,
    *groups.ENDPOINTS,
    *operators.ENDPOINTS,
    *console.ENDPOINTS,
    *jobs.ENDPOINTS,
    *audit.ENDPOINTS,
]
