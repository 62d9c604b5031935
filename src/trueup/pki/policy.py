"""What a request may ask for. Each check refuses one thing, and says why."""

from __future__ import annotations

import ipaddress
from collections.abc import Collection

from cryptography.hazmat.primitives.asymmetric import ec, rsa

from trueup.pki.extensions import grants_authority
from trueup.pki.names import CertificateError, check_certname
from trueup.pki.requests import SigningRequest

MIN_RSA_BITS = 2048
MIN_CURVE_BITS = 256


def check_request(request: SigningRequest, server_names: Collection[str]) -> None:
    """Refuses what nobody may sign. Alternative names pass, for an operator to allow or not."""
    check_certname(request.name)
    _check_key(request)
    _check_extensions(request)
    _check_no_wildcards(request)
    _check_no_server_alt_names(request, server_names)


def check_no_alt_names(request: SigningRequest) -> None:
    if request.alt_names:
        raise CertificateError(
            f"the request of {request.name} also asks for the names {', '.join(request.alt_names)}",
            hint="if the node should have them, sign it with --allow-alt-names",
        )


def names_a_server(name: str, server_names: Collection[str]) -> bool:
    """A node of this name must not be signed unattended, nor get a certificate that a server could show."""
    return _canonical(name) in map(_canonical, server_names)


def _check_key(request: SigningRequest) -> None:
    key = request.public_key
    if isinstance(key, rsa.RSAPublicKey) and key.key_size >= MIN_RSA_BITS:
        return
    if isinstance(key, ec.EllipticCurvePublicKey) and key.key_size >= MIN_CURVE_BITS:
        return
    raise CertificateError(
        f"a key must be RSA of at least {MIN_RSA_BITS} bits, or on a curve of at least {MIN_CURVE_BITS}"
    )


def _check_extensions(request: SigningRequest) -> None:
    if refused := [*request.other_extensions, *filter(grants_authority, request.extensions)]:
        raise CertificateError(f"a node may not ask for the extension {', '.join(refused)}")


def _check_no_wildcards(request: SigningRequest) -> None:
    if any("*" in name for name in request.alt_names):
        raise CertificateError("a node may not ask for a wildcard name")


def _check_no_server_alt_names(request: SigningRequest, server_names: Collection[str]) -> None:
    for name in request.alt_names:
        if names_a_server(name, server_names):
            raise CertificateError(f"{name} is a name of the server, so no request can have it")


def _canonical(name: str) -> str:
    try:
        return str(ipaddress.ip_address(name))
    except ValueError:
        return name.lower().rstrip(".")
