"""Reads what `ansible-vault` encrypted, and remembers it so that it can be kept out of sight."""

import os
import threading
from codecs import BOM_UTF8
from collections.abc import Sequence

from trueup.engine.redaction import Redactor
from trueup.host.commands import Command, run
from trueup.model.diagnostics import Location, TrueupError, UnsupportedError
from trueup.model.values import Value, walk

_HEADER = b"$ANSIBLE_VAULT;"
_ROUNDS = 10_000


class LockedVault(TrueupError):
    """No password was given."""


def is_encrypted(data: bytes) -> bool:
    return data.startswith((_HEADER, BOM_UTF8 + _HEADER))


def read_password(source: str) -> bytes:
    """From a file, a program or the terminal, written as for `--vault-id`: `[LABEL@]FILE` or `prompt`."""
    label, _, path = ("", "", source) if os.path.exists(source) else source.rpartition("@")
    if path == "prompt":
        from trueup.host.passwords import ask_password

        return ask_password(f"Vault password ({label})" if label else "Vault password").encode()
    path = os.path.abspath(os.path.expanduser(path))
    with open(path, "rb") as file:
        content = file.read()
    if content.startswith((b"#!", b"\x7fELF")) and os.access(path, os.X_OK):
        is_client = os.path.splitext(path)[0].endswith("-client")
        argv = [path, *(["--vault-id", label or "default"] if is_client else [])]
        content = run(Command(argv, keep_locale=True, secret=True)).check().stdout_bytes
    if not content.strip():
        raise TrueupError("the vault password is empty", Location(path))
    return content.strip()


class Vault:
    def __init__(self, passwords: Sequence[bytes] = ()) -> None:
        # To ansible-vault, the byte-order mark of a password's file is a part of the password.
        self._passwords = dict.fromkeys(
            form for each in passwords for form in (each, each.removeprefix(BOM_UTF8))
        )
        self._opened: dict[bytes, bytes] = {}
        self._redactor = Redactor()
        self._lock = threading.Lock()  # hosts run side by side

    def hide(self, secret: Value) -> None:
        """Each line counts by itself too, since a diff marks each one."""
        lines = [part.splitlines() for part in walk(secret) if isinstance(part, str) and "\n" in part]
        with self._lock:
            self._redactor.learn([secret, lines])

    def clean(self, text: str) -> str:
        with self._lock:
            return self._redactor.clean(text)

    def decrypt(self, data: bytes, location: Location) -> bytes:
        if data not in self._opened:
            self._opened[data] = self._open(*_parts(data, location), location)
        return self._opened[data]

    def _open(self, salt: bytes, signature: bytes, sealed: bytes, location: Location) -> bytes:
        import hashlib
        import hmac

        from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

        for password in self._passwords:
            keys = hashlib.pbkdf2_hmac("sha256", password, salt, _ROUNDS, 80)
            if hmac.compare_digest(hmac.digest(keys[32:64], sealed, "sha256"), signature):
                padded = Cipher(algorithms.AES(keys[:32]), modes.CTR(keys[64:])).decryptor().update(sealed)
                return padded[: -padded[-1]]
        if self._passwords:
            raise TrueupError("none of the vault passwords opens this", location)
        raise LockedVault("this is encrypted with Ansible Vault", location, hint="give --vault-password-file")


def _parts(data: bytes, location: Location) -> tuple[bytes, bytes, bytes]:
    header, _, body = data.decode("ascii", "replace").strip().partition("\n")
    if header.strip().split(";")[1:3] not in (["1.1", "AES256"], ["1.2", "AES256"]):
        raise UnsupportedError(f"the vault format {header[:40]!r} is not supported", location)
    try:
        salt, signature, sealed = (bytes.fromhex(part.decode()) for part in bytes.fromhex(body).split(b"\n"))
    except ValueError:
        raise TrueupError("this vault is damaged", location) from None
    return salt, signature, sealed
