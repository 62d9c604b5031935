"""Who may use a route. Every route is wrapped in exactly one of these."""

from __future__ import annotations

import socket
import struct
from collections.abc import Awaitable, Callable

from aiohttp import web
from aiohttp.typedefs import Handler

from trueup.server.ca.trust import Peer, Trust
from trueup.server.errors import ForbiddenError, UnauthenticatedError
from trueup.server.operators import Operator, Operators, Role
from trueup.server.store.store import Store
from trueup.server.web.limits import RateLimit, UploadLimit, may_be_large

NodeHandler = Callable[[web.Request, Peer], Awaitable[web.StreamResponse]]
OperatorHandler = Callable[[web.Request, Operator], Awaitable[web.StreamResponse]]

_CREDENTIALS = struct.Struct("iII")  # pid, uid, gid


class Gate:
    def __init__(self, trust: Trust, operators: Operators, store: Store, rate_limit: RateLimit) -> None:
        self._trust = trust
        self._operators = operators
        self._store = store
        self._rate_limit = rate_limit
        self._uploads = UploadLimit()

    def anyone(self, handler: Handler) -> Handler:
        async def guarded(request: web.Request) -> web.StreamResponse:
            self._charge_address(request)
            return await handler(request)

        return guarded

    def node(self, handler: NodeHandler) -> Handler:
        """A node with a valid certificate. Where the path has a `{node}`, only that node."""

        async def guarded(request: web.Request) -> web.StreamResponse:
            tls = request.get_extra_info("ssl_object")
            try:
                peer = self._trust.identify(tls and tls.getpeercert(True))
            except ForbiddenError:
                self._charge_address(request)
                raise
            self._rate_limit.charge(peer.name)
            self._store.check_current()
            if request.match_info.get("node", peer.name) != peer.name:
                raise ForbiddenError(f"{peer.name} may ask only about itself")
            if not may_be_large(request):
                return await handler(request, peer)
            with self._uploads.upload(peer.name):
                return await handler(request, peer)

        return guarded

    def operator(self, role: Role, handler: OperatorHandler) -> Handler:
        async def guarded(request: web.Request) -> web.StreamResponse:
            operator = _local_operator(request) or self._remote_operator(request)
            operator.require(role)
            return await handler(request, operator)

        return guarded

    def refund(self, peer: Peer) -> None:
        """For a request that cost next to nothing."""
        self._rate_limit.refund(peer.name)

    def _remote_operator(self, request: web.Request) -> Operator:
        token = request.headers.get("X-Authentication")  # as PuppetDB's clients send it
        try:
            operator = self._operators.identify(
                f"Bearer {token}" if token else request.headers.get("Authorization", "")
            )
        except UnauthenticatedError:
            self._charge_address(request)
            raise
        self._rate_limit.charge(f"the operator {operator.name}")
        self._store.check_current()
        return operator

    def _charge_address(self, request: web.Request) -> None:
        self._rate_limit.charge(f"the address {request.remote}")


def _local_operator(request: web.Request) -> Operator | None:
    """Whoever can reach the control socket can also read the key and the database, so is an admin."""
    link = request.get_extra_info("socket")
    if link is None or link.family != socket.AF_UNIX:
        return None
    _, uid, _ = _CREDENTIALS.unpack(link.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size))
    return Operator(f"local user {uid}", Role.ADMIN)
