"""Encryption at rest, under a key that is kept outside the database."""

from __future__ import annotations

import os
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from trueup.server.errors import DamagedError
from trueup.server.layout import write_private

_FORMAT = b"\x01"
_KEY_BYTES = 32
_NONCE_END = len(_FORMAT) + 12


class VaultError(DamagedError):
    """Stored data cannot be decrypted."""


class Vault:
    """AES-256-GCM. Each value is bound to its place, so that one node's row cannot pass for another's."""

    def __init__(self, key: bytes) -> None:
        self._cipher = AESGCM(key)

    @classmethod
    def create(cls, path: Path) -> Vault:
        key = os.urandom(_KEY_BYTES)
        write_private(path, f"{key.hex()}\n".encode())
        return cls(key)

    @classmethod
    def load(cls, path: Path) -> Vault:
        try:
            key = bytes.fromhex(path.read_text("utf-8-sig"))
        except ValueError:
            key = b""
        if len(key) != _KEY_BYTES:
            raise VaultError(
                f"{path} is not a storage key", hint="one has 64 hexadecimal digits: `openssl rand -hex 32`"
            )
        return cls(key)

    def seal(self, data: bytes, place: str) -> bytes:
        nonce = os.urandom(_NONCE_END - len(_FORMAT))
        return _FORMAT + nonce + self._cipher.encrypt(nonce, data, ascii(place).encode())

    def unseal(self, sealed: bytes, place: str) -> bytes:
        if not sealed.startswith(_FORMAT):
            raise VaultError(f"the stored {place} is damaged, or was written by a newer trueup")
        try:
            nonce = sealed[len(_FORMAT) : _NONCE_END]
            return self._cipher.decrypt(nonce, sealed[_NONCE_END:], ascii(place).encode())
        except (InvalidTag, ValueError):
            raise VaultError(f"the stored {place} is damaged, or was encrypted under another key") from None
