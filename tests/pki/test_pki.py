import base64
import hashlib
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, Encoding, PrivateFormat
from hypothesis import given, settings
from hypothesis import strategies as st

from trueup.pki import policy
from trueup.pki.authority import Authority, Grant
from trueup.pki.certificates import alt_names, load_certificates, renewal_time, subject_named, to_pem
from trueup.pki.extensions import make_extension, trusted_extensions
from trueup.pki.fingerprints import fingerprint, matches_fingerprint
from trueup.pki.keys import generate_key, key_to_pem, load_key
from trueup.pki.names import CertificateError, check_certname
from trueup.pki.requests import SigningRequest, build_request
from trueup.pki.revocation import list_number, load_revocation_lists
from trueup.pki.tokens import EnrolmentToken

NOW, YEAR = datetime.now(UTC).replace(microsecond=0), timedelta(days=365)
KEY, CA, OTHER_CA = generate_key(), Authority.create("CA", NOW, YEAR), Authority.create("CA", NOW, YEAR)
quick = settings(max_examples=60)


def asking_for(extension):
    builder = x509.CertificateSigningRequestBuilder(subject_named("web1")).add_extension(extension, False)
    return builder.sign(KEY, hashes.SHA256()).public_bytes(Encoding.PEM)


@pytest.mark.parametrize(
    "name", ["", "Web1", "../x", "a/b", "a b", ".a", "-a", "*", "a\n", "ca", "é", "a" * 65]
)
def test_unsafe_names_are_refused(name):
    with pytest.raises(CertificateError):
        check_certname(name)


def test_a_request_carries_what_was_asked():
    extensions = {"pp_role": "web", "1.3.6.1.4.1.34380.1.2.7": "é"}
    pem = build_request(
        KEY, "web1", alt_names=["www", "10.0.0.1"], extensions=extensions, challenge_password="pw"
    )
    request = SigningRequest.parse(pem)
    assert (request.name, request.alt_names, request.extensions) == ("web1", ("www", "10.0.0.1"), extensions)
    assert request.challenge_password == "pw"
    assert "pw" not in repr(request)


@quick
@given(st.integers(0, 150), st.integers(1, 255))
def test_a_damaged_request_is_refused_clearly(position, flip):
    der = bytearray(x509.load_pem_x509_csr(build_request(KEY, "web1")).public_bytes(Encoding.DER))
    der[position] ^= flip
    pem = b"-----BEGIN CERTIFICATE REQUEST-----\n%s-----END CERTIFICATE REQUEST-----\n" % base64.encodebytes(
        der
    )
    with pytest.raises(CertificateError):
        SigningRequest.parse(pem)


@quick
@given(st.text(max_size=300))
def test_an_extension_keeps_any_text(text):
    grant = Grant("web1", KEY.public_key(), extensions={"pp_zone": text})
    assert trusted_extensions(CA.issue(grant, NOW, YEAR).extensions) == {"pp_zone": text}


def test_an_extension_from_an_old_puppet_is_bare_text():
    bare = x509.UnrecognizedExtension(make_extension("pp_role", "").oid, b"web")
    assert SigningRequest.parse(asking_for(bare)).extensions == {"pp_role": "web"}


@pytest.mark.parametrize(
    ("pem", "reason"),
    [
        (build_request(KEY, "web1", extensions={"pp_cli_auth": "true"}), "pp_cli_auth"),
        (build_request(KEY, "web1", extensions={"1.3.6.1.4.1.34380.1.3.99": "x"}), "34380.1.3.99"),
        (asking_for(x509.BasicConstraints(True, None)), "2.5.29.19"),
        (build_request(KEY, "web1", alt_names=["*.example.com"]), "wildcard"),
        (build_request(KEY, "web1", alt_names=["Puppet.Example.com."]), "name of the server"),
        (build_request(KEY, "web1", alt_names=["0:0::1"]), "name of the server"),
        (build_request(rsa.generate_private_key(65537, 1024), "web1"), "2048"),
    ],
    ids=["operator", "authorization", "ca", "wildcard", "server name", "server address", "weak key"],
)
def test_the_policy_refuses(pem, reason):
    with pytest.raises(CertificateError, match=reason):
        policy.check_request(SigningRequest.parse(pem), ["puppet.example.com", "::1"])


def test_a_certificate_allows_for_a_slow_clock_and_is_renewed_in_good_time():
    certificate = CA.issue(Grant("web1", KEY.public_key(), ["www"]), NOW, YEAR)
    certificate.verify_directly_issued_by(CA.certificate)
    assert alt_names(certificate.extensions) == ("web1", "www")
    assert certificate.not_valid_before_utc < NOW - timedelta(minutes=10)
    assert NOW + YEAR / 2 < renewal_time(certificate) < NOW + YEAR * 0.7


def test_an_extended_ca_still_vouches_for_what_it_signed():
    extended = CA.extended(NOW, 10 * YEAR)
    CA.issue(Grant("web1", KEY.public_key()), NOW, YEAR).verify_directly_issued_by(extended.certificate)
    assert extended.expires == NOW + 10 * YEAR


def test_only_the_cas_own_revocation_list_is_believed():
    own, foreign = (to_pem(ca.revocation_list({7: NOW}, 3, NOW)) for ca in (CA, OTHER_CA))
    [revocations] = load_revocation_lists(foreign + own, CA.chain)
    assert ([entry.serial_number for entry in revocations], list_number(revocations)) == ([7], 3)
    with pytest.raises(CertificateError, match="not signed by this CA"):
        load_revocation_lists(foreign, CA.chain)


def test_a_fingerprint_is_openssls_in_any_spelling():
    pem, digest = to_pem(CA.certificate), CA.certificate.fingerprint(hashes.SHA256())
    assert fingerprint(pem) == fingerprint(pem.replace(b"\n", b"\r\n")) == digest.hex(":").upper()
    for spelling in (digest.hex(), f"(SHA256) {digest.hex(':').upper()}", hashlib.sha256(pem).hexdigest()):
        assert matches_fingerprint(pem, spelling)


def test_a_second_ca_cannot_hide_behind_a_pinned_one():
    bundle = to_pem(CA.certificate, OTHER_CA.certificate)
    assert len(load_certificates(bundle)) == 2
    assert not matches_fingerprint(bundle, fingerprint(to_pem(CA.certificate)))


def test_a_token_carries_the_fingerprint():
    token = EnrolmentToken.generate(fingerprint(to_pem(CA.certificate)))
    assert EnrolmentToken.parse(f" {token.text}\r\n") == token
    assert token.secret not in repr(token)
    with pytest.raises(CertificateError, match="only part of one"):
        EnrolmentToken.parse(token.text[:-1])


def test_keys_load_unless_they_have_a_passphrase():
    assert load_key(key_to_pem(KEY)).public_key() == KEY.public_key()
    with pytest.raises(CertificateError, match="passphrase"):
        load_key(KEY.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, BestAvailableEncryption(b"x")))
