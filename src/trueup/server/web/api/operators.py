"""Operators' credentials."""

from __future__ import annotations

import time

from trueup.model.values import Json
from trueup.server.documents import iso_time
from trueup.server.errors import NotFoundError
from trueup.server.operators import Role
from trueup.server.store import operators
from trueup.server.web.api.endpoint import Call, Endpoint, Field, list_of, shape


async def list_operators(call: Call) -> Json:
    """Everyone who has a token for this API."""
    return [
        {
            "name": record.name,
            "role": record.role,
            "created_at": iso_time(record.created_at),
            "expires_at": iso_time(record.expires_at),
        }
        for record in await call.parts.store.read(operators.load)
    ]


async def put_operator(call: Call) -> Json:
    """Give an operator a token, in place of any that they had. Its text is shown only here."""
    seconds, role = call.seconds("seconds"), Role.parse(call.fields.get("role", "viewer"))
    return {"token": await call.parts.operators.add(call.name, role, seconds and time.time() + seconds)}


async def remove_operator(call: Call) -> Json:
    """Withdraw an operator's token, on every server."""
    if not await call.parts.store.write(operators.remove, call.name):
        raise NotFoundError(f"there is no operator {call.name}")
    return {}


_OPERATOR = shape(name="string", role={"enum": list(map(str, Role))}, created_at="time", expires_at="time?")
_FIELDS = {
    "role": Field(str, "viewer (the default), operator or admin"),
    "seconds": Field(int, "How long the token lasts; by default until it is withdrawn"),
}

ENDPOINTS = [
    Endpoint("GET", "/operators", Role.ADMIN, list_operators, list_of(_OPERATOR)),
    Endpoint("PUT", "/operators/{name}", Role.ADMIN, put_operator, shape(token="string"), _FIELDS),
    Endpoint("DELETE", "/operators/{name}", Role.ADMIN, remove_operator, shape()),
]
