"""Ways into the console."""

from __future__ import annotations

from trueup.model.values import Json
from trueup.server.documents import iso_time
from trueup.server.operators import ROLES, Role
from trueup.server.store import sessions
from trueup.server.web.api.endpoint import Call, Endpoint, Field, shape


async def create_console_link(call: Call) -> Json:
    """Make a link that signs the caller in to the console, once, within 15 minutes."""
    url, role = call.parts.entrance.url, Role.parse(call.fields.get("role", str(call.operator.role)))
    call.operator.require(role)
    secret, expires_at = await call.parts.sessions.make_link(call.operator._replace(role=role))
    # A browser sends no fragment, so the secret reaches no log on the way.
    return {"url": f"{url}/login#{secret}", "expires_at": iso_time(expires_at)}


async def end_console_sessions(call: Call) -> Json:
    """Sign everyone out of the console, and cancel the links that are not yet used."""
    await call.change("end console sessions", sessions.end_all)
    return {}


_LINK = shape(url="string", expires_at="time")
_FIELDS = {
    "role": Field(
        str, "A lesser role than the caller's, such as viewer for a screen on a wall", choices=ROLES
    )
}

ENDPOINTS = [
    Endpoint("POST", "/console/links", Role.VIEWER, create_console_link, _LINK, _FIELDS),
    Endpoint("DELETE", "/console/sessions", Role.ADMIN, end_console_sessions, shape()),
]
