"""Reading requests within limits, and writing replies."""

from __future__ import annotations

import asyncio
import binascii
import zlib
from collections.abc import Callable, Mapping
from urllib.parse import unquote_to_bytes

from aiohttp import web
from aiohttp.http_exceptions import HttpProcessingError

from trueup.model.diagnostics import FormatError, LimitError
from trueup.model.documents import Document
from trueup.model.values import Json
from trueup.server import documents
from trueup.server.web.listener import PATIENCE_SECONDS

JSON = "application/json"
_BODY = "the request's body"
_COMPRESSIONS = ("gzip", "deflate")


class BodyTooLargeError(LimitError):
    def __init__(self, limit: int) -> None:
        super().__init__(f"the request's body is larger than the limit of {limit} bytes")


async def read_body(request: web.Request, limit: int) -> bytes:
    """The limit applies to the body as it is sent, and also once it is decompressed."""
    body = bytearray()
    await stream_body(request, limit, body.extend)
    encoding = request.headers.get("Content-Encoding", "identity").lower()
    if encoding == "identity" or not body:
        return bytes(body)
    if encoding not in _COMPRESSIONS:
        raise FormatError(f"a request's body may be compressed only with {' or '.join(_COMPRESSIONS)}")
    inflater = zlib.decompressobj(32 + zlib.MAX_WBITS)  # either header
    try:
        plain = inflater.decompress(body, limit + 1)
    except zlib.error as error:
        raise FormatError(f"the request's body is not valid {encoding}") from error
    if len(plain) > limit:
        raise BodyTooLargeError(limit)
    if inflater.unused_data or not inflater.eof:
        raise FormatError(f"the request's body is not one whole {encoding} stream")
    return plain


async def read_json(request: web.Request, limit: int) -> Json:
    """No body counts as an empty object."""
    return documents.decode_shallow(await read_body(request, limit) or b"{}", _BODY)


async def read_fields(request: web.Request, limit: int) -> Document:
    return Document(await read_json(request, limit), _BODY)


async def stream_body(request: web.Request, limit: int, take: Callable[[bytes], None]) -> None:
    """Gives `take` the body as it was sent, piece by piece."""
    if (request.content_length or 0) > limit:
        raise BodyTooLargeError(limit)
    size = 0
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            while chunk := await request.content.readany():
                if (size := size + len(chunk)) > limit:
                    raise BodyTooLargeError(limit)
                take(chunk)
    except TimeoutError:
        raise web.HTTPRequestTimeout from None
    except (web.RequestPayloadError, HttpProcessingError) as error:
        raise FormatError("the request's body is cut short or wrongly encoded") from error


def parse_form(body: bytes, max_fields: int = 100) -> dict[str, bytes]:
    if body.count(b"&") >= max_fields:
        raise LimitError(f"the form has more than {max_fields} fields")
    pairs = (field.partition(b"=") for field in body.split(b"&"))
    return {unescape(name).decode(errors="replace"): unescape(value) for name, _, value in pairs}


def unescape(text: bytes) -> bytes:
    """Undoes a form's escaping. Facts are escaped twice, and `urllib` would spend most of a check-in on it.

    Quoted-printable is the same code with `=` for `%`, and its decoder is in C.
    """
    text = text.replace(b"+", b" ")
    plain = binascii.a2b_qp(text.replace(b"=", b"=3D").replace(b"%", b"="))
    well_formed = len(plain) == len(text) - 2 * text.count(b"%") and b"\n" not in text and b"\r" not in text
    return plain if well_formed else unquote_to_bytes(text)


def json_reply(data: Json, status: int = 200, headers: Mapping[str, str] | None = None) -> web.Response:
    return web.Response(body=documents.encode(data), status=status, content_type=JSON, headers=headers)


def packed_reply(request: web.Request, packed: bytes, tag: str, content_type: str = JSON) -> web.Response:
    """A document that is gzipped already."""
    headers = {"Content-Type": content_type, "ETag": f'"{tag}"'}
    if "gzip" not in request.headers.get("Accept-Encoding", ""):
        return web.Response(body=documents.decompress(packed), headers=headers)
    headers["Content-Encoding"] = "gzip"
    return web.Response(body=packed, headers=headers)


def unchanged_reply(request: web.Request, tag: str) -> web.Response | None:
    """304, if the client has this version."""
    if f'"{tag}"' in request.headers.get("If-None-Match", ""):
        return web.Response(status=304, headers={"ETag": f'"{tag}"'})
    return None


def query_number(request: web.Request, name: str) -> int | None:
    text = request.query.get(name)
    try:
        return int(text) if text else None
    except ValueError:
        raise FormatError(f"'{name}' should be a whole number") from None
