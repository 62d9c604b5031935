"""Certificates, enrolment tokens and the CA."""

from __future__ import annotations

import time

from trueup.model.values import Json
from trueup.pki.certificates import alt_names, common_name, load_certificate
from trueup.pki.extensions import trusted_extensions
from trueup.pki.fingerprints import fingerprint
from trueup.pki.requests import SigningRequest
from trueup.server.ca import authority, registrar
from trueup.server.documents import iso_time
from trueup.server.errors import NotFoundError
from trueup.server.operators import Role
from trueup.server.store import certificates
from trueup.server.store.certificates import CertificateRecord, RequestRecord, TokenRecord
from trueup.server.store.database import Transaction
from trueup.server.web.api.endpoint import Call, Endpoint, Field, list_of, shape

TOKEN_SECONDS = 3600
_TOKEN_ID_LENGTH = 12


async def list_certificates(call: Call) -> Json:
    """Requests that wait, and then each name's latest certificate."""
    return await call.parts.store.read(_describe_all, call.fields.get("state"))


async def sign(call: Call) -> Json:
    """Sign a waiting request."""
    await call.parts.store.write(
        call.parts.registrar.sign,
        call.name,
        allow_alt_names=call.fields.get("allow_alt_names", False),
        expected_fingerprint=call.fields.get("fingerprint"),
    )
    return {}


async def reject(call: Call) -> Json:
    """Discard a waiting request, and nothing else that has its name."""
    await call.parts.store.write(registrar.reject, call.name, call.fields.get("fingerprint"))
    return {}


async def revoke(call: Call) -> Json:
    """Revoke every certificate of a name. The name stays taken."""
    await call.parts.store.write(registrar.revoke, call.name)
    return {}


async def clean(call: Call) -> Json:
    """Revoke a name's certificates, withdraw its exported resources, and free it for a new key."""
    await call.parts.check_ins.flush()
    if not await call.parts.store.write(registrar.clean, call.name):
        raise NotFoundError(f"there is no certificate, request or node named {call.name}")
    return {}


async def create_token(call: Call) -> Json:
    """Make an enrolment token. Its text is shown only here."""
    expires_at = time.time() + (call.seconds("seconds") or TOKEN_SECONDS)
    token = await call.parts.store.write(
        registrar.create_token,
        name=call.fields.get("name"),
        role=call.fields.get("role"),
        replaces=call.fields.get("replace", False),
        expires_at=expires_at,
    )
    token_id = registrar.token_digest(token)[:_TOKEN_ID_LENGTH]
    return {"id": token_id, "token": token.text, "expires_at": iso_time(expires_at)}


async def list_tokens(call: Call) -> Json:
    """Enrolment tokens that are neither used nor expired."""
    return [_describe_token(record) for record in await call.parts.store.read(certificates.tokens)]


async def cancel_token(call: Call) -> Json:
    """Cancel an enrolment token, named by its id."""
    for record in await call.parts.store.read(certificates.tokens):
        if record.digest[:_TOKEN_ID_LENGTH] == call.name:
            await call.parts.store.write(certificates.take_token, record.digest)
            return {}
    raise NotFoundError(f"there is no unused token with the id {call.name}")


async def show_authority(call: Call) -> Json:
    """The CA, with a warning if it expires within a year."""
    trust = call.parts.trust
    return {
        "name": common_name(load_certificate(trust.bundle.pem).subject),
        "fingerprint": fingerprint(trust.bundle.pem),
        "expires_at": iso_time(trust.expires_at),
        "warning": authority.expiry_warning(trust.expires_at),
        "pem": trust.bundle.pem.decode(errors="replace"),
    }


async def extend_authority(call: Call) -> Json:
    """Give the CA a new certificate for the same key."""
    await call.parts.store.write(authority.extend, call.seconds("seconds") or authority.LIFETIME)
    return await show_authority(call)


def _describe_all(transaction: Transaction, state: str | None) -> list[Json]:
    found = [describe_request(record) for record in certificates.requests(transaction)]
    if state != "requested":
        latest = {record.name: record for record in certificates.certificates(transaction)}
        found += map(describe_certificate, latest.values())
    return [entry for entry in found if state in (None, entry["state"])]


def describe_request(record: RequestRecord) -> Json:
    request = SigningRequest.parse(record.pem)
    return {
        "name": record.name,
        "state": "requested",
        "fingerprint": fingerprint(record.pem),
        "alt_names": request.alt_names,
        "extensions": _public(request.extensions),
        "expires_at": None,
    }


def describe_certificate(record: CertificateRecord) -> Json:
    extensions = load_certificate(record.pem).extensions if record.pem else None
    return {
        "name": record.name,
        "state": "revoked"
        if record.revoked_at
        else "expired"
        if record.expires_at < time.time()
        else "signed",
        "fingerprint": record.pem and fingerprint(record.pem),
        "alt_names": [name for name in alt_names(extensions) if name != record.name] if extensions else [],
        "extensions": _public(trusted_extensions(extensions)) if extensions else {},
        "expires_at": iso_time(record.expires_at),
    }


def _public(extensions: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in extensions.items() if name != "pp_preshared_key"}


def _describe_token(record: TokenRecord) -> Json:
    return {
        "id": record.digest[:_TOKEN_ID_LENGTH],
        "name": record.name,
        "role": record.role,
        "replace": record.replaces,
        "expires_at": iso_time(record.expires_at),
    }


_CERTIFICATE = shape(
    name="string",
    state={"enum": ["requested", "signed", "revoked", "expired"]},
    fingerprint="string?",
    alt_names=list_of("string"),
    extensions="object",
    expires_at="time?",
)
_AUTHORITY = shape(name="string", fingerprint="string", expires_at="time", warning="string?", pem="string")
_TOKEN = shape(id="string", name="string?", role="string?", replace="boolean", expires_at="time")
_NEW_TOKEN = shape(id="string", token="string", expires_at="time")
_LIST_FIELDS = {"state": Field(str, "Only those that are requested, signed, revoked or expired")}
_REQUEST_FIELDS = {"fingerprint": Field(str, "Refuse unless the request has this fingerprint")}
_SIGN_FIELDS = {
    "allow_alt_names": Field(bool, "Also grant the other names that the request asks for"),
    **_REQUEST_FIELDS,
}
_TOKEN_FIELDS = {
    "name": Field(str, "The only name that the token can get"),
    "role": Field(str, "The certificate's pp_role extension"),
    "replace": Field(bool, "When the token is used, revoke the name's certificate and keep its extensions"),
    "seconds": Field(int, f"How long the token lasts; {TOKEN_SECONDS} by default"),
}
_EXTEND_FIELDS = {"seconds": Field(int, "The CA's life from now; 15 years by default")}

ENDPOINTS = [
    Endpoint("GET", "/certificates", Role.VIEWER, list_certificates, list_of(_CERTIFICATE), _LIST_FIELDS),
    Endpoint("POST", "/certificates/{name}/sign", Role.OPERATOR, sign, shape(), _SIGN_FIELDS),
    Endpoint("POST", "/certificates/{name}/reject", Role.OPERATOR, reject, shape(), _REQUEST_FIELDS),
    Endpoint("POST", "/certificates/{name}/revoke", Role.OPERATOR, revoke, shape()),
    Endpoint("DELETE", "/certificates/{name}", Role.OPERATOR, clean, shape()),
    Endpoint("GET", "/tokens", Role.VIEWER, list_tokens, list_of(_TOKEN)),
    Endpoint("POST", "/tokens", Role.OPERATOR, create_token, _NEW_TOKEN, _TOKEN_FIELDS),
    Endpoint("DELETE", "/tokens/{name}", Role.OPERATOR, cancel_token, shape()),
    Endpoint("GET", "/authority", Role.VIEWER, show_authority, _AUTHORITY),
    Endpoint("POST", "/authority/extend", Role.ADMIN, extend_authority, _AUTHORITY, _EXTEND_FIELDS),
]
