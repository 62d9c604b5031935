"""Decides who gets a certificate and who loses one. Each method is one transaction."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from cryptography import x509

from trueup.pki import policy
from trueup.pki.authority import CLIENT, CLOCK_SKEW, SERVER, Grant
from trueup.pki.certificates import alt_names, load_certificate, to_pem
from trueup.pki.extensions import trusted_extensions
from trueup.pki.fingerprints import fingerprint, matches_fingerprint
from trueup.pki.names import CertificateError, check_certname
from trueup.pki.requests import SigningRequest
from trueup.pki.tokens import EnrolmentToken
from trueup.server.ca import authority
from trueup.server.errors import ForbiddenError, NotFoundError, UnavailableError
from trueup.server.store import certificates, nodes
from trueup.server.store.certificates import CertificateRecord, Revocation, TokenRecord
from trueup.server.store.database import Transaction

MAX_WAITING_REQUESTS = 20_000
ROLE = "pp_role"


class Registrar:
    def __init__(self, lifetime: float) -> None:
        self._lifetime = timedelta(seconds=lifetime)

    def submit(
        self, transaction: Transaction, request: SigningRequest, token: EnrolmentToken | None, approved: bool
    ) -> str:
        """Takes a node's request, which the autosign rules may have `approved`.

        Returns "signed", "waiting", or "repeated" if the same key has asked for this name before.
        """
        authority.lock(transaction)
        server_names = certificates.server_names(transaction)
        policy.check_request(request, server_names)
        current = current_certificate(transaction, request.name)
        if current and current.public_key() == request.public_key:
            return "repeated"
        if token:
            self._redeem(transaction, request, token, current)
            return "signed"
        _check_name_is_free(transaction, request.name)
        if approved and not request.alt_names and not policy.names_a_server(request.name, server_names):
            self._issue(transaction, request, request.extensions)
            return "signed"
        return _queue(transaction, request)

    def sign(
        self, transaction: Transaction, name: str, *, allow_alt_names: bool, expected_fingerprint: str | None
    ) -> None:
        authority.lock(transaction)
        request = _waiting(transaction, name, expected_fingerprint)
        policy.check_request(request, certificates.server_names(transaction))
        if not allow_alt_names:
            policy.check_no_alt_names(request)
        _check_name_is_free(transaction, name)
        self._issue(transaction, request, request.extensions)

    def renew(self, transaction: Transaction, name: str, shown: x509.Certificate) -> bytes:
        """The old certificate stays valid, in case the reply is lost. Revoking the name covers both."""
        authority.lock(transaction)
        if certificates.is_revoked(transaction, f"{shown.serial_number:x}"):
            raise ForbiddenError(f"the certificate of {name} has been revoked")
        # One that came from an imported CA may be unknown here, and must be revocable by name.
        certificates.put_certificates(transaction, [record_of(name, shown)])
        current = current_certificate(transaction, name)
        if current and current != shown and current.public_key() == shown.public_key() and _is_new(current):
            return to_pem(current)
        usages = [item.value for item in shown.extensions if isinstance(item.value, x509.ExtendedKeyUsage)]
        serves = all(SERVER in usage for usage in usages)
        grant = Grant(
            name,
            shown.public_key(),
            alt_names(shown.extensions),
            trusted_extensions(shown.extensions),
            (SERVER, CLIENT) if serves else (CLIENT,),
        )
        return self._grant(transaction, grant)

    def _redeem(
        self,
        transaction: Transaction,
        request: SigningRequest,
        token: EnrolmentToken,
        current: x509.Certificate | None,
    ) -> None:
        terms = certificates.take_token(transaction, token_digest(token))
        if terms is None:
            raise ForbiddenError("the enrolment token is unknown, used or expired")
        if terms.name not in (None, request.name):
            raise ForbiddenError(f"the enrolment token is not for the name {request.name}")
        if not terms.name and policy.names_a_server(request.name, certificates.server_names(transaction)):
            raise ForbiddenError(f"{request.name} is a name of the server, so its token must fix that name")
        if request.alt_names:
            raise ForbiddenError("a token gives no alternative names: an operator must sign this request")
        fixed = trusted_extensions(current.extensions) if current and terms.replaces else {}
        if terms.role:
            fixed[ROLE] = terms.role
        if terms.replaces:
            _withdraw(transaction, request.name)
        _check_name_is_free(transaction, request.name)
        self._issue(transaction, request, {**request.extensions, **fixed})

    def _issue(
        self, transaction: Transaction, request: SigningRequest, extensions: Mapping[str, str]
    ) -> None:
        beside_server = policy.names_a_server(request.name, certificates.server_names(transaction))
        usages = (CLIENT,) if beside_server else (SERVER, CLIENT)
        self._grant(
            transaction, Grant(request.name, request.public_key, request.alt_names, extensions, usages)
        )
        certificates.delete_request(transaction, request.name)

    def _grant(self, transaction: Transaction, grant: Grant) -> bytes:
        issued = authority.load(transaction).issue(grant, datetime.now(UTC), self._lifetime)
        certificates.put_certificates(
            transaction, [record_of(grant.name, issued)._replace(issued_at=time.time())]
        )
        return to_pem(issued)


def current_certificate(transaction: Transaction, name: str) -> x509.Certificate | None:
    """The latest one that is neither revoked nor expired."""
    valid = [
        known.pem for known in certificates.certificates(transaction, name) if known.pem and _is_valid(known)
    ]
    return load_certificate(valid[-1]) if valid else None


def reject(transaction: Transaction, name: str, expected_fingerprint: str | None) -> None:
    """Discards a waiting request. Anyone can ask for a name, so all else under that name stays."""
    authority.lock(transaction)
    _waiting(transaction, name, expected_fingerprint)
    certificates.delete_request(transaction, name)


def revoke(transaction: Transaction, name: str) -> None:
    """Revokes every certificate of the name, which stays taken until it is cleaned."""
    authority.lock(transaction)
    if not _revoke_all(transaction, name):
        raise NotFoundError(f"{name} has no certificate", hint="`trueup ca list` shows those that do")


def clean(transaction: Transaction, name: str) -> bool:
    """Frees the name for a new key, and withdraws what the node exported. False if the name is unknown."""
    authority.lock(transaction)
    known = [
        _withdraw(transaction, name),
        certificates.delete_request(transaction, name),
        nodes.deactivate(transaction, name),
    ]
    return any(known)


def create_token(
    transaction: Transaction, *, name: str | None, role: str | None, replaces: bool, expires_at: float
) -> EnrolmentToken:
    if name is not None:
        check_certname(name)
    elif replaces:
        raise CertificateError("a token that replaces a node's certificate must name the node")
    token = EnrolmentToken.generate(fingerprint(authority.record(transaction).chain))
    certificates.put_token(transaction, TokenRecord(token_digest(token), name, role, replaces, expires_at))
    return token


def token_digest(token: EnrolmentToken) -> str:
    return hashlib.sha256(token.secret.encode()).hexdigest()


def record_of(name: str, certificate: x509.Certificate) -> CertificateRecord:
    return CertificateRecord(
        serial=f"{certificate.serial_number:x}",
        name=name,
        issued_at=certificate.not_valid_before_utc.timestamp(),
        expires_at=certificate.not_valid_after_utc.timestamp(),
        pem=to_pem(certificate),
    )


def _waiting(transaction: Transaction, name: str, expected_fingerprint: str | None) -> SigningRequest:
    waiting = certificates.requests(transaction, name)
    if not waiting:
        raise NotFoundError(
            f"no request from {name} is waiting", hint="`trueup ca list` shows those that are"
        )
    request = SigningRequest.parse(waiting[0].pem)
    if expected_fingerprint is not None and not matches_fingerprint(request.pem, expected_fingerprint):
        raise CertificateError(f"the request of {name} has another fingerprint: {fingerprint(request.pem)}")
    return request


def _queue(transaction: Transaction, request: SigningRequest) -> str:
    if waiting := certificates.requests(transaction, request.name):
        if SigningRequest.parse(waiting[0].pem).public_key == request.public_key:
            return "repeated"
        raise CertificateError(
            f"a request for {request.name} with another key is waiting",
            hint=f"`trueup ca clean {request.name}` on the server discards it",
        )
    if certificates.count_requests(transaction) >= MAX_WAITING_REQUESTS:
        raise UnavailableError(f"{MAX_WAITING_REQUESTS} requests are waiting already", retry_after=300)
    certificates.put_request(transaction, request.name, request.pem)
    return "waiting"


def _check_name_is_free(transaction: Transaction, name: str) -> None:
    known = certificates.certificates(transaction, name)
    hint = f"if the node was rebuilt, run `trueup ca clean {name}` on the server"
    if any(map(_is_valid, known)):
        hint += "; if it comes from Puppet, give its agent `--ssldir $(puppet config print ssldir)`"
        raise CertificateError(f"{name} has a certificate already, for another key", hint=hint)
    if known and known[-1].revoked_at:
        raise CertificateError(f"the certificate of {name} has been revoked", hint=hint)


def _withdraw(transaction: Transaction, name: str) -> bool:
    known = _revoke_all(transaction, name)
    certificates.delete_certificates(transaction, name)
    return known


def _revoke_all(transaction: Transaction, name: str) -> bool:
    known = certificates.certificates(transaction, name)
    if fresh := [
        Revocation(item.serial, time.time(), item.expires_at) for item in known if not item.revoked_at
    ]:
        certificates.put_revocations(transaction, fresh)
        authority.publish_revocations(transaction)
    return bool(known)


def _is_valid(record: CertificateRecord) -> bool:
    return record.revoked_at is None and record.expires_at > time.time()


def _is_new(certificate: x509.Certificate) -> bool:
    """Whether it is in the first tenth of its life, so that asking again and again fills no table."""
    issued = certificate.not_valid_before_utc + CLOCK_SKEW
    return -CLOCK_SKEW < datetime.now(UTC) - issued < (certificate.not_valid_after_utc - issued) / 10
