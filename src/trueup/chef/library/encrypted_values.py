"""The values of encrypted data bag items, in Chef's formats 1, 2 and 3."""

from __future__ import annotations

import base64
import hashlib
import hmac
import json

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import padding
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.model.values import Json

_CIPHERS = {1: "aes-256-cbc", 2: "aes-256-cbc", 3: "aes-256-gcm"}


class DecryptionError(TrueupError):
    pass


def decrypt(value: Json, secret: bytes) -> Json:
    if not isinstance(value, dict):
        raise UnsupportedError("the value is either not encrypted, or in the format 0 of Chef 10")
    version = value.get("version")
    if not isinstance(version, int) or version not in _CIPHERS or value.get("cipher") != _CIPHERS[version]:
        raise UnsupportedError("only Chef's formats 1, 2 and 3 of encrypted values are supported")
    try:
        return json.loads(_plain_text(value, secret))["json_wrapper"]
    except (InvalidTag, KeyError, TypeError, ValueError):
        raise DecryptionError("the secret is wrong, or the value is damaged") from None


def _plain_text(value: Json, secret: bytes) -> bytes:
    key = hashlib.sha256(secret).digest()
    data, vector = base64.b64decode(value["encrypted_data"]), base64.b64decode(value["iv"])
    if value["version"] == 3:
        return AESGCM(key).decrypt(vector, data + base64.b64decode(value["auth_tag"]), None)
    if value["version"] == 2:
        expected = hmac.digest(secret, value["encrypted_data"].encode(), "sha256")
        if not hmac.compare_digest(expected, base64.b64decode(value["hmac"])):
            raise InvalidTag
    decryptor, unpadder = (
        Cipher(algorithms.AES(key), modes.CBC(vector)).decryptor(),
        padding.PKCS7(128).unpadder(),
    )
    return unpadder.update(decryptor.update(data) + decryptor.finalize()) + unpadder.finalize()
