"""Every endpoint of the API."""

from trueup.server.web.api import certificates, groups, nodes, operators, reports

ENDPOINTS = [
    *nodes.ENDPOINTS,
    *reports.ENDPOINTS,
    *certificates.ENDPOINTS,
    *groups.ENDPOINTS,
    *operators.ENDPOINTS,
]
