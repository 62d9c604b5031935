"""The routes of Puppet's API, version 3, that lead to a catalog."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Mapping, Sequence

from aiohttp import web

from trueup.model.diagnostics import UnsupportedError
from trueup.server import documents
from trueup.server.ca.trust import Peer
from trueup.server.compile.product import with_fields
from trueup.server.compile.service import CatalogService, Delivery
from trueup.server.facts import Facts
from trueup.server.files.inline import Inlined, catalog_fields, catalog_tag
from trueup.server.files.service import FileService
from trueup.server.parts import Parts
from trueup.server.store import nodes
from trueup.server.store.nodes import CheckIn
from trueup.server.web.gate import Gate
from trueup.server.web.messages import (
    JSON,
    json_reply,
    packed_reply,
    parse_form,
    read_body,
    unchanged_reply,
    unescape,
)

_RICH_JSON = "application/vnd.puppet.rich+json"


class CatalogRoutes:
    def __init__(self, parts: Parts, catalogs: CatalogService, files: FileService, gate: Gate) -> None:
        self._parts = parts
        self._catalogs = catalogs
        self._files = files
        self._gate = gate

    def routes(self) -> list[web.RouteDef]:
        catalog = self._gate.node(self._catalog)
        return [
            web.post("/puppet/v3/catalog/{node}", catalog),
            web.get("/puppet/v3/catalog/{node}", catalog),
            web.get("/puppet/v3/node/{node}", self._gate.node(self._node)),
            web.put("/puppet/v3/facts/{node}", self._gate.node(self._upload_facts)),
        ]

    async def _node(self, request: web.Request, peer: Peer) -> web.Response:
        environment = await self._parts.classifier.environment_of(peer, request.query.get("environment"))
        return json_reply({"name": peer.name, "environment": environment})

    async def _upload_facts(self, request: web.Request, peer: Peer) -> web.Response:
        facts = Facts.parse(peer.name, await read_body(request, self._parts.settings.max_body))
        await self._parts.check_ins.commit(CheckIn(peer.name, time.time(), facts.document, peer.trusted))
        return json_reply([])

    async def _catalog(self, request: web.Request, peer: Peer) -> web.Response:
        body = await read_body(request, self._parts.settings.max_body)
        if request.headers.get("Content-Type", "").startswith(JSON):
            form, document = {}, body
        else:
            form = parse_form(body or request.rel_url.raw_query_string.encode(errors="surrogateescape"))
            document = _facts_in(form) or await self._last_facts(peer)
        environment = request.query.get("environment") or form.get("environment", b"").decode(
            errors="replace"
        )
        delivery = await self._catalogs.catalog(peer, Facts.parse(peer.name, document), environment or None)
        self._parts.trust.check(peer)  # it may have been revoked while it waited
        if delivery.cached:
            self._gate.refund(peer)
        content_type = _RICH_JSON if _RICH_JSON in request.headers.get("Accept", "") else JSON
        if "X-Trueup-Version" in request.headers:
            return await self._for_trueup_agent(request, peer, delivery, content_type)
        product = delivery.product
        return packed_reply(request, product.for_stock_agents, product.record.digest, content_type)

    async def _for_trueup_agent(
        self, request: web.Request, peer: Peer, delivery: Delivery, content_type: str
    ) -> web.Response:
        record = delivery.product.record
        inlined = await self._files.inline(peer, delivery.checkout.environment, delivery.product.sources)
        tag = catalog_tag(delivery.digest, inlined)
        if unchanged := unchanged_reply(request, tag):
            return unchanged
        extras = inlined or delivery.bundle
        packed = await asyncio.to_thread(_with_extras, delivery, inlined) if extras else record.document
        return packed_reply(request, packed, tag, content_type)

    async def _last_facts(self, peer: Peer) -> bytes:
        await self._parts.check_ins.flush()
        return documents.encode({"values": await self._parts.store.read(nodes.facts, peer.name) or {}})


def _facts_in(form: Mapping[str, bytes]) -> bytes:
    if form.get("facts_format", b"json") not in (b"application/json", b"json"):
        raise UnsupportedError("facts must be sent as application/json")
    return unescape(form.get("facts", b""))


def _with_extras(delivery: Delivery, inlined: Sequence[Inlined]) -> bytes:
    fields = catalog_fields(inlined) | (
        {"bundle": delivery.bundle.manifest.to_wire()} if delivery.bundle else {}
    )
    catalog = documents.decompress(delivery.product.record.document)
    return documents.compress(with_fields(catalog, fields), quickly=True)
