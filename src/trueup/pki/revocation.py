"""Reading revocation lists."""

from __future__ import annotations

import re
from collections.abc import Sequence

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from trueup.pki.names import CertificateError


def load_revocation_lists(
    pem: bytes, chain: Sequence[x509.Certificate]
) -> list[x509.CertificateRevocationList]:
    """The lists of a bundle that a certificate of `chain` signed. There is at least one."""
    blocks = re.findall(rb"-----BEGIN X509 CRL-----[^-]*-----END X509 CRL-----", pem)
    try:
        lists = [x509.load_pem_x509_crl(block) for block in blocks]
    except ValueError as error:
        raise CertificateError("the revocation list is damaged") from error
    if not lists:
        raise CertificateError("this is not a revocation list in PEM format")
    signed = [item for item in lists if any(_signed_by(item, certificate) for certificate in chain)]
    if not signed:
        raise CertificateError("the revocation list was not signed by this CA")
    return signed


def list_number(revocations: x509.CertificateRevocationList) -> int:
    """Grows with each new list of one CA; 0 if the list has no number."""
    numbers = [item.value for item in revocations.extensions if isinstance(item.value, x509.CRLNumber)]
    return numbers[0].crl_number if numbers else 0


def _signed_by(revocations: x509.CertificateRevocationList, certificate: x509.Certificate) -> bool:
    key = certificate.public_key()
    return (
        revocations.issuer == certificate.subject
        and isinstance(key, rsa.RSAPublicKey | ec.EllipticCurvePublicKey)
        and revocations.is_signature_valid(key)
    )
