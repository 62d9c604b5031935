"""What happens around every route: failures become replies, and replies are marked and counted."""

from __future__ import annotations

import logging

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from trueup import __version__
from trueup.model.catalog import PUPPET_VERSION
from trueup.model.diagnostics import TrueupError
from trueup.puppet.mounts import ForbiddenPathError
from trueup.server import errors
from trueup.server.metrics import Metrics
from trueup.server.web.messages import BodyTooLargeError, json_reply

VERSION_HEADERS = {"X-Puppet-Version": PUPPET_VERSION, "X-Trueup-Version": __version__, "Server": "trueup"}

# The first that fits counts.
_STATUSES: list[tuple[type[TrueupError], int]] = [
    (errors.UnauthenticatedError, 401),
    (errors.ForbiddenError, 403),
    (ForbiddenPathError, 403),
    (errors.NotFoundError, 404),
    (BodyTooLargeError, 413),
    (errors.RateLimitError, 429),
    (errors.UnavailableError, 503),
    (errors.CodeError, 500),
    (errors.DamagedError, 500),
    (TrueupError, 400),
]

log = logging.getLogger(__name__)


def replying(metrics: Metrics) -> Middleware:
    @web.middleware
    async def reply(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            response = await handler(request)
        except Exception as error:
            response = _failure(request, error)
        if not response.prepared:
            response.headers.update(VERSION_HEADERS)
        resource = request.match_info.route.resource
        metrics.requests.labels(resource.canonical if resource else "other", response.status).inc()
        log.debug("%s %s %s %s", request.remote, request.method, request.rel_url.raw_path, response.status)
        return response

    return reply


def status_of(error: TrueupError) -> int:
    return next(status for kind, status in _STATUSES if isinstance(error, kind))


def _failure(request: web.Request, error: Exception) -> web.Response:
    if isinstance(error, TrueupError):
        status = status_of(error)
        if status in (400, 401, 403, 413):
            # Both the path and the reason may quote the client at any length.
            log.warning(
                "refused %s %.200s from %s: %.1000s",
                request.method,
                request.path,
                request.remote or "this host",
                error,
            )
        return _refusal(request, status, error)
    if isinstance(error, web.HTTPNotFound | web.HTTPMethodNotAllowed):
        return _refusal(request, error.status, TrueupError("this server does not offer this route"))
    if isinstance(error, web.HTTPException):
        return _refusal(request, error.status, TrueupError(error.reason))
    if isinstance(error, ConnectionError):
        return _refusal(request, 400, TrueupError("the connection broke"))
    if isinstance(error, OSError):
        log.error("%s %s failed: %s", request.method, request.path[:200], error)
        return _refusal(request, 500, TrueupError(f"the server cannot do this: {error.strerror}"))
    log.error("internal error in %s %s", request.method, request.path[:200], exc_info=error)
    return _refusal(request, 500, TrueupError("internal error; the server's log has more"))


def _refusal(request: web.Request, status: int, error: TrueupError) -> web.Response:
    """In the form that Puppet Server has for the route, so that stock agents show the reason."""
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    if isinstance(error, errors.UnavailableError):
        headers["Retry-After"] = str(error.retry_after)
    if not request.path.startswith(("/puppet/", "/puppet-ca/")):
        return json_reply({"message": str(error), "hint": error.hint}, status, headers)
    text = f"{error}; {error.hint}" if error.hint else str(error)
    if status == 403 or request.path.startswith("/puppet-ca/"):
        body = text.encode(errors="backslashreplace")
        return web.Response(
            body=body, status=status, headers=headers, content_type="text/plain", charset="utf-8"
        )
    missing = status == 404 and not isinstance(error, errors.MissingEnvironmentError)
    kind = "RESOURCE_NOT_FOUND" if missing else "RUNTIME_ERROR"
    return json_reply({"message": text, "issue_kind": kind}, status, headers)
