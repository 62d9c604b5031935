"""Certificate signing requests."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric.types import CertificatePublicKeyTypes
from cryptography.hazmat.primitives.serialization import Encoding
from cryptography.x509.oid import AttributeOID

from trueup.pki import certificates
from trueup.pki.extensions import is_puppet_extension, make_extension, trusted_extensions
from trueup.pki.keys import PrivateKey
from trueup.pki.names import CertificateError, check_certname


def build_request(
    key: PrivateKey,
    name: str,
    *,
    alt_names: Sequence[str] = (),
    extensions: Mapping[str, str] | None = None,
    challenge_password: str | None = None,
) -> bytes:
    """A request in PEM. `extensions` are Puppet's, such as `{"pp_role": "web"}`."""
    builder = x509.CertificateSigningRequestBuilder(certificates.subject_named(check_certname(name)))
    if alt_names:
        builder = builder.add_extension(certificates.alt_names_extension([name, *alt_names]), critical=False)
    for extension, value in (extensions or {}).items():
        builder = builder.add_extension(make_extension(extension, value), critical=False)
    if challenge_password:
        builder = builder.add_attribute(AttributeOID.CHALLENGE_PASSWORD, challenge_password.encode())
    return builder.sign(key, hashes.SHA256()).public_bytes(Encoding.PEM)


@dataclass(frozen=True)
class SigningRequest:
    """What a request asks for. Its sender holds the key; nothing else about it is known to be true."""

    pem: bytes = field(repr=False)
    name: str
    public_key: CertificatePublicKeyTypes
    alt_names: tuple[str, ...]  # other than `name`
    extensions: dict[str, str]  # Puppet's
    other_extensions: tuple[str, ...]  # the OIDs of all the rest
    challenge_password: str | None = field(repr=False)

    @classmethod
    def parse(cls, pem: bytes) -> SigningRequest:
        try:
            request = x509.load_pem_x509_csr(pem)
            if not request.is_signature_valid:
                raise CertificateError("the request is not signed by the key that it carries")
            return cls._read(request)
        except (
            TypeError,  # for a name that is a string of bits
            ValueError,
            UnsupportedAlgorithm,
            x509.DuplicateExtension,
            x509.InvalidVersion,
            x509.UnsupportedGeneralNameType,
        ) as error:
            raise CertificateError("this is not a well-formed certificate request in PEM format") from error

    @classmethod
    def _read(cls, request: x509.CertificateSigningRequest) -> SigningRequest:
        name = certificates.common_name(request.subject)
        passwords = [item.value for item in request.attributes if item.oid == AttributeOID.CHALLENGE_PASSWORD]
        return cls(
            pem=request.public_bytes(Encoding.PEM),
            name=name,
            public_key=request.public_key(),
            alt_names=tuple(other for other in certificates.alt_names(request.extensions) if other != name),
            extensions=trusted_extensions(request.extensions),
            other_extensions=tuple(
                extension.oid.dotted_string
                for extension in request.extensions
                if not is_puppet_extension(extension.oid)
                and not isinstance(extension.value, x509.SubjectAlternativeName)
            ),
            challenge_password=passwords[0].decode(errors="replace") if passwords else None,
        )
