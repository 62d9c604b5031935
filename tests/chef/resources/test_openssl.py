"""Keys and certificates."""

from cryptography import x509
from cryptography.hazmat.primitives.serialization import load_pem_private_key

SIGNED = """
openssl_x509_certificate("#{DIR}/ca.crt") { common_name 'Authority'; key_type 'ec'; key_pass 'sésame' }
openssl_x509_certificate "#{DIR}/web.crt" do
  common_name 'web.test'
  org 'Société'
  subject_alt_name %w(DNS:web.test IP:127.0.0.1)
  extensions 'extendedKeyUsage' => { 'values' => %w(serverAuth), 'critical' => false }
  key_length 1024
  expire 10
  renew_before_expiry DAYS
  ca_cert_file "#{DIR}/ca.crt"
  ca_key_file "#{DIR}/ca.key"
  ca_key_pass 'sésame'
end
"""


def certificate(kitchen, name):
    return x509.load_pem_x509_certificate(kitchen.read(name).encode())


def test_a_certificate_is_signed_once_and_renewed_with_the_same_key(kitchen):
    kitchen.converge(SIGNED.replace("DAYS", "9"))
    first = certificate(kitchen, "web.crt")
    first.verify_directly_issued_by(certificate(kitchen, "ca.crt"))
    names = first.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    assert [str(name.value) for name in names] == ["web.test", "127.0.0.1"]
    assert first.subject.rfc4514_string() == "CN=web.test,O=Société"
    assert (kitchen.mode("web.key"), kitchen.mode("web.crt")) == (0o600, 0o644)
    kitchen.run(SIGNED.replace("DAYS", "10"))
    second = certificate(kitchen, "web.crt")
    key = load_pem_private_key(kitchen.read("web.key").encode(), None)
    assert second != first
    assert second.public_key() == first.public_key() == key.public_key()


def test_a_key_is_in_no_diff_and_is_not_replaced_for_a_wrong_password(kitchen):
    recipe = """openssl_ec_private_key("#{DIR}/key") { key_curve 'secp384r1'; key_pass '%s' }"""
    assert [event.diff for event in kitchen.run(recipe % "right").resources[0].events] == [None]
    assert "password" in kitchen.failure(recipe % "wrong")
    assert load_pem_private_key(kitchen.read("key").encode(), b"right").key_size == 384


def test_a_certificate_that_cannot_be_made_leaves_no_key(kitchen):
    recipe = """openssl_x509_certificate("#{DIR}/a.crt") { subject_alt_name %w(IP:web) }"""
    assert "'web'" in kitchen.failure(recipe)
    assert list(kitchen.dir.iterdir()) == []


def test_nothing_is_written_over_a_key(kitchen):
    recipe = """openssl_x509_certificate("#{DIR}/a.pem") { key_type 'ec'; renew_before_expiry 999; %s }"""
    kitchen.run(recipe % "")
    both = kitchen.read("a.pem") + kitchen.read("a.key")
    (kitchen.dir / "a.pem").write_text(both)
    for attempt in (recipe % "", recipe % 'key_file "#{DIR}/a.pem"'):
        assert "holds a private key" in kitchen.failure(attempt)
    assert "holds a private key" in kitchen.failure('openssl_dhparam("#{DIR}/a.pem") { key_length 1024 }')
    assert kitchen.read("a.pem") == both


def test_a_renewal_keeps_the_mode(kitchen):
    recipe = """openssl_x509_certificate("#{DIR}/a.crt") { key_type 'ec'; renew_before_expiry 999 }"""
    kitchen.run(recipe)
    (kitchen.dir / "a.crt").chmod(0o640)
    assert (kitchen.run(recipe).status, kitchen.mode("a.crt")) == ("changed", 0o640)
