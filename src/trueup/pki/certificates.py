"""Reading certificates."""

from __future__ import annotations

import ipaddress
from collections.abc import Iterable
from datetime import datetime

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.serialization import Encoding
from cryptography.x509.oid import NameOID

from trueup.pki.names import CertificateError


def load_certificates(pem: bytes) -> list[x509.Certificate]:
    """Every certificate of a bundle, in order. There is at least one."""
    try:
        return x509.load_pem_x509_certificates(pem)
    except ValueError as error:
        raise CertificateError("this is not a certificate in PEM format") from error


def load_certificate(pem: bytes) -> x509.Certificate:
    return load_certificates(pem)[0]


def to_pem(*items: x509.Certificate | x509.CertificateRevocationList) -> bytes:
    return b"".join(item.public_bytes(Encoding.PEM) for item in items)


def common_name(subject: x509.Name) -> str:
    names = subject.get_attributes_for_oid(NameOID.COMMON_NAME)
    if len(names) != 1:
        raise CertificateError(f"a subject needs exactly one common name, and this has {len(names)}")
    return str(names[0].value)


def subject_named(name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])


def alt_names(extensions: x509.Extensions) -> tuple[str, ...]:
    """The DNS names and IP addresses."""
    return tuple(
        str(name.value)
        for extension in extensions
        if isinstance(extension.value, x509.SubjectAlternativeName)
        for name in extension.value
        if isinstance(name, x509.DNSName | x509.IPAddress)
    )


def alt_names_extension(names: Iterable[str]) -> x509.SubjectAlternativeName:
    return x509.SubjectAlternativeName([_general_name(name) for name in dict.fromkeys(names)])


def _general_name(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(name))
    except ValueError:
        if not name.isascii():
            raise CertificateError(f"{name!r} is not a DNS name: write it in its xn-- form") from None
        return x509.DNSName(name)


def is_issued_by(certificate: x509.Certificate, issuer: x509.Certificate) -> bool:
    try:
        certificate.verify_directly_issued_by(issuer)
    except (ValueError, TypeError, InvalidSignature):
        return False
    return True


def renewal_time(certificate: x509.Certificate) -> datetime:
    """When two thirds of the certificate's life have passed, which leaves time to try again."""
    start, end = certificate.not_valid_before_utc, certificate.not_valid_after_utc
    return start + (end - start) * 2 / 3
