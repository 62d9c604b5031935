"""The routes of the services that this server offers."""

from __future__ import annotations

import functools

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST

from trueup.server.ca.trust import Peer
from trueup.server.errors import UnavailableError
from trueup.server.operators import Operator, Role
from trueup.server.parts import Parts
from trueup.server.web import presence_routes, puppetdb_routes, webhook
from trueup.server.web.api import openapi
from trueup.server.web.api.endpoints import ENDPOINTS
from trueup.server.web.bundle_routes import BundleRoutes
from trueup.server.web.ca_routes import CaRoutes
from trueup.server.web.catalog_routes import CatalogRoutes
from trueup.server.web.file_routes import FileRoutes
from trueup.server.web.gate import Gate
from trueup.server.web.limits import RateLimit
from trueup.server.web.messages import json_reply, read_body
from trueup.server.web.replies import replying


def make_app(parts: Parts) -> web.Application:
    services = parts.settings.services
    gate = Gate(parts.trust, parts.operators, parts.store, RateLimit(parts.settings.rate_limit))
    app = web.Application(middlewares=[replying(parts.metrics)])
    if parts.catalogs and parts.files:
        app.add_routes(CatalogRoutes(parts, parts.catalogs, parts.files, gate).routes())
        app.add_routes(BundleRoutes(parts.store, parts.catalogs).routes(gate))
    if parts.waker:
        app.add_routes(presence_routes.routes(parts.lines, parts.waker, parts.dispatcher, gate))
    if parts.files and "files" in services:
        app.add_routes(FileRoutes(parts, parts.files).routes(gate))
    if "reports" in services:
        app.router.add_put("/puppet/v3/report/{node}", gate.node(functools.partial(_report, parts)))
    if "ca" in services:
        app.add_routes(CaRoutes(parts).routes(gate))
    if parts.git and parts.settings.repository and (secret := parts.settings.repository.webhook_secret):
        app.router.add_post(webhook.PATH, gate.anyone(functools.partial(webhook.pushed, parts.git, secret)))
    app.add_routes(puppetdb_routes.routes(parts.queries, gate))
    for endpoint in ENDPOINTS:
        handler = gate.operator(endpoint.role, functools.partial(endpoint.answer, parts))
        app.router.add_route(endpoint.method, endpoint.url, handler)
    ready = gate.anyone(functools.partial(_ready, parts))
    app.add_routes(
        [
            web.get("/api/v1/openapi.json", gate.anyone(_openapi)),
            web.get("/metrics", gate.operator(Role.VIEWER, functools.partial(_metrics, parts))),
            web.get("/health/live", gate.anyone(_live)),
            web.get("/health/ready", ready),
            # What load balancers in front of Puppet Server ask for.
            web.get("/status/v1/simple", ready),
            web.get("/status/v1/simple/{service}", ready),
        ]
    )
    return app


async def _report(parts: Parts, request: web.Request, peer: Peer) -> web.Response:
    body = await read_body(request, parts.settings.max_body)
    await parts.intake.accept(peer.name, body, redacted="X-Trueup-Version" in request.headers)
    return json_reply([])


async def _openapi(request: web.Request) -> web.Response:
    return json_reply(openapi.describe())


async def _metrics(parts: Parts, request: web.Request, operator: Operator) -> web.Response:
    return web.Response(body=parts.metrics.render(), headers={"Content-Type": CONTENT_TYPE_LATEST})


async def _live(request: web.Request) -> web.Response:
    return web.Response(text="running")


async def _ready(parts: Parts, request: web.Request) -> web.Response:
    if not parts.store.reachable:
        raise UnavailableError("this server cannot reach its database")
    return web.Response(text="running")
