"""SHA-256 fingerprints, written as OpenSSL and Puppet write them."""

from __future__ import annotations

import binascii
import hashlib
import re

from trueup.pki.names import CertificateError


def format_fingerprint(digest: bytes) -> str:
    return digest.hex(":").upper()


def parse_fingerprint(text: str) -> bytes:
    """Accepts either case, with or without colons and Puppet's `(SHA256)` prefix."""
    digits = re.sub(r"^\s*\(?sha256\)?|[\s:]", "", text.lower())
    if not re.fullmatch(r"[0-9a-f]{64}", digits):
        raise CertificateError(f"{text!r} is not a SHA-256 fingerprint: that has 64 hexadecimal digits")
    return bytes.fromhex(digits)


def fingerprint(pem: bytes) -> str:
    """The fingerprint of a certificate or request.

    That of a bundle covers all its certificates, so nobody can slip another CA in beside a pinned one.
    """
    blocks = re.findall(rb"-----BEGIN [A-Z0-9 ]+-----([^-]*)-----END [A-Z0-9 ]+-----", pem)
    if not blocks or len(blocks) != pem.count(b"-----BEGIN"):
        raise CertificateError("this is not a certificate in PEM format")
    try:
        return format_fingerprint(hashlib.sha256(b"".join(map(binascii.a2b_base64, blocks))).digest())
    except binascii.Error as error:
        raise CertificateError(f"the PEM text is damaged: {error}") from error


def matches_fingerprint(pem: bytes, expected: str) -> bool:
    """Also true for the value of Puppet's `ca_fingerprint` setting, which digests the PEM text itself."""
    return parse_fingerprint(expected) in (parse_fingerprint(fingerprint(pem)), hashlib.sha256(pem).digest())
