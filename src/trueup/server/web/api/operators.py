"""Operators' credentials."""

from __future__ import annotations

import time

from trueup.model.values import Json
from trueup.server.documents import iso_time
from trueup.server.errors import NotFoundError
from trueup.server.operators import ROLES, Role, new_credential
from trueup.server.store import operators
from trueup.server.store.database import Transaction
from trueup.server.web.api.endpoint import Call, Endpoint, Field, shape
from trueup.server.web.api.paging import Window, listing


async def list_operators(call: Call) -> Json:
    """Everyone who has a token for this API."""
    records = await call.parts.store.read(operators.load)
    return Window.of(call).sorted_page(records, lambda record: (0, record.name), _describe)


async def set_operator(call: Call) -> Json:
    """Give an operator a token, in place of any that they had. Its text is shown only here."""
    seconds, role = call.seconds("ttl"), Role.parse(call.fields.get("role", "viewer"))
    token, record = new_credential(call.name, role, seconds and time.time() + seconds)
    await call.change(
        "set operator", lambda transaction: operators.put(transaction, record), detail=f"as {role}"
    )
    return {"token": token}


async def remove_operator(call: Call) -> Json:
    """Withdraw an operator's token, on every server."""

    def remove(transaction: Transaction) -> None:
        if not operators.remove(transaction, call.name):
            raise NotFoundError(f"there is no operator {call.name}")

    await call.change("remove operator", remove)
    return {}


def _describe(record: operators.OperatorRecord) -> Json:
    times = {"created_at": iso_time(record.created_at), "expires_at": iso_time(record.expires_at)}
    return {"name": record.name, "role": record.role, **times}


_OPERATOR = shape(name="string", role={"enum": ROLES}, created_at="time", expires_at="time?")
_FIELDS = {
    "role": Field(str, "By default, viewer", choices=ROLES),
    "ttl": Field(int, "How long the token lasts; by default until it is withdrawn"),
}

ENDPOINTS = [
    listing("/operators", Role.ADMIN, list_operators, _OPERATOR),
    Endpoint("PUT", "/operators/{name}", Role.ADMIN, set_operator, shape(token="string"), _FIELDS),
    Endpoint("DELETE", "/operators/{name}", Role.ADMIN, remove_operator, shape()),
]
