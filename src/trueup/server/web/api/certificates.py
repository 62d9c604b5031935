"""Certificates, enrolment tokens and the CA."""

from __future__ import annotations

import time
from functools import partial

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
from trueup.server.web.api.paging import Window, listing

TOKEN_SECONDS = 3600
_TOKEN_ID_LENGTH = 12
_STATES = ["requested", "signed", "revoked", "expired"]


async def list_certificates(call: Call) -> Json:
    """Requests that wait, and then each name's latest certificate."""
    return await call.parts.store.read(_list, Window.of(call), call.fields.get("state"))


async def sign_certificate(call: Call) -> Json:
    """Sign a waiting request."""
    sign = partial(
        call.parts.registrar.sign,
        name=call.name,
        allow_alt_names=call.fields.get("allow_alt_names", False),
        expected_fingerprint=call.fields.get("fingerprint"),
    )
    await call.change("sign certificate", sign)
    return {}


async def reject_request(call: Call) -> Json:
    """Discard a waiting request, and nothing else that has its name."""
    reject = partial(registrar.reject, name=call.name, expected_fingerprint=call.fields.get("fingerprint"))
    await call.change("reject request", reject)
    return {}


async def revoke_certificate(call: Call) -> Json:
    """Revoke every certificate of a name. The name stays taken."""
    await call.change("revoke certificate", partial(registrar.revoke, name=call.name))
    return {}


async def clean_certificate(call: Call) -> Json:
    """Revoke a name's certificates, withdraw its exported resources, and free it for a new key."""

    def clean(transaction: Transaction) -> None:
        if not registrar.clean(transaction, call.name):
            raise NotFoundError(f"there is no certificate, request or node named {call.name}")

    await call.parts.check_ins.flush()
    await call.change("clean certificate", clean)
    return {}


async def create_token(call: Call) -> Json:
    """Make an enrolment token. Its text is shown only here."""
    expires_at = time.time() + (call.seconds("ttl") or TOKEN_SECONDS)
    name, role, replaces = call.fields.get("name"), call.fields.get("role"), call.fields.get("replace", False)
    create = partial(registrar.create_token, name=name, role=role, replaces=replaces, expires_at=expires_at)
    terms = filter(None, (role and f"role {role}", replaces and "replaces its certificate"))
    token = await call.change("create token", create, name, ", ".join(terms))
    token_id = registrar.token_digest(token)[:_TOKEN_ID_LENGTH]
    return {"id": token_id, "token": token.text, "expires_at": iso_time(expires_at)}


async def list_tokens(call: Call) -> Json:
    """Enrolment tokens that are neither used nor expired, the first to expire first."""
    tokens = await call.parts.store.read(certificates.tokens)
    return Window.of(call).sorted_page(tokens, lambda it: (it.expires_at, _token_id(it)), _describe_token)


async def cancel_token(call: Call) -> Json:
    """Cancel an enrolment token, named by its id."""

    def cancel(transaction: Transaction) -> None:
        found = [record for record in certificates.tokens(transaction) if _token_id(record) == call.name]
        if not (found and certificates.take_token(transaction, found[0].digest)):
            raise NotFoundError(f"there is no unused token with the id {call.name}")

    await call.change("cancel token", cancel)
    return {}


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
    lifetime = call.seconds("ttl") or authority.LIFETIME
    await call.change("extend authority", lambda transaction: authority.extend(transaction, lifetime))
    return await show_authority(call)


def _list(transaction: Transaction, window: Window, state: str | None) -> Json:
    """Only the page that is shown is parsed."""
    found: list[RequestRecord | CertificateRecord] = [*certificates.requests(transaction)]
    if state != "requested":
        found += {record.name: record for record in certificates.certificates(transaction)}.values()
    return window.sorted_page(
        (record for record in found if state in (None, _state(record))),
        lambda record: (int(isinstance(record, CertificateRecord)), record.name),
        lambda record: (
            describe_request(record) if isinstance(record, RequestRecord) else describe_certificate(record)
        ),
    )


def _state(record: RequestRecord | CertificateRecord) -> str:
    if isinstance(record, RequestRecord):
        return "requested"
    if record.revoked_at:
        return "revoked"
    return "expired" if record.expires_at < time.time() else "signed"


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
        "state": _state(record),
        "fingerprint": record.pem and fingerprint(record.pem),
        "alt_names": [name for name in alt_names(extensions) if name != record.name] if extensions else [],
        "extensions": _public(trusted_extensions(extensions)) if extensions else {},
        "expires_at": iso_time(record.expires_at),
    }


def _public(extensions: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in extensions.items() if name != "pp_preshared_key"}


def _token_id(record: TokenRecord) -> str:
    return record.digest[:_TOKEN_ID_LENGTH]


def _describe_token(record: TokenRecord) -> Json:
    return {
        "id": _token_id(record),
        "name": record.name,
        "role": record.role,
        "replace": record.replaces,
        "expires_at": iso_time(record.expires_at),
    }


_CERTIFICATE = shape(
    name="string",
    state={"enum": _STATES},
    fingerprint="string?",
    alt_names=list_of("string"),
    extensions="object",
    expires_at="time?",
)
_AUTHORITY = shape(name="string", fingerprint="string", expires_at="time", warning="string?", pem="string")
_TOKEN = shape(id="string", name="string?", role="string?", replace="boolean", expires_at="time")
_NEW_TOKEN = shape(id="string", token="string", expires_at="time")
_LIST_FIELDS = {"state": Field(str, "Only those in this state", choices=_STATES)}
_REQUEST_FIELDS = {"fingerprint": Field(str, "Refuse unless the request has this fingerprint")}
_SIGN_FIELDS = {
    "allow_alt_names": Field(bool, "Also grant the other names that the request asks for"),
    **_REQUEST_FIELDS,
}
_TOKEN_FIELDS = {
    "name": Field(str, "The only name that the token can get"),
    "role": Field(str, "The certificate's pp_role extension"),
    "replace": Field(bool, "When the token is used, revoke the name's certificate and keep its extensions"),
    "ttl": Field(int, f"How long the token lasts; {TOKEN_SECONDS} by default"),
}
_EXTEND_FIELDS = {"ttl": Field(int, "The CA's life from now; 15 years by default")}

ENDPOINTS = [
    listing("/certificates", Role.VIEWER, list_certificates, _CERTIFICATE, _LIST_FIELDS),
    Endpoint("POST", "/certificates/{name}/sign", Role.OPERATOR, sign_certificate, shape(), _SIGN_FIELDS),
    Endpoint("POST", "/certificates/{name}/reject", Role.OPERATOR, reject_request, shape(), _REQUEST_FIELDS),
    Endpoint("POST", "/certificates/{name}/revoke", Role.OPERATOR, revoke_certificate, shape()),
    Endpoint("DELETE", "/certificates/{name}", Role.OPERATOR, clean_certificate, shape()),
    listing("/tokens", Role.VIEWER, list_tokens, _TOKEN),
    Endpoint("POST", "/tokens", Role.OPERATOR, create_token, _NEW_TOKEN, _TOKEN_FIELDS),
    Endpoint("DELETE", "/tokens/{name}", Role.OPERATOR, cancel_token, shape()),
    Endpoint("GET", "/authority", Role.VIEWER, show_authority, _AUTHORITY),
    Endpoint("POST", "/authority/extend", Role.ADMIN, extend_authority, _AUTHORITY, _EXTEND_FIELDS),
]
