"""The certificate authority's key, and what it signs. It keeps no records: the server's store does."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric.types import CertificatePublicKeyTypes
from cryptography.x509.oid import ExtendedKeyUsageOID

from trueup.pki.certificates import alt_names_extension, subject_named
from trueup.pki.extensions import make_extension
from trueup.pki.keys import PrivateKey, generate_key
from trueup.pki.names import CertificateError

# Whatever is signed is valid from this long ago, so that a node whose clock is behind accepts it.
CLOCK_SKEW = timedelta(hours=1)

SERVER, CLIENT = ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH


@dataclass(frozen=True)
class Grant:
    """What a certificate will say."""

    name: str
    public_key: CertificatePublicKeyTypes
    alt_names: Sequence[str] = ()
    extensions: Mapping[str, str] = field(default_factory=dict)
    usages: Sequence[x509.ObjectIdentifier] = (SERVER, CLIENT)


@dataclass(frozen=True)
class Authority:
    key: PrivateKey
    chain: Sequence[x509.Certificate]  # its own certificate first, the root last

    def __post_init__(self) -> None:
        if self.certificate.public_key() != self.key.public_key():
            raise CertificateError("the CA's key does not belong to its certificate")

    @classmethod
    def create(cls, name: str, now: datetime, lifetime: timedelta) -> Authority:
        key, subject = generate_key(), subject_named(name)
        certificate = (
            _builder(subject, subject, key.public_key(), now, now + lifetime)
            .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
            .add_extension(_key_usage(authority=True), critical=True)
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
            .sign(key, hashes.SHA256())
        )
        return cls(key, [certificate])

    @property
    def certificate(self) -> x509.Certificate:
        return self.chain[0]

    @property
    def expires(self) -> datetime:
        return min(certificate.not_valid_after_utc for certificate in self.chain)

    def issue(self, grant: Grant, now: datetime, lifetime: timedelta) -> x509.Certificate:
        subject = subject_named(grant.name)
        builder = (
            _builder(subject, self.certificate.subject, grant.public_key, now, now + lifetime)
            .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
            .add_extension(_key_usage(authority=False), critical=True)
            .add_extension(x509.ExtendedKeyUsage(grant.usages), critical=True)
            .add_extension(alt_names_extension([grant.name, *grant.alt_names]), critical=False)
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(grant.public_key), critical=False)
            .add_extension(self._key_identifier(), critical=False)
        )
        for name, value in grant.extensions.items():
            builder = builder.add_extension(make_extension(name, value), critical=False)
        return builder.sign(self.key, hashes.SHA256())

    def revocation_list(
        self, revoked: Mapping[int, datetime], number: int, now: datetime
    ) -> x509.CertificateRevocationList:
        """A list of the serial numbers in `revoked`.

        It lasts as long as the CA: a stock agent whose copy has expired can no longer fetch a new one.
        """
        entries = [x509.RevokedCertificateBuilder(serial, when).build() for serial, when in revoked.items()]
        return (
            x509.CertificateRevocationListBuilder(revoked_certificates=entries)
            .issuer_name(self.certificate.subject)
            .last_update(now - CLOCK_SKEW)
            .next_update(max(self.expires, now))
            .add_extension(self._key_identifier(), critical=False)
            .add_extension(x509.CRLNumber(number), critical=False)
            .sign(self.key, hashes.SHA256())
        )

    def extended(self, now: datetime, lifetime: timedelta) -> Authority:
        """The same name and key in a new, self-signed certificate, so all that it signed stays valid."""
        old = self.certificate
        builder = _builder(old.subject, old.subject, old.public_key(), now, now + lifetime)
        for extension in old.extensions:
            if not isinstance(extension.value, x509.AuthorityKeyIdentifier):
                builder = builder.add_extension(extension.value, extension.critical)
        return Authority(self.key, [builder.sign(self.key, hashes.SHA256())])

    def _key_identifier(self) -> x509.AuthorityKeyIdentifier:
        for extension in self.certificate.extensions:
            if isinstance(extension.value, x509.SubjectKeyIdentifier):
                return x509.AuthorityKeyIdentifier.from_issuer_subject_key_identifier(extension.value)
        return x509.AuthorityKeyIdentifier.from_issuer_public_key(self.key.public_key())


def _builder(
    subject: x509.Name, issuer: x509.Name, key: CertificatePublicKeyTypes, now: datetime, end: datetime
) -> x509.CertificateBuilder:
    return x509.CertificateBuilder(issuer, subject, key, x509.random_serial_number(), now - CLOCK_SKEW, end)


def _key_usage(*, authority: bool) -> x509.KeyUsage:
    return x509.KeyUsage(
        digital_signature=not authority,
        key_encipherment=not authority,
        key_cert_sign=authority,
        crl_sign=authority,
        content_commitment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )
