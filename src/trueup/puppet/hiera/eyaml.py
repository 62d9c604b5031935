"""Decrypts the `ENC[PKCS7,...]` blocks that hiera-eyaml writes."""

from __future__ import annotations

import binascii
import re
from collections.abc import Callable, Iterator

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import padding, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.asymmetric.padding import PKCS1v15
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from trueup.model.diagnostics import UnsupportedError
from trueup.puppet.hiera.keys import HieraError
from trueup.puppet.hiera.stand_ins import stand_in

_BLOCK = r"ENC\[(?:(\w+),)?([a-zA-Z0-9+/ =\n]+?)\]"
# The object identifiers of AES in CBC mode, with keys of 128, 192 and 256 bits.
_AES_CBC = tuple(bytes.fromhex(f"6086480165030401{last}") for last in ("02", "16", "2a"))


def load_private_key(pem: bytes) -> rsa.RSAPrivateKey:
    try:
        # The check takes a tenth of a second, and guards against keys from strangers: this one is the site's.
        key = serialization.load_pem_private_key(pem, None, unsafe_skip_rsa_key_validation=True)
    except (ValueError, TypeError, UnsupportedAlgorithm) as error:
        raise HieraError("the eyaml private key is not a PEM key without a passphrase") from error
    if not isinstance(key, rsa.RSAPrivateKey):
        raise HieraError("the eyaml private key is not an RSA key")
    return key


def decrypt_blocks(text: str, key: Callable[[], rsa.RSAPrivateKey], reveal: Callable[[str], None]) -> str:
    """`text` with each block replaced by its plain text, which `reveal` is told of."""

    def decrypt(block: re.Match[str]) -> str:
        scheme = block[1] or "PKCS7"
        if scheme.upper() != "PKCS7":
            raise UnsupportedError(f"eyaml values encrypted with {scheme} are not supported, only PKCS7")
        try:
            plain = _open_envelope(binascii.a2b_base64(block[2]), key()).decode(errors="surrogateescape")
        except ValueError as error:
            raise HieraError("an eyaml value is damaged, or was encrypted for another key") from error
        reveal(plain)
        return plain

    return re.sub(_BLOCK, decrypt, text)


def withhold_blocks(text: str, reveal: Callable[[str], None]) -> str:
    """`text` with a stand-in for each block."""

    def withhold(block: re.Match[str]) -> str:
        reveal(plain := stand_in(block[2]))
        return plain

    return re.sub(_BLOCK, withhold, text)


def _open_envelope(der: bytes, key: rsa.RSAPrivateKey) -> bytes:
    """Decrypt PKCS #7 enveloped data.

    `cryptography` can do this only when given the recipient's certificate. hiera-eyaml needs just the
    private key, so many sites have no certificate on their servers, or a bare public key in its place.
    """
    (content_info,) = _contents(der)
    _, explicit = _contents(content_info)
    (envelope,) = _contents(explicit)
    _, recipients, encrypted = _contents(envelope)
    first_recipient, *_ = _contents(recipients)
    *_, wrapped_key = _contents(first_recipient)
    _, algorithm, ciphertext = _contents(encrypted)
    cipher, vector = _contents(algorithm)
    if cipher not in _AES_CBC:
        raise UnsupportedError("an eyaml value uses a cipher other than AES-CBC, which is not supported")
    decryptor = Cipher(algorithms.AES(key.decrypt(wrapped_key, PKCS1v15())), modes.CBC(vector)).decryptor()
    unpadder = padding.PKCS7(algorithms.AES.block_size).unpadder()
    return unpadder.update(decryptor.update(ciphertext) + decryptor.finalize()) + unpadder.finalize()


def _contents(der: bytes) -> Iterator[bytes]:
    """The contents of each DER element in a run of them."""
    position = 0
    while position < len(der):
        _, length = der[position : position + 2]
        position += 2
        if length & 0x80:
            width = length & 0x7F
            length = int.from_bytes(der[position : position + width])
            position += width
        if position + length > len(der):
            raise ValueError("a DER element is cut short")
        yield der[position : position + length]
        position += length
