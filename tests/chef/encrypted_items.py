"""Encrypts a value of a data bag's item, as `knife data bag create --secret` does."""

import base64
import hashlib
import hmac
import json
import os

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM


def encrypted(value, secret, version):
    text, key = json.dumps({"json_wrapper": value}).encode(), hashlib.sha256(secret.encode()).digest()
    if version == 3:
        vector = os.urandom(12)
        sealed = AESGCM(key).encrypt(vector, text, None)
        parts = {"encrypted_data": sealed[:-16], "auth_tag": sealed[-16:]}
    else:
        vector, padding = os.urandom(16), 16 - len(text) % 16
        encryptor = Cipher(algorithms.AES(key), modes.CBC(vector)).encryptor()
        parts = {"encrypted_data": encryptor.update(text + bytes([padding]) * padding)}
    if version == 2:
        parts["hmac"] = hmac.digest(secret.encode(), base64.encodebytes(parts["encrypted_data"]), "sha256")
    fields = {name: base64.encodebytes(part).decode() for name, part in {**parts, "iv": vector}.items()}
    return {**fields, "version": version, "cipher": "aes-256-gcm" if version == 3 else "aes-256-cbc"}
