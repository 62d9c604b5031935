"""Taking a CA over, extending it, and doing without one."""

import asyncio
import codecs
import re
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.serialization import Encoding

from tools.server_rig import Node, Server
from trueup.model.diagnostics import TrueupError
from trueup.pki.authority import Authority, Grant
from trueup.pki.certificates import load_certificate, subject_named, to_pem
from trueup.pki.keys import generate_key, key_to_pem
from trueup.pki.requests import build_request
from trueup.server.ca import authority, identity
from trueup.server.ca.trust import Trust
from trueup.server.layout import Layout
from trueup.server.settings import TlsFiles
from trueup.server.store.database import Database, Storage
from trueup.server.store.store import Store

NOW, MONTH = datetime.now(UTC), timedelta(days=30)


class PuppetCa:
    """A root and a signing CA, in the folder that `puppetserver ca setup` makes."""

    def __init__(self, folder):
        self.folder, self.root, key = folder, Authority.create("Root", NOW, 2 * MONTH), generate_key()
        issuer, public = self.root.certificate.subject, key.public_key()
        builder = x509.CertificateBuilder(
            issuer, subject_named("Signing"), public, 1, NOW - MONTH, NOW + MONTH
        )
        for extension, critical in [
            *((item.value, True) for item in self.root.certificate.extensions if item.critical),
            (x509.SubjectKeyIdentifier.from_public_key(public), False),
            (x509.AuthorityKeyIdentifier.from_issuer_public_key(self.root.key.public_key()), False),
        ]:
            builder = builder.add_extension(extension, critical)
        self.signer = Authority(key, [builder.sign(self.root.key, hashes.SHA256()), self.root.certificate])
        self.write("ca_key.pem", key_to_pem(key))
        self.write("ca_crt.pem", to_pem(*self.signer.chain))
        self.revoke()

    def write(self, name, content):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def sign(self, name, signer=None):
        key = generate_key()
        return (
            name,
            key,
            (signer or self.signer).issue(Grant(name, key.public_key(), ["127.0.0.1"]), NOW, MONTH),
        )

    def revoke(self, *signed):
        own = self.signer.revocation_list(
            {certificate.serial_number: NOW for _, _, certificate in signed}, 7, NOW
        )
        self.write("ca_crl.pem", to_pem(own, self.root.revocation_list({}, 1, NOW)))


def holder(server, signed):
    node = Node(server, signed[0])
    node.key, node.certificate = signed[1], to_pem(signed[2])
    return node


def test_an_imported_ca_keeps_its_nodes_and_can_be_extended(fleet, tmp_path, trueup):
    puppet, state = PuppetCa(tmp_path / "puppetserver/ca"), fleet.state_dir("server")
    kept, earlier, revoked = puppet.sign("kept"), puppet.sign("kept"), puppet.sign("revoked")
    puppet.write("signed/kept.pem", to_pem(kept[2]))
    puppet.write("requests/waiting.pem", build_request(generate_key(), "waiting"))
    times = f"2020-01-01T00:00:00UTC {NOW + MONTH:%Y-%m-%dT%H:%M:%S}UTC"
    puppet.write("inventory.txt", f"0x{earlier[2].serial_number:X} {times} /CN=kept\n".encode())
    puppet.revoke(revoked)
    assert "certificates: 1, revocations: 1, waiting requests: 1" in trueup(
        "ca", "import", tmp_path, state_dir=state
    )
    trueup("ca", "import", tmp_path, state_dir=state)  # again, as after a rehearsal
    PuppetCa(tmp_path / "other/ca")
    assert "--force" in trueup("ca", "import", tmp_path / "other", state_dir=state, status=1)

    server = Server(fleet, tmp_path / "code")
    assert "a server is running" in trueup("ca", "import", tmp_path, "--force", state_dir=state, status=1)
    assert [holder(server, each).catalog().status for each in (kept, earlier, revoked)] == [200, 200, 403]
    with pytest.raises(OSError):
        holder(server, puppet.sign("kept", puppet.root)).catalog()
    trueup("ca", "sign", "--all", state_dir=state)

    assert "the CA expires in 29 days" in trueup("ca", "list", state_dir=state)
    assert "the CA expires in 29 days" in server.log
    old_bundle = server.ca_file.read_bytes()
    assert "longer" in trueup("ca", "extend", "--ttl", "1d", state_dir=state, status=1)
    trueup("ca", "extend", state_dir=state)
    assert "Warning" not in trueup("ca", "info", state_dir=state)
    newcomer = server.node("newcomer")
    for bundle in (server.ca_file.read_bytes(), old_bundle):
        server.ca_file.write_bytes(bundle)
        assert [holder(server, kept).catalog().status, newcomer.at(server).catalog().status] == [200, 200]

    trueup("ca", "revoke", "kept", state_dir=state)
    assert [holder(server, each).catalog().status for each in (kept, earlier)] == [403, 403]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("ca_key.pem", key_to_pem(generate_key()), "does not belong"),
        ("ca_crl.pem", b"", "ca_crl.pem"),
        ("signed/bad.pem", b"bad", "bad.pem"),
        (
            "inventory.txt",
            b"\r\n0x2 2024-13-01T10:00:00UTC 2029-05-01T10:00:00UTC /CN=a \r\n",
            "inventory.txt:2",
        ),
    ],
    ids=["key", "list", "certificate", "inventory"],
)
def test_a_faulty_ca_is_not_imported(tmp_path, trueup, name, content, cause):
    PuppetCa(tmp_path / "ca").write(name, content)
    assert cause in trueup("ca", "import", tmp_path / "ca", state_dir=tmp_path / "state", status=1)
    assert not (tmp_path / "state").exists()


def test_a_server_can_rely_on_another_ca(fleet, tmp_path):
    puppet = PuppetCa(tmp_path / "ca")
    (_, key, certificate), good, bad = puppet.sign("compiler"), puppet.sign("good"), puppet.sign("bad")
    puppet.revoke(bad)
    server = Server(
        fleet,
        tmp_path / "code",
        "--services=compile",
        f"--tls-certificate={puppet.write('own.pem', to_pem(certificate))}",
        f"--tls-key={puppet.write('own.key', key_to_pem(key))}",
        f"--tls-ca={puppet.folder}/ca_crt.pem",
        f"--tls-crl={puppet.folder}/ca_crl.pem",
    )
    server.ca_file, node = puppet.folder / "ca_crt.pem", holder(server, good)
    assert (node.catalog().status, holder(server, bad).catalog().status) == (200, 403)
    others = [node.report(), node.file("file_metadatas", "plugins"), node.submit()]
    assert [(reply.status, "does not offer" in reply.text) for reply in others] == [(404, True)] * 3


def test_when_the_other_ca_is_replaced_its_nodes_are_shut_out_and_a_bad_file_is_named(tmp_path):
    files, trust, signed = [tmp_path / name for name in ("own", "key", "ca", "crl")], Trust(), []
    given = identity.GivenIdentity(TlsFiles(*map(str, files)), trust)
    for puppet in (PuppetCa(tmp_path / "old"), PuppetCa(tmp_path / "new")):
        _, key, certificate = puppet.sign("compiler")
        published = [(puppet.folder / name).read_bytes() for name in ("ca_crt.pem", "ca_crl.pem")]
        for file, pem in zip(files, [to_pem(certificate), key_to_pem(key), *published], strict=True):
            file.write_bytes(codecs.BOM_UTF8 + pem.replace(b"\n", b"\r\n"))
        asyncio.run(given.maintain())
        signed.append(puppet.sign("web")[2].public_bytes(Encoding.DER))
        assert trust.identify(signed[-1]).name == "web"
    with pytest.raises(TrueupError, match="has been replaced"):
        trust.identify(signed[0])
    for file in reversed(files):
        file.write_bytes(b"")
        with pytest.raises(TrueupError, match=re.escape(str(file))):
            asyncio.run(given.maintain())


def test_the_servers_certificate_and_the_revocation_list_renew_themselves(tmp_path, monkeypatch):
    layout, trust, shown = Layout(str(tmp_path)), Trust(), []
    layout.create()
    monkeypatch.setattr(trust, "present", lambda pem: shown.append(load_certificate(pem)))

    async def age(store):
        own = identity.OwnIdentity(store, trust, layout, ["config"])
        with monkeypatch.context() as short:
            short.setattr(identity, "SERVER_CERTIFICATE_LIFETIME", timedelta(minutes=1))
            await own.start()
        await own.maintain()
        await own.maintain()
        stored = await store.read(authority.record)
        for seconds in (0, 86400):
            monkeypatch.setattr(authority, "_LIST_RENEWAL", seconds)
            await store.write(authority.renew_revocation_list)
        return (await store.read(authority.record)).list_number - stored.list_number

    with closing(Store(Database(Storage.find(layout)))) as store:
        assert asyncio.run(age(store)) == 1
    assert [certificate.not_valid_after_utc > NOW + MONTH / 2 for certificate in shown] == [False, True]
