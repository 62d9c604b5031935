"""The request that an agent keeps open, and that is answered when it should make a run or has a job."""

from __future__ import annotations

import functools

from aiohttp import web

from trueup.model.jobs import StepResult
from trueup.model.presence import Presence
from trueup.server.ca.trust import Peer
from trueup.server.presence.dispatcher import Dispatcher
from trueup.server.presence.lines import Line, Lines
from trueup.server.presence.waker import Waker
from trueup.server.web.gate import Gate
from trueup.server.web.messages import json_reply, read_fields, read_json

_MAX_BODY_BYTES = 64 * 1024
_MAX_RESULT_BYTES = 4 * 1024 * 1024


def routes(lines: Lines, waker: Waker, jobs: Dispatcher, gate: Gate) -> list[web.RouteDef]:
    return [
        web.post("/internal/v1/presence/{node}", gate.node(functools.partial(_hold, lines, waker, jobs))),
        web.post("/internal/v1/steps/{node}", gate.node(functools.partial(_claim, jobs))),
        web.post("/internal/v1/results/{node}", gate.node(functools.partial(_finish, jobs))),
        web.get("/internal/v1/trials/{node}", gate.node(functools.partial(_parcel, jobs))),
    ]


async def _hold(
    lines: Lines, waker: Waker, jobs: Dispatcher, request: web.Request, peer: Peer
) -> web.Response:
    presence = Presence.from_wire(await read_json(request, _MAX_BODY_BYTES))
    line = Line(peer, presence, lambda: request.transport is not None)
    lines.open(line)
    waker.arrived(line)
    jobs.offer(line)
    try:
        return json_reply(await line.wait())
    finally:
        lines.close(line)


async def _claim(jobs: Dispatcher, request: web.Request, peer: Peer) -> web.Response:
    token = (await read_fields(request, _MAX_BODY_BYTES)).required("claim", str)
    return json_reply([assignment.to_wire() for assignment in await jobs.claim(peer.name, token)])


async def _finish(jobs: Dispatcher, request: web.Request, peer: Peer) -> web.Response:
    fields = await read_fields(request, _MAX_RESULT_BYTES)
    job, node, step = fields.required("job", str), fields.required("node", str), fields.required("step", int)
    await jobs.finish(peer.name, job, node, step, StepResult.from_wire(fields.raw("result")))
    return json_reply({})


async def _parcel(jobs: Dispatcher, request: web.Request, peer: Peer) -> web.Response:
    return json_reply(await jobs.parcel(peer.name, request.query.get("plan", "")))
