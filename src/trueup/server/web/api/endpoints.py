"""Every endpoint of the API."""

from trueup.server.web.api import (
    audit,
    certificates,
    deployments,
    drift,
    groups,
    jobs,
    nodes,
    operators,
    queries,
    reports,
)

ENDPOINTS = [
    *nodes.ENDPOINTS,
    *reports.ENDPOINTS,
    *drift.ENDPOINTS,
    *queries.ENDPOINTS,
    *deployments.ENDPOINTS,
    *certificates.ENDPOINTS,
    *groups.ENDPOINTS,
    *operators.ENDPOINTS,
    *jobs.ENDPOINTS,
    *audit.ENDPOINTS,
]
