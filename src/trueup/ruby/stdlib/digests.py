"""Digest, and OpenSSL's digests and key derivation."""

from __future__ import annotations

import binascii
import hashlib
import hmac
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from trueup.ruby.methods import Methods
from trueup.ruby.modules import RModule
from trueup.ruby.runtime import Runtime
from trueup.ruby.values import US_ASCII, RObject, RString, Value

DIGEST = Methods()
HASHER = Methods()
NAMED_HASHER = Methods()
OPENSSL = Methods()
PART = Methods()  # for a module of which we have only a part
SSL = Methods()
HMAC = Methods()
KDF = Methods()
PKCS5 = Methods()

_FORMS: dict[str, Callable[[bytes], RString]] = {
    "digest": RString.from_bytes,
    "hexdigest": lambda digest: RString.from_bytes(binascii.hexlify(digest), US_ASCII),
    "base64digest": lambda digest: RString.from_bytes(binascii.b2a_base64(digest, newline=False), US_ASCII),
}
_MOST_ITERATIONS = 10_000_000

# It is slow by design, and each compile of a database server asks for the same keys again.
_derive_key = lru_cache(maxsize=1024)(hashlib.pbkdf2_hmac)


class Hasher(RObject):
    def __init__(self, state: Any) -> None:
        """`state` is of hashlib or hmac."""
        self.state = state

    def duplicate(self) -> Hasher:
        return Hasher(self.state.copy())


def bytes_of(rt: Runtime, value: Value) -> bytes:
    return rt.text(value).encode("utf-8", "surrogateescape")


def _algorithm(rt: Runtime, value: Value) -> str:
    if isinstance(value, Hasher):
        return str(value.state.name)
    name = rt.text(value).lower().replace("sha-", "sha").replace("-", "_")
    if name not in hashlib.algorithms_available:
        raise rt.error("RuntimeError", f"Unsupported digest algorithm ({rt.text(value)}).")
    return name


def _builtin_name(cls: RModule) -> str:
    return next(each.builtin_name for each in cls.ancestors() if each.builtin_name).rpartition("::")[2]


@HASHER.constructor()
def _new(rt: Runtime, self: RModule, *args: Value) -> Hasher:
    name, rest = _builtin_name(self), list(args)
    if name == "SHA2":
        name = f"SHA{rt.integer(rest.pop(0)) if rest else 256}"
    hasher = Hasher(hashlib.new(_algorithm(rt, rest.pop(0) if name == "Digest" and rest else RString(name))))
    hasher.cls = self
    return _update(rt, hasher, rest[0]) if rest else hasher


@HASHER.method("update", "<<")
@HMAC.method("update", "<<")
def _update(rt: Runtime, self: Hasher, data: Value) -> Hasher:
    self.state.update(bytes_of(rt, data))
    return self


@HASHER.method("reset")
def _reset(rt: Runtime, self: Hasher) -> Hasher:
    self.state = hashlib.new(self.state.name)
    return self


@HASHER.method("file")
def _file(rt: Runtime, self: Hasher, path: Value) -> Hasher:
    return _update(rt, self, rt.send(rt.builtin("File"), "binread", path))


def _declare_form(name: str) -> None:
    @HASHER.method(name)
    def of_instance(rt: Runtime, self: Hasher, data: Value = None) -> RString:
        if data is None:
            return _FORMS[name](self.state.digest())
        return _FORMS[name](hashlib.new(_reset(rt, self).state.name, bytes_of(rt, data)).digest())

    @HASHER.method(f"{name}!")
    def then_reset(rt: Runtime, self: Hasher) -> RString:
        digest = of_instance(rt, self)
        _reset(rt, self)
        return digest

    @HASHER.singleton(name)
    def of_class(rt: Runtime, self: RModule, data: Value, *args: Value) -> RString:
        if _builtin_name(self) == "Digest":
            return of_instance(rt, _new(rt, self, data, *args))
        return of_instance(rt, _update(rt, _new(rt, self, *args), data))

    HMAC.method(name)(lambda rt, self: _FORMS[name](self.state.digest()))

    @HMAC.singleton(name)
    def keyed(rt: Runtime, self: Value, digest: Value, key: Value, data: Value) -> RString:
        return _FORMS[name](hmac.digest(bytes_of(rt, key), bytes_of(rt, data), _algorithm(rt, digest)))


for _name in _FORMS:
    _declare_form(_name)

HASHER.singleton("file")(lambda rt, self, path: _file(rt, _new(rt, self), path))
HASHER.method("to_s")(lambda rt, self: RString(self.state.hexdigest()))
HASHER.method("inspect")(lambda rt, self: RString(f"#<{rt.class_name(self)}: {self.state.hexdigest()}>"))
HASHER.method("==")(lambda rt, self, other: self.state.hexdigest() == rt.to_s(other))
HASHER.method("digest_length", "length", "size")(lambda rt, self: self.state.digest_size)
HASHER.method("block_length")(lambda rt, self: self.state.block_size)
NAMED_HASHER.method("name")(lambda rt, self: RString(self.state.name.upper()))
DIGEST.function("hexencode")(lambda rt, self, data: _FORMS["hexdigest"](bytes_of(rt, data)))


@PART.singleton("const_missing")
def _lacking_constant(rt: Runtime, self: Value, name: Value) -> None:
    raise rt.unsupported(f"the constant {rt.to_s(self)}::{rt.name(name)}")


SSL.constant("VERIFY_NONE", lambda rt: 0)
SSL.constant("VERIFY_PEER", lambda rt: 1)
OPENSSL.constant("OPENSSL_FIPS", lambda rt: False)
OPENSSL.singleton("fips_mode")(lambda rt, self: False)
OPENSSL.singleton("secure_compare", "fixed_length_secure_compare")(
    lambda rt, self, one, other: hmac.compare_digest(bytes_of(rt, one), bytes_of(rt, other))
)


@HMAC.constructor()
def _new_keyed(rt: Runtime, self: RModule, key: Value, digest: Value) -> Hasher:
    hasher = Hasher(hmac.new(bytes_of(rt, key), digestmod=_algorithm(rt, digest)))
    hasher.cls = self
    return hasher


@PKCS5.function("pbkdf2_hmac")
def _pbkdf2(
    rt: Runtime, self: Value, secret: Value, salt: Value, rounds: Value, length: Value, digest: Value
) -> RString:
    rounds, length = rt.integer(rounds), rt.integer(length)
    if min(rounds, length) < 1:
        raise rt.error("ArgumentError", "a key derivation needs a positive length and count of iterations")
    if rounds * max(1, length // 20) > _MOST_ITERATIONS:
        raise rt.limit_error(f"a key derivation would pass the limit of {_MOST_ITERATIONS:,} iterations")
    secret, salt = bytes_of(rt, secret), bytes_of(rt, salt)
    return RString.from_bytes(_derive_key(_algorithm(rt, digest), secret, salt, rounds, length))


@PKCS5.function("pbkdf2_hmac_sha1")
def _pbkdf2_sha1(
    rt: Runtime, self: Value, secret: Value, salt: Value, rounds: Value, length: Value
) -> RString:
    return _pbkdf2(rt, self, secret, salt, rounds, length, RString("sha1"))


@KDF.function("pbkdf2_hmac")
def _pbkdf2_by_keywords(
    rt: Runtime,
    self: Value,
    secret: Value,
    *,
    salt: Value = None,
    iterations: Value = None,
    length: Value = None,
    hash_: Value = None,
) -> RString:
    return _pbkdf2(rt, self, secret, salt, iterations, length, hash_)
