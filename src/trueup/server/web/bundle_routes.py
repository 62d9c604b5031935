"""The routes by which an agent gets playbooks, cookbooks and data bags, and takes part in Chef's search."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence

from aiohttp import web

from trueup.model.bundles import MAX_FILE_BYTES, ChefAssignment, Listed
from trueup.model.diagnostics import LimitError
from trueup.model.documents import Document
from trueup.server.bundles.folders import Part
from trueup.server.bundles.node_search import NodeSearch, check_size
from trueup.server.ca.trust import Peer
from trueup.server.classification.groups import Classification
from trueup.server.compile.service import CatalogService
from trueup.server.errors import CodeError, ForbiddenError, NotFoundError
from trueup.server.store import chef_nodes, nodes
from trueup.server.store.store import Store
from trueup.server.web.gate import Gate
from trueup.server.web.messages import json_reply, read_fields

_MAX_BODY_BYTES = 1 << 20


class BundleRoutes:
    """Each request is judged anew by the node's certificate and groups. A checksum alone opens nothing."""

    def __init__(self, store: Store, catalogs: CatalogService) -> None:
        self._store = store
        self._catalogs = catalogs
        self._search = NodeSearch()

    def routes(self, gate: Gate) -> list[web.RouteDef]:
        return [
            web.post("/internal/v1/bundle/{node}/listing", gate.node(self._listing)),
            web.post("/internal/v1/bundle/{node}/files", gate.node(self._files)),
            web.post("/internal/v1/chef/{node}/search", gate.node(self._find)),
            web.put("/internal/v1/chef/{node}", gate.node(self._share)),
            web.delete("/internal/v1/chef/{node}", gate.node(self._withdraw)),
        ]

    async def _listing(self, request: web.Request, peer: Peer) -> web.Response:
        return json_reply((await self._part(peer, await read_fields(request, _MAX_BODY_BYTES))).files)

    async def _files(self, request: web.Request, peer: Peer) -> web.Response:
        """The files' contents, one after the other. The listing says where each ends."""
        fields = await read_fields(request, _MAX_BODY_BYTES)
        part = await self._part(peer, fields)
        listed = {file.path: file for file in part.files}
        if unknown := [path for path in fields.strings("files") if path not in listed]:
            raise NotFoundError(f"the part has no file {unknown[0]!r}")
        files = [listed[path] for path in dict.fromkeys(fields.strings("files"))]
        if sum(file.size for file in files) > MAX_FILE_BYTES:
            raise LimitError(f"one request may ask for {MAX_FILE_BYTES >> 20} MiB of files")
        body = await asyncio.to_thread(_contents, part, files)
        return web.Response(body=body, content_type="application/octet-stream")

    async def _find(self, request: web.Request, peer: Peer) -> web.Response:
        query = (await read_fields(request, _MAX_BODY_BYTES)).required("query", str)
        await self._assignment(peer)
        return json_reply(await self._store.read(self._search.find, query))

    async def _share(self, request: web.Request, peer: Peer) -> web.Response:
        fields, assigned = await read_fields(request, _MAX_BODY_BYTES), await self._assignment(peer)
        check_size(fields.mapping("attributes"))
        node = {
            "name": peer.name,
            "chef_environment": assigned.environment,
            "run_list": assigned.run_list,
            "automatic": fields.mapping("attributes"),
            "withheld": fields.strings("withheld"),
        }
        await self._store.write(chef_nodes.put, peer.name, node)
        return json_reply({})

    async def _withdraw(self, request: web.Request, peer: Peer) -> web.Response:
        await self._store.write(chef_nodes.remove, peer.name)
        return json_reply({})

    async def _part(self, peer: Peer, fields: Document) -> Part:
        """From the commit that the node's catalog came from."""
        name, chosen = fields.required("part", str), await self._classify(peer)
        pin = await self._store.read(nodes.pin, peer.name)
        environment = chosen.environment_for(pin.environment)
        code_id = pin.code_id if pin.environment == environment else None
        checkout = await self._catalogs.code.checkout(environment, code_id, node=peer.name)
        bundle = await self._catalogs.bundles.of(checkout.environment, peer.name, chosen)
        part = bundle.parts.get(name) if bundle else None
        if part is None:
            raise ForbiddenError(f"{peer.name} is not given {name!r}")
        if part.problem:
            raise CodeError(part.problem)
        if part.checksum != fields.required("checksum", str):
            raise NotFoundError(f"{name} has changed since the catalog was made")
        return part

    async def _assignment(self, peer: Peer) -> ChefAssignment:
        assigned = (await self._classify(peer)).chef
        if assigned is None:
            raise ForbiddenError(f"{peer.name} has no run list")
        return assigned

    async def _classify(self, peer: Peer) -> Classification:
        await self._catalogs.check_ins.flush_node(peer.name)
        facts = await self._store.read(nodes.facts, peer.name)
        return await self._catalogs.classifier.classify(peer.trusted, facts or {})


def _contents(part: Part, files: Sequence[Listed]) -> bytes:
    contents = []
    for file in files:
        if (content := part.content(file)) is None:
            raise NotFoundError(f"{file.path} has changed since the catalog was made")
        contents.append(content)
    return b"".join(contents)
