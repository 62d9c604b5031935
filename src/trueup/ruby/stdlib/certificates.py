"""The part of OpenSSL's keys and certificates that modules use: reading, matching and repackaging them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat, PublicFormat, pkcs12

from trueup.ruby.methods import Methods
from trueup.ruby.modules import RModule
from trueup.ruby.runtime import Runtime
from trueup.ruby.stdlib.digests import bytes_of
from trueup.ruby.values import US_ASCII, RArray, RObject, RString, Value

PKEY = Methods()
KEY = Methods()
CIPHER = Methods()
SIGNED = Methods()
CERTIFICATE = Methods()
NAME = Methods()
PKCS12 = Methods()

_KINDS = {
    "OpenSSL::PKey::RSA": (rsa.RSAPrivateKey, rsa.RSAPublicKey),
    "OpenSSL::PKey::EC": (ec.EllipticCurvePrivateKey, ec.EllipticCurvePublicKey),
}
_CURVES = {"prime256v1": ec.SECP256R1(), "secp384r1": ec.SECP384R1(), "secp521r1": ec.SECP521R1()}
_UNREADABLE = (ValueError, TypeError, UnsupportedAlgorithm)


class Wrapped(RObject):
    """One of `cryptography`'s objects."""

    def __init__(self, cls: RModule, inner: Any) -> None:
        self.cls = cls
        self.inner = inner


def _lacking(rt: Runtime, self: Wrapped, name: Value, *arguments: Value) -> None:
    raise rt.unsupported(f"the method {rt.class_name(self)}#{rt.name(name)}")


for _table in (KEY, CIPHER, SIGNED, NAME, PKCS12):
    _table.method("method_missing", private=True)(_lacking)


def _text(data: bytes) -> RString:
    return RString.from_bytes(data, US_ASCII)


def _first_that_reads(*readers: Callable[[], Any]) -> Any:
    for read in readers:
        try:
            return read()
        except _UNREADABLE:
            continue
    return None


def _read_key(data: bytes, password: bytes | None) -> Any:
    """A password is ignored for a key that has none, as OpenSSL ignores it."""
    return _first_that_reads(
        lambda: serialization.load_pem_private_key(data, None),
        lambda: serialization.load_pem_private_key(data, password),
        lambda: serialization.load_der_private_key(data, None),
        lambda: serialization.load_pem_public_key(data),
        lambda: serialization.load_der_public_key(data),
    )


def _wrap_key(rt: Runtime, key: Any) -> Wrapped:
    name = next((name for name, kinds in _KINDS.items() if isinstance(key, kinds)), "OpenSSL::PKey::PKey")
    return Wrapped(rt.builtin(name), key)


def _is_private(key: Any) -> bool:
    return hasattr(key, "private_bytes")


def _public(key: Any) -> Any:
    return key.public_key() if _is_private(key) else key


@PKEY.singleton("read")
def read_key(rt: Runtime, self: Value, data: Value, password: Value = None) -> Wrapped:
    key = _read_key(bytes_of(rt, data), None if password is None else bytes_of(rt, password))
    if key is None:
        raise rt.error("OpenSSL::PKey::PKeyError", "Could not parse PKey")
    return _wrap_key(rt, key)


@KEY.constructor("generate")
def new_key(rt: Runtime, self: RModule, source: Value, password: Value = None) -> Wrapped:
    name = self.name or ""
    if type(source) is int or rt.to_s(source) in _CURVES:
        rt.world.random_bytes(1)  # so that the embedder knows that chance was used
        return Wrapped(self, _generate(rt, name, source))
    key = _read_key(bytes_of(rt, source), None if password is None else bytes_of(rt, password))
    if not isinstance(key, _KINDS.get(name, ())):
        raise rt.error(f"{name}Error", "Neither PUB key nor PRIV key")
    return Wrapped(self, key)


def _generate(rt: Runtime, kind: str, source: Value) -> Any:
    try:
        if kind.endswith("EC"):
            return ec.generate_private_key(_CURVES[rt.to_s(source)])
        return rsa.generate_private_key(65537, rt.integer(source))
    except ValueError as error:
        raise rt.error(f"{kind}Error", str(error)) from None


def _key_bytes(key: Any, encoding: Encoding, password: bytes | None = None) -> bytes:
    if not _is_private(key):
        return bytes(key.public_bytes(encoding, PublicFormat.SubjectPublicKeyInfo))
    is_classic = any(isinstance(key, kinds) for kinds in _KINDS.values())
    layout = PrivateFormat.TraditionalOpenSSL if is_classic else PrivateFormat.PKCS8
    return bytes(key.private_bytes(encoding, layout, _protection(password)))


def _protection(password: bytes | None) -> serialization.KeySerializationEncryption:
    return serialization.BestAvailableEncryption(password) if password else serialization.NoEncryption()


@KEY.method("to_pem", "export", "to_s")
def key_to_pem(rt: Runtime, self: Wrapped, cipher: Value = None, password: Value = None) -> RString:
    """Any cipher stands for AES-256, which every reader of the weaker ones also reads."""
    return _text(_key_bytes(self.inner, Encoding.PEM, None if cipher is None else bytes_of(rt, password)))


KEY.method("to_der")(lambda rt, self: RString.from_bytes(_key_bytes(self.inner, Encoding.DER)))
KEY.method("public_to_pem")(lambda rt, self: _text(_key_bytes(_public(self.inner), Encoding.PEM)))
KEY.method("public_key")(lambda rt, self: _wrap_key(rt, _public(self.inner)))
KEY.method("private?")(lambda rt, self: _is_private(self.inner))
CIPHER.constructor()(lambda rt, self, name: Wrapped(self, rt.to_s(name)))


@SIGNED.constructor()
def read_signed(rt: Runtime, self: RModule, source: Value = None) -> Wrapped:
    if source is None:
        raise rt.unsupported(f"making a new {self.name}")
    data = bytes_of(rt, source)
    if self.name == "OpenSSL::X509::Request":
        found = _first_that_reads(lambda: x509.load_pem_x509_csr(data), lambda: x509.load_der_x509_csr(data))
    else:
        found = _first_that_reads(
            lambda: x509.load_pem_x509_certificate(data), lambda: x509.load_der_x509_certificate(data)
        )
    if found is None:
        raise rt.error(f"{self.name}Error", "it is neither PEM nor DER")
    return Wrapped(self, found)


@SIGNED.method("verify")
def is_signed_by(rt: Runtime, self: Wrapped, key: Wrapped) -> bool:
    signed, public = self.inner, _public(key.inner)
    is_request = isinstance(signed, x509.CertificateSigningRequest)
    body = signed.tbs_certrequest_bytes if is_request else signed.tbs_certificate_bytes
    digest, scheme = signed.signature_hash_algorithm, signed.signature_algorithm_parameters
    if isinstance(public, rsa.RSAPublicKey):
        how = [scheme or padding.PKCS1v15(), digest]
    else:
        how = [scheme] if isinstance(public, ec.EllipticCurvePublicKey) else [digest] if digest else []
    try:
        public.verify(signed.signature, body, *how)
    except (InvalidSignature, *_UNREADABLE):
        return False
    return True


def _name(rt: Runtime, name: x509.Name) -> Wrapped:
    return Wrapped(rt.builtin("OpenSSL::X509::Name"), name)


def _time(rt: Runtime, seconds: float) -> Value:
    return rt.send(rt.send(rt.builtin("Time"), "at", int(seconds)), "utc")


SIGNED.method("to_pem", "to_s")(lambda rt, self: _text(self.inner.public_bytes(Encoding.PEM)))
SIGNED.method("to_der")(lambda rt, self: RString.from_bytes(self.inner.public_bytes(Encoding.DER)))
SIGNED.method("public_key")(lambda rt, self: _wrap_key(rt, self.inner.public_key()))
SIGNED.method("subject")(lambda rt, self: _name(rt, self.inner.subject))
CERTIFICATE.method("issuer")(lambda rt, self: _name(rt, self.inner.issuer))
CERTIFICATE.method("serial")(lambda rt, self: self.inner.serial_number)
CERTIFICATE.method("not_before")(lambda rt, self: _time(rt, self.inner.not_valid_before_utc.timestamp()))
CERTIFICATE.method("not_after")(lambda rt, self: _time(rt, self.inner.not_valid_after_utc.timestamp()))
CERTIFICATE.method("check_private_key")(lambda rt, self, key: self.inner.public_key() == _public(key.inner))


def _label(part: x509.NameAttribute[Any]) -> str:
    return "emailAddress" if part.oid == x509.NameOID.EMAIL_ADDRESS else part.rfc4514_attribute_name


NAME.method("to_s")(lambda rt, self: RString("".join(f"/{_label(each)}={each.value}" for each in self.inner)))
NAME.method("==")(lambda rt, self, other: isinstance(other, Wrapped) and self.inner == other.inner)


@NAME.method("to_a")
def name_parts(rt: Runtime, self: Wrapped) -> RArray:
    return RArray(
        RArray([RString(_label(each)), RString(each.value), each._type.value]) for each in self.inner
    )


@PKCS12.singleton("create")
def bundle(
    rt: Runtime, self: RModule, password: Value, name: Value, key: Wrapped, own: Wrapped, chain: Value = None
) -> Wrapped:
    others = [each.inner for each in chain or ()]
    protection = _protection(None if password is None else bytes_of(rt, password))
    try:
        data = pkcs12.serialize_key_and_certificates(
            rt.to_s(name).encode(), key.inner, own.inner, others, protection
        )
    except _UNREADABLE as error:
        raise rt.error("OpenSSL::PKCS12::PKCS12Error", str(error)) from None
    return Wrapped(self, data)


PKCS12.method("to_der")(lambda rt, self: RString.from_bytes(self.inner))
