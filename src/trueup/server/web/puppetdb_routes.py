"""PuppetDB's query API, for the tools that speak it."""

from __future__ import annotations

import functools
import time

from aiohttp import web

from trueup.model.diagnostics import FormatError
from trueup.server.operators import Operator, Role
from trueup.server.query import limits
from trueup.server.query.fields import timestamp
from trueup.server.query.service import Queries
from trueup.server.web.gate import Gate
from trueup.server.web.messages import json_reply, read_json

# The release whose API this follows. Dashboards refuse to start without one.
_PUPPETDB_VERSION = "8.0.0"


def routes(queries: Queries, gate: Gate) -> list[web.RouteDef]:
    query = gate.operator(Role.VIEWER, functools.partial(_query, queries))
    paths = ("/pdb/query/v4", "/pdb/query/v4/{path:.*}")
    return [
        *(web.route(method, path, query) for method in ("GET", "POST") for path in paths),
        web.get("/pdb/meta/v1/version", gate.operator(Role.VIEWER, _version)),
        web.get("/pdb/meta/v1/server-time", gate.operator(Role.VIEWER, _server_time)),
    ]


async def _query(queries: Queries, request: web.Request, operator: Operator) -> web.Response:
    options = await read_json(request, limits.MAX_LENGTH) if request.method == "POST" else dict(request.query)
    if not isinstance(options, dict):
        raise FormatError("the request's body should be a JSON object")
    path = request.match_info.get("path", "")
    answer = await queries.for_people(path.split("/") if path else [], options)
    return json_reply(answer.body, headers={} if answer.total is None else {"X-Records": str(answer.total)})


async def _version(request: web.Request, operator: Operator) -> web.Response:
    return json_reply({"version": _PUPPETDB_VERSION})


async def _server_time(request: web.Request, operator: Operator) -> web.Response:
    return json_reply({"server_time": timestamp(time.time())})
