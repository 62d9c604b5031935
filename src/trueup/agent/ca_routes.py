"""The requests of enrolment and renewal, in Puppet's CA API. Each says whom it trusts."""

import ssl
from collections.abc import Sequence
from contextlib import closing

from trueup.agent.connection import Connection, Reply
from trueup.model.addresses import Address
from trueup.pki.tokens import EnrolmentToken

_REPLY_SECONDS = 30  # nothing here waits for a compile


class CaRoutes:
    def __init__(self, addresses: Sequence[Address]) -> None:
        self._addresses = addresses

    def authority(self, context: ssl.SSLContext) -> bytes:
        return _body(self._ask(context, "GET", "certificate/ca"), "the CA's certificate")

    def revocations(self, context: ssl.SSLContext) -> bytes:
        return _body(self._ask(context, "GET", "certificate_revocation_list/ca"), "the revocation list")

    def submit(
        self, context: ssl.SSLContext, name: str, request: bytes, token: EnrolmentToken | None
    ) -> None:
        headers = {"X-Trueup-Token": token.text} if token else {}
        _body(self._ask(context, "PUT", f"certificate_request/{name}", request, headers), "a certificate")

    def certificate(self, context: ssl.SSLContext, name: str) -> bytes | None:
        """None while the request is not signed."""
        reply = self._ask(context, "GET", f"certificate/{name}")
        return None if reply.status == 404 else _body(reply, "this node's certificate")

    def renew(self, context: ssl.SSLContext) -> bytes:
        return _body(self._ask(context, "POST", "certificate_renewal", b""), "a renewed certificate")

    def _ask(
        self,
        context: ssl.SSLContext,
        method: str,
        route: str,
        body: bytes | None = None,
        headers: dict[str, str] | None = None,
    ) -> Reply:
        headers = {"Accept": "text/plain", "Content-Type": "text/plain", **(headers or {})}
        with closing(Connection(self._addresses, context, _REPLY_SECONDS)) as connection:
            return connection.request(method, f"/puppet-ca/v1/{route}", headers, body)


def _body(reply: Reply, what: str) -> bytes:
    if reply.status != 200:
        raise reply.refusal(what)
    return reply.body
