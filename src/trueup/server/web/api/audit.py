"""The audit log."""

from __future__ import annotations

from typing import get_args

from trueup.model.values import Json
from trueup.server.documents import iso_time
from trueup.server.operators import Role
from trueup.server.store import audit
from trueup.server.web.api.endpoint import Call, Field, shape
from trueup.server.web.api.paging import Window, listing


async def list_audit_entries(call: Call) -> Json:
    """What operators did, newest first."""
    window, only = Window.of(call), {key: call.fields.get(key) for key in _FILTERS}
    entries = await call.parts.store.read(audit.latest, window.wanted, window.after, **only)
    return window.page(
        entries,
        lambda entry: (entry.at, entry.id),
        lambda entry: entry._asdict() | {"at": iso_time(entry.at)},
    )


_ENTRY = shape(
    id="string",
    at="time",
    operator="string",
    action={"enum": list(get_args(audit.Action))},
    subject="string",
    detail="string",
)
_FILTERS = {
    "operator": Field(str, "Only what this operator did."),
    "subject": Field(str, "Only what was done to this, such as a job's id."),
}

ENDPOINTS = [listing("/audit", Role.OPERATOR, list_audit_entries, _ENTRY, _FILTERS)]
