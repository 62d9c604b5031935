"""The audit log."""

from __future__ import annotations

from trueup.model.values import Json
from trueup.server.documents import iso_time
from trueup.server.operators import Role
from trueup.server.store import audit
from trueup.server.web.api.endpoint import Call, Endpoint, Field, list_of, shape

_USUAL_LIMIT, _MAX_LIMIT = 100, 10_000


async def list_audit_entries(call: Call) -> Json:
    """What operators did, newest first."""
    fields = call.fields
    limit = min(fields.get("limit", _USUAL_LIMIT), _MAX_LIMIT)
    entries = await call.parts.store.read(
        audit.latest, limit, operator=fields.get("operator"), subject=fields.get("subject")
    )
    return [entry._asdict() | {"at": iso_time(entry.at)} for entry in entries]


_ENTRY = shape(at="time", operator="string", action="string", subject="string", detail="string")
_FIELDS = {
    "operator": Field(str, "Only what this operator did."),
    "subject": Field(str, "Only what was done to this, such as a job's id."),
    "limit": Field(int, f"How many entries; {_USUAL_LIMIT} by default, and at most {_MAX_LIMIT}."),
}

ENDPOINTS = [Endpoint("GET", "/audit", Role.OPERATOR, list_audit_entries, list_of(_ENTRY), _FIELDS)]
