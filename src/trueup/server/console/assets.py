"""The stylesheets, script and icon, from the package."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import NamedTuple

from aiohttp import web

from trueup.server import documents
from trueup.server.errors import NotFoundError
from trueup.server.web.messages import packed_reply

_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


class _Asset(NamedTuple):
    packed: bytes
    digest: str
    content_type: str


def address(name: str) -> str:
    """It changes with the content, so browsers may keep what they fetch."""
    return f"/static/{name}?v={_assets()[name].digest}"


async def serve(request: web.Request) -> web.Response:
    asset = _assets().get(request.match_info["name"])
    if asset is None:
        raise NotFoundError("there is no such file")
    response = packed_reply(request, *asset)
    if request.query.get("v") == asset.digest:  # or else a server of another release wrote the page
        response.headers.update({"Cache-Control": "max-age=31536000, immutable", "Vary": "Accept-Encoding"})
    return response


@functools.cache
def _assets() -> dict[str, _Asset]:
    contents = {file: file.read_bytes() for file in Path(__file__).with_name("static").iterdir()}
    return {
        file.name: _Asset(
            documents.compress(data), documents.digest(data)[:12], f"{_TYPES[file.suffix]}; charset=utf-8"
        )
        for file, data in contents.items()
        if file.suffix in _TYPES
    }
