"""Anyone can send a request, and can sign whatever bytes they put in it."""

import base64
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

from trueup.pki import policy
from trueup.pki.authority import Authority, Grant
from trueup.pki.extensions import _encode
from trueup.pki.keys import generate_key
from trueup.pki.names import CertificateError
from trueup.pki.requests import SigningRequest, build_request

SEQUENCE, BIT_STRING = 0x30, 0x03
ECDSA_WITH_SHA256 = bytes.fromhex("300a06082a8648ce3d040302")


def signed(key, content):
    signature = _encode(BIT_STRING, b"\0" + key.sign(content, ec.ECDSA(hashes.SHA256())))
    text = base64.encodebytes(_encode(SEQUENCE, content + ECDSA_WITH_SHA256 + signature))
    return b"-----BEGIN CERTIFICATE REQUEST-----\n%s-----END CERTIFICATE REQUEST-----\n" % text


@pytest.mark.parametrize("odd", [0, BIT_STRING, 0xFF])
def test_a_request_with_any_byte_changed_is_refused_or_can_be_granted(odd):
    key, now, day = generate_key(), datetime.now(UTC), timedelta(days=1)
    authority = Authority.create("CA", now, day)
    usual = build_request(
        key, "web", alt_names=["a.example", "192.0.2.1"], extensions={"pp_role": "r"}, challenge_password="p"
    )
    content = x509.load_pem_x509_csr(usual).tbs_certrequest_bytes
    assert SigningRequest.parse(signed(key, content)).name == "web"
    for at in range(len(content)):
        with suppress(CertificateError):
            asked = SigningRequest.parse(signed(key, content[:at] + bytes([odd]) + content[at + 1 :]))
            policy.check_request(asked, ["puppet"])
            authority.issue(Grant(asked.name, asked.public_key, asked.alt_names, asked.extensions), now, day)
