"""Listening sockets and HTTP connections: how long a client may dawdle, and what it cannot make us log."""

from __future__ import annotations

import logging
import socket

from aiohttp import web
from aiohttp.http_exceptions import HttpProcessingError

from trueup.model.diagnostics import TrueupError

BACKLOG = 4096
PATIENCE_SECONDS = 120  # for a request's headers, for its body, and with a client that reads nothing
LINGER_SECONDS = 10  # for the rest of a refused body, since a client reads no reply before it has sent that
_GRACE_SECONDS = 5  # for the requests under way when the server is told to stop

log = logging.getLogger(__name__)


def bind(host: str, port: int, flag: str = "--listen") -> socket.socket:
    everywhere = not host and socket.has_dualstack_ipv6()
    family = socket.AF_INET6 if everywhere or ":" in host else socket.AF_INET
    try:
        bound = socket.create_server((host, port), family=family, backlog=BACKLOG, dualstack_ipv6=everywhere)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise TrueupError(
            f"cannot listen on {host}:{port}: {cause}", hint=f"{flag} chooses another"
        ) from error
    # aiohttp would wait for ever to write a reply. Connections inherit this.
    bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, int(1000 * PATIENCE_SECONDS))
    return bound


async def make_runner(app: web.Application) -> web.AppRunner:
    log.addFilter(_is_our_fault)
    runner = web.AppRunner(
        app,
        access_log=None,
        logger=log,
        keepalive_timeout=PATIENCE_SECONDS,
        lingering_time=LINGER_SECONDS,
        shutdown_timeout=_GRACE_SECONDS,
        auto_decompress=False,  # or the rest of a refused body would be inflated too, while nobody is served
    )
    await runner.setup()
    assert runner.server
    handle = runner.server.request_handler

    async def screened(request: web.BaseRequest) -> web.StreamResponse:
        # aiohttp quotes this header before any middleware runs, and fails if it is not UTF-8.
        if not request.headers.get("Expect", "").isascii():
            raise web.HTTPExpectationFailed
        return await handle(request)

    runner.server.request_handler = screened
    return runner


def _is_our_fault(record: logging.LogRecord) -> bool:
    """aiohttp logs a traceback for each malformed request, which would let anyone fill the log."""
    return not (
        record.exc_info and isinstance(record.exc_info[1], HttpProcessingError | web.RequestPayloadError)
    )
