"""SecureRandom and OpenSSL::Random."""

from __future__ import annotations

import binascii
import string

from trueup.ruby.core.random import byte_count
from trueup.ruby.methods import Methods
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import RRange, RString, Value, truthy

SECURE_RANDOM = Methods()
OPENSSL_RANDOM = Methods()


def _size(rt: Runtime, count: Value) -> int:
    return 16 if count is None else byte_count(rt, count)


def _below(rt: Runtime, bound: int) -> int:
    """Sixteen spare bytes make the bias of the remainder vanish."""
    rt.tick()
    return int.from_bytes(rt.world.random_bytes(bound.bit_length() // 8 + 17)) % bound


@SECURE_RANDOM.singleton("random_bytes", "bytes")
@OPENSSL_RANDOM.function("random_bytes")
def _bytes(rt: Runtime, self: Value, count: Value = None) -> RString:
    return RString.from_bytes(rt.world.random_bytes(_size(rt, count)))


@SECURE_RANDOM.singleton("hex")
def _hex(rt: Runtime, self: Value, count: Value = None) -> RString:
    return RString(rt.world.random_bytes(_size(rt, count)).hex())


@SECURE_RANDOM.singleton("base64")
def _base64(rt: Runtime, self: Value, count: Value = None) -> RString:
    return RString(binascii.b2a_base64(rt.world.random_bytes(_size(rt, count)), newline=False).decode())


@SECURE_RANDOM.singleton("urlsafe_base64")
def _urlsafe_base64(rt: Runtime, self: Value, count: Value = None, padding: Value = False) -> RString:
    text = _base64(rt, self, count).text.replace("+", "-").replace("/", "_")
    return RString(text if truthy(padding) else text.rstrip("="))


@SECURE_RANDOM.singleton("alphanumeric")
def _alphanumeric(rt: Runtime, self: Value, count: Value = None, *, chars: Value = None) -> RString:
    choices = string.ascii_letters + string.digits if chars is None else [*map(rt.text, rt.array(chars))]
    return RString("".join(choices[_below(rt, len(choices))] for _ in range(_size(rt, count))))


@SECURE_RANDOM.singleton("uuid", "uuid_v4")
def _uuid(rt: Runtime, self: Value) -> RString:
    import uuid

    return RString(str(uuid.UUID(bytes=rt.world.random_bytes(16), version=4)))


@SECURE_RANDOM.singleton("random_number", "rand")
def _random_number(rt: Runtime, self: Value, bound: Value = 0) -> Value:
    if isinstance(bound, RRange):
        if not {type(bound.begin), type(bound.end)} <= {int, float}:
            raise rt.error("ArgumentError", f"invalid argument - {rt.inspect(bound)}")
        is_closed = type(bound.begin) is type(bound.end) is int and not bound.exclusive
        return bound.begin + _random_number(rt, self, bound.end - bound.begin + is_closed)
    if type(bound) is int and bound > 0:
        return _below(rt, bound)
    return _below(rt, 1 << 53) / (1 << 53) * (bound if type(bound) is float and bound > 0 else 1)
