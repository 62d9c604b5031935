"""The request that an agent keeps open, and that is answered when it should make a run."""

from __future__ import annotations

import functools

from aiohttp import web

from trueup.model.presence import Presence
from trueup.server import documents
from trueup.server.ca.trust import Peer
from trueup.server.presence.lines import Line, Lines
from trueup.server.presence.waker import Waker
from trueup.server.web.gate import Gate
from trueup.server.web.messages import json_reply, read_body

_MAX_BODY_BYTES = 64 * 1024


def routes(lines: Lines, waker: Waker, gate: Gate) -> list[web.RouteDef]:
    return [web.post("/trueup/v1/presence/{node}", gate.node(functools.partial(_hold, lines, waker)))]


async def _hold(lines: Lines, waker: Waker, request: web.Request, peer: Peer) -> web.Response:
    presence = Presence.from_wire(documents.decode(await read_body(request, _MAX_BODY_BYTES), "the request"))
    line = Line(peer, presence, lambda: request.transport is not None)
    lines.open(line)
    waker.arrived(line)
    try:
        return json_reply({"run": await line.wait()})
    finally:
        lines.close(line)
