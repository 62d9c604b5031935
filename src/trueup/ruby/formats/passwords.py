"""String#crypt, through the system's libcrypt as in Ruby, so that a hash is one that the system can check."""

from __future__ import annotations

import ctypes
import re

from trueup.model.diagnostics import LimitError, UnsupportedError
from trueup.ruby.formats.errors import ValueFault

MAX_ROUNDS = 5_000_000
MAX_BCRYPT_COST = 16

_WORK_AREA_BYTES = 1 << 18  # more than `struct crypt_data` takes in any libcrypt


def crypt(password: bytes, salt: bytes) -> bytes:
    if len(salt) < 2 or b"\0" in salt[:2]:
        raise ValueFault("salt too short (need >=2 bytes)")
    if b"\0" in password:
        raise ValueFault("string contains null byte")
    _check_cost(salt)
    try:
        crypt_r = ctypes.CDLL("libcrypt.so.1").crypt_r
    except OSError as error:
        raise UnsupportedError(f"String#crypt needs the system's libcrypt: {error}") from None
    crypt_r.restype = ctypes.c_char_p
    work_area = ctypes.create_string_buffer(_WORK_AREA_BYTES)
    hashed: bytes | None = crypt_r(password, salt, work_area)
    if hashed is None:
        raise ValueFault("Invalid argument - crypt", "Errno::EINVAL")
    return hashed


def _check_cost(salt: bytes) -> None:
    """The library cannot be interrupted, so a salt that asks for hours of work is refused beforehand."""
    rounds = re.match(rb"\$(?:[56]\$rounds=|md5,rounds=|sha1\$)([0-9]{1,20})", salt)
    if rounds and int(rounds[1]) > MAX_ROUNDS:
        raise LimitError(f"a password hash asks for more than the limit of {MAX_ROUNDS:,} rounds")
    cost = re.match(rb"\$2[abxy]\$([0-9]{2})\$", salt)
    if cost and int(cost[1]) > MAX_BCRYPT_COST:
        raise LimitError(f"a bcrypt hash asks for a cost above the limit of {MAX_BCRYPT_COST}")
