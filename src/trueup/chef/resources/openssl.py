"""Private keys, certificates and Diffie-Hellman parameters. Each is made once, and then left alone."""

from __future__ import annotations

import os
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.x509.oid import NameOID

from trueup.chef.declarations import PathProp, Prop
from trueup.chef.resources import x509_extensions
from trueup.chef.resources.adapter import refused
from trueup.chef.resources.files import Owned
from trueup.host.commands import Command
from trueup.host.files import read_file
from trueup.model.diagnostics import TrueupError
from trueup.pki.keys import PrivateKey

_LENGTHS = (1024, 2048, 4096, 8192)
_CURVES = {"prime256v1": ec.SECP256R1(), "secp384r1": ec.SECP384R1(), "secp521r1": ec.SECP521R1()}
_SUBJECT = {
    "country": NameOID.COUNTRY_NAME,
    "state": NameOID.STATE_OR_PROVINCE_NAME,
    "city": NameOID.LOCALITY_NAME,
    "org": NameOID.ORGANIZATION_NAME,
    "org_unit": NameOID.ORGANIZATIONAL_UNIT_NAME,
    "common_name": NameOID.COMMON_NAME,
    "email": NameOID.EMAIL_ADDRESS,
}


def _length() -> Prop:
    return Prop("Integer", "How many bits.", default=2048, equal_to=_LENGTHS)


def _curve() -> Prop:
    return Prop("String", "The curve.", default="prime256v1", equal_to=tuple(_CURVES))


def _read_key(path: str, password: str | None) -> PrivateKey | None:
    """None if there is none yet. Chef would replace a key that it cannot read."""
    pem = read_file(path)
    if not pem:
        return None
    secret = password.encode(errors="surrogateescape") if password and b"ENCRYPTED" in pem else None
    try:
        key = serialization.load_pem_private_key(pem, secret, unsafe_skip_rsa_key_validation=True)
    except (TypeError, ValueError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, PrivateKey):
        hint = "give its password, or move it away to have a new one made"
        raise TrueupError(f"{path} is not an RSA or EC private key that can be read", hint=hint)
    return key


def _read_certificate(path: str) -> x509.Certificate:
    try:
        return x509.load_pem_x509_certificate(read_file(path) or b"")
    except ValueError:
        raise TrueupError(f"{path} is not a certificate in PEM format") from None


class _Generated(Owned):
    default_action = "create"

    path = PathProp("String", "Where it is.", name_property=True)

    def require_no_key(self) -> None:
        if b"PRIVATE KEY-----" in (read_file(self.path) or b""):
            raise TrueupError(f"{self.path} holds a private key, which would be lost")

    def write(self, path: str, content: bytes, usual_mode: int | None) -> None:
        """Not watched, since another program may renew it."""
        access = self.access._replace(mode=usual_mode if self.mode is None else self.mode)
        file = access.file(path, ensure="file", content=content, links="follow")
        file.sensitive = frozenset({"content"})
        self.job.converge([file], watch=False)


class _Keyed(_Generated):
    key_pass = Prop("String", "The key's password. A new key is encrypted with AES.", secret=True)

    def new_key(self) -> PrivateKey:
        raise NotImplementedError

    def key_at(self, path: str) -> PrivateKey:
        """Makes it if it is missing."""
        if key := _read_key(path, self.key_pass):
            return key
        key, password = self.new_key(), (self.key_pass or "").encode(errors="surrogateescape")
        lock = serialization.BestAvailableEncryption(password) if password else serialization.NoEncryption()
        pem = key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, lock
        )
        self.write(path, pem, 0o600)
        return key


class _PrivateKey(_Keyed):
    key_cipher = refused("A key with a password is encrypted with AES-256.")
    force = Prop("false", "Only false: remove the file to have a new key made.")

    def action_create(self) -> None:
        """Makes it, unless the file holds a key. Its mode is by default 0600."""
        self.key_at(self.path)


class OpensslRsaPrivateKey(_PrivateKey):
    """An RSA key. A file that holds anything else is an error, where Chef replaces it."""

    key_length = _length()

    def new_key(self) -> PrivateKey:
        return rsa.generate_private_key(65537, self.key_length)


class OpensslEcPrivateKey(_PrivateKey):
    """An elliptic-curve key. A file that holds anything else is an error, where Chef replaces it."""

    key_curve = _curve()

    def new_key(self) -> PrivateKey:
        return ec.generate_private_key(_CURVES[self.key_curve])


class OpensslX509Certificate(_Keyed):
    """A certificate, signed by its own key or an authority's. A new key gets `mode` too, or else 0600."""

    expire = Prop("Integer", "For how many days it is valid.", default=365)
    renew_before_expiry = Prop("Integer", "It is made again once it has no more days left than this.")
    country = Prop("String", "The subject's C.")
    state = Prop("String", "Its ST.")
    city = Prop("String", "Its L.")
    org = Prop("String", "Its O.")
    org_unit = Prop("String", "Its OU.")
    common_name = Prop("String", "Its CN.")
    email = Prop("String", "Its address.")
    subject_alt_name = Prop("Array", "Each starts with `DNS:`, `IP:`, `email:` or `URI:`.", default=[])
    extensions = Prop(
        "Hash",
        "`basicConstraints`, `keyUsage`, `extendedKeyUsage` or `subjectAltName`: `values`, `critical`.",
        default={},
    )
    key_file = Prop("String", "Its key, which is made if it is missing. By default beside it, as NAME.key.")
    key_type = Prop("String", "The kind of a new key.", default="rsa", equal_to=("rsa", "ec"))
    key_length = _length()
    key_curve = _curve()
    ca_cert_file = Prop("String", "The authority's certificate.")
    ca_key_file = Prop("String", "The authority's key.")
    ca_key_pass = Prop("String", "That key's password.", secret=True)
    csr_file = refused("Give the subject and `key_file`.")

    def new_key(self) -> PrivateKey:
        maker = OpensslRsaPrivateKey if self.key_type == "rsa" else OpensslEcPrivateKey
        return maker(self.job).new_key()

    def action_create(self) -> None:
        """Makes it, if it is missing or due for renewal. A file that also holds a key is not renewed."""
        if os.path.exists(self.path) and not self._is_due():
            return
        self.require_no_key()
        if os.path.realpath(self._key_path()) == os.path.realpath(self.path):
            raise TrueupError("the certificate and its key need a file each")
        try:
            certificate = self._certificate()
        except (ValueError, OverflowError) as error:
            raise TrueupError(f"the certificate cannot be made: {error}") from None
        self.write(self.path, certificate.public_bytes(serialization.Encoding.PEM), None)

    def _key_path(self) -> str:
        return self.key_file or f"{os.path.splitext(self.path)[0]}.key"

    def _is_due(self) -> bool:
        if self.renew_before_expiry is None:
            return False
        left = _read_certificate(self.path).not_valid_after_utc - datetime.now(UTC)
        return bool(left / timedelta(days=1) <= self.renew_before_expiry)

    def _authority(self) -> tuple[x509.Name, PrivateKey] | None:
        if not (self.ca_cert_file or self.ca_key_file):
            return None
        if not (
            self.ca_cert_file and self.ca_key_file and (key := _read_key(self.ca_key_file, self.ca_key_pass))
        ):
            raise TrueupError("an authority needs both a 'ca_cert_file' and a 'ca_key_file' that exist")
        return _read_certificate(self.ca_cert_file).subject, key

    def _certificate(self) -> x509.Certificate:
        parts = ((oid, self.job.value(name)) for name, oid in _SUBJECT.items())
        subject = x509.Name([x509.NameAttribute(oid, text) for oid, text in parts if text is not None])
        authority, now = self._authority(), datetime.now(UTC)
        wanted = {"basicConstraints": {"values": ["CA:TRUE"], "critical": True}} if authority is None else {}
        wanted |= self.extensions
        if self.subject_alt_name:
            wanted["subjectAltName"] = {"values": self.subject_alt_name, "critical": False}
        builder = x509.CertificateBuilder(subject_name=subject, serial_number=x509.random_serial_number())
        builder = builder.not_valid_before(now).not_valid_after(now + timedelta(days=self.expire))
        for name, settings in wanted.items():
            builder = builder.add_extension(*x509_extensions.parse(name, settings))
        key = self.key_at(self._key_path())
        issuer, signer = authority or (subject, key)
        return (
            builder.issuer_name(issuer)
            .public_key(key.public_key())
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
            .add_extension(
                x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), critical=False
            )
            .sign(signer, hashes.SHA256())
        )


class OpensslDhparam(_Generated):
    """Diffie-Hellman parameters, made by the host's `openssl`."""

    key_length = _length()
    generator = Prop("Integer", "The generator.", default=2, equal_to=(2, 5))

    def action_create(self) -> None:
        """Makes them, unless the file holds some, and sets its owner and mode: by default 0640."""
        access = self.access._replace(mode=0o640 if self.mode is None else self.mode)
        file = access.file(self.path, ensure="file", links="follow")
        if b"-----END DH PARAMETERS-----" in (read_file(self.path) or b""):
            self.job.converge([file], watch=False)
            return
        self.require_no_key()
        command = Command(["openssl", "dhparam", f"-{self.generator}", str(self.key_length)], timeout=None)
        content = b"new parameters" if self.job.noop else self.start(command).check().stdout_bytes
        self.write(self.path, content, 0o640)
