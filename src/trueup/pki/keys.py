"""Private keys. New ones are P-256; RSA keys from Puppet work too."""

from __future__ import annotations

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from trueup.pki.names import CertificateError

PrivateKey = ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey


def generate_key() -> PrivateKey:
    return ec.generate_private_key(ec.SECP256R1())


def key_to_pem(key: PrivateKey) -> bytes:
    return key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )


def load_key(pem: bytes) -> PrivateKey:
    try:
        # The keys are our own, and checking an RSA 4096 key's primes takes a third of a second.
        key = serialization.load_pem_private_key(pem, None, unsafe_skip_rsa_key_validation=True)
    except TypeError as error:
        raise CertificateError("the private key is protected by a passphrase; remove that first") from error
    except (ValueError, UnsupportedAlgorithm) as error:
        raise CertificateError("this is not a private key in PEM format") from error
    if not isinstance(key, PrivateKey):
        raise CertificateError("the private key is neither an RSA nor an elliptic-curve key")
    return key
