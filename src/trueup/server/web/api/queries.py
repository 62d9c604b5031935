"""Queries across the fleet."""

from __future__ import annotations

from trueup.model.values import Json
from trueup.server.operators import Role
from trueup.server.web.api.endpoint import Call, Endpoint, Field, list_of, shape


async def query(call: Call) -> Json:
    """The rows that a query finds, with secrets redacted."""
    return {"items": (await call.parts.queries.for_people([], call.fields)).body}


_FIELDS = {"query": Field(str, "PQL, or the JSON text of an AST query.", required=True)}

ENDPOINTS = [Endpoint("POST", "/query", Role.VIEWER, query, shape(items=list_of("object")), _FIELDS)]
