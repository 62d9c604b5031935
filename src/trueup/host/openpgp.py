"""Tells the public keys in an OpenPGP keyring apart (RFC 9580), so that no gpg is needed for it."""

from __future__ import annotations

import base64
import hashlib
import re
import urllib.parse
from collections.abc import Iterator

from trueup.model.diagnostics import TrueupError

ARMOUR = b"-----BEGIN PGP PUBLIC KEY BLOCK-----"
_PUBLIC_KEY = 6


def keys_in(keyring: bytes) -> dict[str, bytes]:
    """Each key's packets, with its user ids and subkeys, by its fingerprint."""
    if ARMOUR in keyring:
        blocks = re.findall(ARMOUR + rb"(.*?)-----END", keyring, re.DOTALL)
        keyring = b"".join(base64.b64decode(re.sub(rb"(?m)^(.*:.*|\s*=.*)$", b"", block)) for block in blocks)
    keys: dict[str, bytes] = {}
    fingerprint = None
    for tag, body, packet in _packets(keyring):
        if tag == _PUBLIC_KEY:
            fingerprint = _fingerprint(body)
        if fingerprint:
            keys[fingerprint] = keys.get(fingerprint, b"") + packet
    return keys


def key_id(text: str) -> str:
    """The end of a fingerprint, as people write it."""
    digits = text.replace(" ", "").upper().removeprefix("0X")
    if not re.fullmatch("[0-9A-F]{8,}", digits):
        raise TrueupError(f"{text!r} is not the id of a key")
    return digits


def lookup_url(server: str, wanted: str) -> str:
    parts = urllib.parse.urlsplit(server if "://" in server else f"hkp://{server}")
    port = ":11371" if parts.scheme == "hkp" and not parts.port else ""
    scheme = "https" if parts.scheme.endswith("s") else "http"
    return f"{scheme}://{parts.netloc}{port}/pks/lookup?op=get&options=mr&search=0x{wanted}"


def _fingerprint(body: bytes) -> str:
    if body[:1] == b"\6":
        return hashlib.sha256(b"\x9b" + len(body).to_bytes(4, "big") + body).hexdigest().upper()
    return (
        hashlib.sha1(b"\x99" + len(body).to_bytes(2, "big") + body, usedforsecurity=False).hexdigest().upper()
    )


def _packets(data: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    start = 0
    while start < len(data):
        tag, header, length = _header(data[start : start + 6].ljust(6, b"\0"))
        end = start + header + length
        if not data[start] & 0x80 or end > len(data):
            raise TrueupError("this is not an OpenPGP key")
        yield tag, data[start + header : end], data[start:end]
        start = end


def _header(octets: bytes) -> tuple[int, int, int]:
    """The packet's tag, and the lengths of its header and its body."""
    first, second = octets[:2]
    if not first & 0x40:
        width = 1 << (first & 3)
        return first >> 2 & 0xF, 1 + width, int.from_bytes(octets[1 : 1 + width], "big")
    if second < 192:
        return first & 0x3F, 2, second
    if second < 224:
        return first & 0x3F, 3, (second - 192 << 8) + octets[2] + 192
    return first & 0x3F, 6, int.from_bytes(octets[2:], "big")
