"""The listener's TLS context, and who is at the other end of a connection."""

from __future__ import annotations

import functools
import os
import ssl
import time
from typing import NamedTuple, Protocol

from cryptography import x509

from trueup.model.values import Json
from trueup.pki.certificates import common_name, is_issued_by, load_certificates, to_pem
from trueup.pki.extensions import trusted_extensions
from trueup.pki.names import CertificateError
from trueup.pki.revocation import load_revocation_lists
from trueup.puppet.node import trusted_facts
from trueup.server.errors import ForbiddenError


class Named(Protocol):
    """A node as far as its certificate vouches for it, now or when it last checked in."""

    @property
    def name(self) -> str: ...

    @property
    def trusted(self) -> dict[str, Json]: ...


class Peer(NamedTuple):
    """A node, as its certificate describes it. Nothing else that a node says about itself is trusted."""

    name: str
    trusted: dict[str, Json]  # `$trusted`
    certificate: x509.Certificate
    serial: int
    expires_at: float


class Published(NamedTuple):
    pem: bytes
    changed_at: int


class Trust:
    def __init__(self) -> None:
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.context.verify_mode = ssl.CERT_OPTIONAL  # a node has none until it is signed
        # Only the signing CA is an anchor: what its parents or siblings sign, this fleet could not revoke.
        self.context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        self.context.num_tickets = 0  # agents connect afresh for each run
        self.presenters = [self.context]  # those that show the server's certificate
        self.bundle = self.revocation_lists = Published(b"", 0)
        self.expires_at = 0.0
        self._revoked: frozenset[int] = frozenset()
        self._issuer: x509.Certificate | None = None
        self._has_former_issuers = False  # a TLS context never forgets an anchor

    def accept(self, bundle: Published, revocation_lists: Published, issuer: x509.Certificate) -> None:
        """From now on, nodes are those that `issuer` signed and has not revoked."""
        lists = load_revocation_lists(revocation_lists.pem, [issuer])
        if issuer != self._issuer:
            self.context.load_verify_locations(cadata=to_pem(issuer).decode())
            if self._issuer and self._issuer.public_key() != issuer.public_key():
                self._has_former_issuers = True
            self._issuer = issuer
        self.expires_at = min(item.not_valid_after_utc for item in load_certificates(bundle.pem)).timestamp()
        self._revoked = frozenset(entry.serial_number for revocations in lists for entry in revocations)
        self.bundle, self.revocation_lists = bundle, revocation_lists

    def present(self, key_and_certificates: bytes) -> None:
        for context in self.presenters:
            load_identity(context, key_and_certificates)

    def identify(self, der: bytes | None) -> Peer:
        """The node behind a certificate that the handshake verified."""
        if not der:
            raise ForbiddenError("this needs the signed certificate of a node")
        peer = _read_peer(der)
        self.check(peer)
        return peer

    def check(self, peer: Peer) -> None:
        """Runs for each request and each chunk of a download, so an open connection outlives nothing."""
        if peer.serial in self._revoked:
            raise ForbiddenError(f"the certificate of {peer.name} has been revoked")
        if peer.expires_at < time.time():
            raise ForbiddenError(f"the certificate of {peer.name} has expired")
        if self._has_former_issuers and not (self._issuer and is_issued_by(peer.certificate, self._issuer)):
            raise ForbiddenError(f"the certificate of {peer.name} is from a CA that has been replaced")


def load_identity(context: ssl.SSLContext, key_and_certificates: bytes) -> None:
    """New connections see this certificate. Its key never reaches a disk."""
    with open(os.memfd_create("identity"), "wb", buffering=0) as file:
        file.write(key_and_certificates)
        context.load_cert_chain(f"/proc/self/fd/{file.fileno()}")


@functools.lru_cache(maxsize=2048)
def _read_peer(der: bytes) -> Peer:
    try:
        certificate = x509.load_der_x509_certificate(der)
        name, extensions = common_name(certificate.subject), trusted_extensions(certificate.extensions)
    except (ValueError, CertificateError) as error:
        raise ForbiddenError(f"this is not the certificate of a node: {error}") from error
    trusted = trusted_facts(name, authenticated="remote", extensions=extensions)
    return Peer(
        name, trusted, certificate, certificate.serial_number, certificate.not_valid_after_utc.timestamp()
    )
