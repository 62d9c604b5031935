"""JSON and gzip, as the server sends and stores them."""

from __future__ import annotations

import hashlib
import json
import math
import zlib
from datetime import UTC, datetime
from functools import lru_cache

from trueup.model.diagnostics import FormatError, LimitError
from trueup.model.values import Json
from trueup.server.errors import DamagedError

MAX_DEPTH = 150
MAX_VALUES = 2_000_000  # three bytes of JSON can take seventy once parsed
_LAST_SECOND = 253402300799  # of the year 9999: a node may send any number as a time
_GZIP = 16 + zlib.MAX_WBITS


def encode(data: Json) -> bytes:
    return json.dumps(data, separators=(",", ":"), check_circular=False).encode()


def decode(document: bytes, what: str) -> Json:
    """Parses JSON that came from outside."""
    try:
        text = document.decode("utf-8-sig", "surrogateescape")
        return json.loads(text, parse_float=_finite, parse_constant=_finite)
    except RecursionError:
        raise FormatError(f"{what} is nested too deeply") from None
    except ValueError as error:
        raise FormatError(f"{what} is not valid JSON: {error}") from error


def decode_shallow(document: bytes, what: str, max_values: int = MAX_VALUES) -> Json:
    """For what will be stored: all that later walks it can count on `MAX_DEPTH` and `max_values`."""
    brackets = document.count(b"{") + document.count(b"[")
    if len(document) > max_values and brackets + document.count(b",") > max_values:
        raise LimitError(f"{what} has more than {max_values} values, going by its commas and brackets")
    data = decode(document, what)
    if brackets > MAX_DEPTH and _is_too_deep(data):
        raise LimitError(f"{what} is nested more than {MAX_DEPTH} levels deep")
    return data


def compress(document: bytes, *, quickly: bool = False) -> bytes:
    return zlib.compress(document, 1 if quickly else 4, _GZIP)


def decompress(compressed: bytes) -> bytes:
    try:
        return zlib.decompress(compressed, _GZIP)
    except zlib.error as error:
        raise DamagedError(f"a stored document is damaged: {error}") from error


def unpack(compressed: bytes) -> Json:
    return decode(decompress(compressed), "a stored document")


def digest(*parts: bytes) -> str:
    """40 hexadecimal digits that stand for the parts."""
    return hashlib.blake2b(b"\0".join(parts), digest_size=20).hexdigest()


def iso_time(seconds: float | None) -> str | None:
    return None if seconds is None else _iso_second(int(min(max(0, seconds), _LAST_SECOND)))


@lru_cache(maxsize=4096)  # a large fleet's check-ins share their seconds
def _iso_second(second: int) -> str:
    return datetime.fromtimestamp(second, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _is_too_deep(data: Json) -> bool:
    level = [data] if isinstance(data, dict | list) else []
    for _ in range(MAX_DEPTH):
        level = [
            item
            for holder in level
            for item in (holder.values() if type(holder) is dict else holder)
            if type(item) is dict or type(item) is list
        ]
    return bool(level)


def _finite(text: str) -> float:
    """1e999 would be written back as `Infinity`, which is not JSON."""
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:40]} is not a finite number")
    return number
