"""The routes of Puppet's API, version 3, that serve and keep files."""

from __future__ import annotations

import asyncio
import hashlib
import os
from typing import BinaryIO
from urllib.parse import unquote

from aiohttp import web

from trueup.model.diagnostics import FormatError
from trueup.model.files import FileQuery
from trueup.server.ca.trust import Peer
from trueup.server.errors import ForbiddenError, NotFoundError
from trueup.server.files.service import FileService
from trueup.server.parts import Parts
from trueup.server.store import bucket
from trueup.server.web.gate import Gate
from trueup.server.web.messages import packed_reply, query_number, read_body, unchanged_reply
from trueup.server.web.replies import VERSION_HEADERS

_BINARY = "application/octet-stream"
_CHUNK_BYTES = 256 * 1024
_ANY_PATH = r"{path:[\s\S]*}"
_BUCKET = (
    r"/puppet/v3/file_bucket_file/{kind:md5|sha1|sha224|sha256|sha384|sha512}/{sum:[0-9a-f]+}" + _ANY_PATH
)


class FileRoutes:
    def __init__(self, parts: Parts, files: FileService) -> None:
        self._parts = parts
        self._files = files

    def routes(self, gate: Gate) -> list[web.RouteDef]:
        return [
            web.get(f"/puppet/v3/file_metadata/{_ANY_PATH}", gate.node(self._metadata)),
            web.get(f"/puppet/v3/file_metadatas/{_ANY_PATH}", gate.node(self._listing)),
            web.get(f"/puppet/v3/file_content/{_ANY_PATH}", gate.node(self._content), allow_head=False),
            web.get(_BUCKET, gate.node(self._from_bucket)),
            web.put(_BUCKET, gate.node(self._into_bucket)),
        ]

    async def _metadata(self, request: web.Request, peer: Peer) -> web.Response:
        return await self._describe(
            request, peer, _file_query(request)._replace(recurse=False), listing=False
        )

    async def _listing(self, request: web.Request, peer: Peer) -> web.Response:
        return await self._describe(request, peer, _file_query(request), listing=True)

    async def _describe(
        self, request: web.Request, peer: Peer, query: FileQuery, *, listing: bool
    ) -> web.Response:
        path, environment = _path(request), request.query.get("environment")
        found = await self._files.describe(peer, environment, path, query, listing=listing)
        if not found.entries:
            raise NotFoundError(f"there is no file {path}")
        return unchanged_reply(request, found.digest) or packed_reply(request, found.document, found.digest)

    async def _content(self, request: web.Request, peer: Peer) -> web.StreamResponse:
        path = _path(request)
        found = await self._files.locate(peer, request.query.get("environment"), path)
        if found is None:
            raise NotFoundError(f"there is no file {path}")
        with open(found, "rb") as file:
            response = web.StreamResponse(headers={"Content-Type": _BINARY, **VERSION_HEADERS})
            response.content_length = size = os.fstat(file.fileno()).st_size
            await response.prepare(request)
            # Once a reply has begun, only a broken connection can tell the node that it is not whole.
            if not await self._send(file, size, response, peer) and request.transport:
                request.transport.abort()
        return response

    async def _send(self, file: BinaryIO, size: int, response: web.StreamResponse, peer: Peer) -> bool:
        try:
            while size and (chunk := await asyncio.to_thread(file.read, min(size, _CHUNK_BYTES))):
                self._parts.trust.check(peer)
                await response.write(chunk)
                size -= len(chunk)
        except (OSError, ForbiddenError):
            return False
        return size == 0

    async def _from_bucket(self, request: web.Request, peer: Peer) -> web.Response:
        content = await self._parts.store.read(bucket.get, peer.name, request.match_info["sum"])
        if content is None:
            raise NotFoundError(f"{peer.name} has no such file in the bucket")
        return web.Response(body=content, content_type=_BINARY)

    async def _into_bucket(self, request: web.Request, peer: Peer) -> web.Response:
        content, checksum = await read_body(request, self._parts.settings.max_body), request.match_info["sum"]
        if hashlib.new(request.match_info["kind"], content, usedforsecurity=False).hexdigest() != checksum:
            raise FormatError("the file does not have the checksum in its URL")
        await self._parts.store.write(bucket.put, peer.name, checksum, content)
        return web.Response(content_type=_BINARY)


def _path(request: web.Request) -> str:
    """`MOUNT/PATH`, from the raw URL because a file's name need not be UTF-8."""
    path = unquote(request.rel_url.raw_path, errors="surrogateescape").split("/", 4)[4]
    if path.startswith("puppet://"):
        raise FormatError("a file is named by its mount and path, not by a URL")
    return path


def _file_query(request: web.Request) -> FileQuery:
    given = request.query
    return FileQuery(
        links=given.get("links", "manage"),
        checksum_type=given.get("checksum_type", "sha256"),
        source_permissions=given.get("source_permissions", "ignore"),
        recurse=given.get("recurse") in ("true", "remote"),
        recurselimit=query_number(request, "recurselimit"),
        ignore=tuple(given.getall("ignore", ())),
        max_files=query_number(request, "max_files") or 0,
    )
