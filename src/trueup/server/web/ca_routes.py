"""Puppet's CA API, version 1."""

from __future__ import annotations

import logging
from email.utils import formatdate

from aiohttp import web

from trueup.pki import policy, tokens
from trueup.pki.certificates import to_pem
from trueup.pki.names import CertificateError
from trueup.pki.requests import SigningRequest
from trueup.server.ca import registrar
from trueup.server.ca.trust import Peer, Published
from trueup.server.errors import ForbiddenError, NotFoundError
from trueup.server.parts import Parts
from trueup.server.web.gate import Gate
from trueup.server.web.messages import read_body

MAX_REQUEST_BYTES = 64 * 1024

log = logging.getLogger(__name__)


class CaRoutes:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def routes(self, gate: Gate) -> list[web.RouteDef]:
        return [
            web.get("/puppet-ca/v1/certificate/ca", gate.anyone(self._bundle)),
            web.get("/puppet-ca/v1/certificate_revocation_list/ca", gate.anyone(self._revocation_lists)),
            web.get("/puppet-ca/v1/certificate/{name}", gate.anyone(self._certificate)),
            web.put("/puppet-ca/v1/certificate_request/{name}", gate.anyone(self._submit)),
            web.post("/puppet-ca/v1/certificate_renewal", gate.node(self._renew)),
        ]

    async def _bundle(self, request: web.Request) -> web.Response:
        return _if_modified(request, self._parts.trust.bundle)

    async def _revocation_lists(self, request: web.Request) -> web.Response:
        return _if_modified(request, self._parts.trust.revocation_lists)

    async def _certificate(self, request: web.Request) -> web.Response:
        name = request.match_info["name"]
        certificate = await self._parts.store.read(registrar.current_certificate, name)
        if certificate is None:
            raise NotFoundError(f"{name} has no signed certificate")
        return _pem(to_pem(certificate))

    async def _submit(self, request: web.Request) -> web.Response:
        asked = SigningRequest.parse(await read_body(request, MAX_REQUEST_BYTES))
        if asked.name != request.match_info["name"]:
            raise CertificateError(f"the request is for the name {asked.name!r}, not the one in its URL")
        policy.check_request(asked, ())  # before a policy program is shown the name
        token = _token(request, asked)
        approved = token is None and await self._parts.autosign.approves(asked)
        outcome = await self._parts.store.write(self._parts.registrar.submit, asked, token, approved)
        if outcome == "signed":
            log.info("signed the certificate of %s, by %s", asked.name, "token" if token else "autosign")
        elif outcome == "waiting":
            log.info("%s asks for a certificate: `trueup ca sign %s` grants it", asked.name, asked.name)
        return _pem(b"")

    async def _renew(self, request: web.Request, peer: Peer) -> web.Response:
        pem = await self._parts.store.write(self._parts.registrar.renew, peer.name, peer.certificate)
        log.info("renewed the certificate of %s", peer.name)
        return _pem(pem)


def _token(request: web.Request, asked: SigningRequest) -> tokens.EnrolmentToken | None:
    """A stock agent can send one only as its challenge password, which may also be meant for a policy."""
    password = asked.challenge_password or ""
    text = request.headers.get("X-Trueup-Token") or (password if password.startswith(tokens.PREFIX) else "")
    try:
        return tokens.EnrolmentToken.parse(text) if text else None
    except CertificateError as error:
        raise ForbiddenError(error.message) from error


def _if_modified(request: web.Request, published: Published) -> web.Response:
    since = request.if_modified_since
    if since and since.timestamp() >= published.changed_at:
        return web.Response(status=304)
    response = _pem(published.pem)
    response.headers["Last-Modified"] = formatdate(published.changed_at, usegmt=True)
    return response


def _pem(pem: bytes) -> web.Response:
    return web.Response(body=pem, content_type="text/plain")
