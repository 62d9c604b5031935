import http.client
import json
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509

from tools.server_rig import Node
from trueup.model.diagnostics import TrueupError
from trueup.pki.authority import CLIENT, Authority, Grant
from trueup.pki.certificates import alt_names, load_certificate, load_certificates, to_pem
from trueup.pki.extensions import trusted_extensions
from trueup.pki.fingerprints import fingerprint
from trueup.pki.requests import build_request
from trueup.pki.revocation import load_revocation_lists
from trueup.pki.tokens import EnrolmentToken

RENEWAL, REVOCATIONS = "/puppet-ca/v1/certificate_renewal", "/puppet-ca/v1/certificate_revocation_list/ca"


def extensions_of(node):
    return trusted_extensions(load_certificate(node.certificate).extensions)


def state_of(server, name):
    return [entry["state"] for entry in server.items("certificates") if entry["name"] == name]


def test_a_node_waits_until_it_is_signed(server, trueup):
    node = Node(server, "manual.test")
    assert [node.submit().status, node.submit().status] == [200, 200]
    assert not node.collect()
    assert node.catalog().status == 403
    assert "manual.test" in trueup("ca", "list", "--waiting")
    assert "another fingerprint" in trueup("ca", "sign", node.name, "--fingerprint", "ab" * 32, status=1)
    with pytest.raises(TrueupError, match="not a SHA-256 fingerprint"):
        server.api("POST", "certificates", node.name, "sign", fingerprint="")
    assert trueup("ca", "sign", "--certname", node.name) == "signed manual.test\n"
    assert node.collect()
    assert node.catalog().status == 200


def test_a_second_key_can_take_neither_a_waiting_nor_a_signed_name(server):
    for name in ("first.test", "first.auto"):
        assert Node(server, name).submit().status == 200
        refusal = Node(server, name).submit()
        assert (refusal.status, f"trueup ca clean {name}" in refusal.text) == (400, True)


def test_a_request_must_be_for_the_name_in_its_url(server):
    node = Node(server, "honest.test")
    body = build_request(node.key, "sneaky.auto")
    assert node.request("PUT", "/puppet-ca/v1/certificate_request/honest.test", body).status == 400
    assert node.request("PUT", "/puppet-ca/v1/certificate_request/honest.test", b"nonsense").status == 400
    assert state_of(server, "sneaky.auto") == []


@pytest.mark.parametrize(
    ("name", "state"),
    [("a.auto", "signed"), ("a.listed", "signed"), ("a.commented", "requested"), ("auto", "requested")],
)
def test_autosigning_goes_by_globs(server, name, state):
    Node(server, name).submit()
    assert state_of(server, name) == [state]


def test_a_policy_program_gets_the_name_and_the_request(server, plugged):
    (plugged / "policy.allows.approved.test").touch()
    Node(server, "approved.test").submit()
    assert state_of(server, "approved.test") == ["signed"]
    assert (plugged / "policy.saw.approved.test").read_text().startswith("-----BEGIN CERTIFICATE REQUEST")


def test_alternative_names_need_an_operators_word(server, trueup):
    node = Node(server, "aliased.auto")
    node.submit(alt_names=["www.example.com"])
    assert "--allow-alt-names" in trueup("ca", "sign", node.name, status=1)
    trueup("ca", "sign", node.name, "--allow-alt-names")
    assert node.collect()
    assert alt_names(load_certificate(node.certificate).extensions) == (node.name, "www.example.com")


def test_no_request_gets_a_certificate_that_passes_for_the_server(server, trueup):
    assert Node(server, "b.auto").submit(alt_names=["config.auto"]).status == 400
    assert Node(server, "b.auto").submit(extensions={"pp_cli_auth": "true"}).status == 400
    beside = Node(server, "config.auto")
    assert beside.submit(token=trueup("ca", "token").strip()).status == 403
    assert (beside.submit().status, beside.collect()) == (200, False)
    trueup("ca", "sign", beside.name)
    beside.collect()
    for pem in (beside.certificate, beside.request("POST", RENEWAL).body):
        usages = load_certificate(pem).extensions.get_extension_for_class(x509.ExtendedKeyUsage)
        assert list(usages.value) == [CLIENT]


def test_a_token_fixes_name_and_role_and_is_not_spent_by_a_refusal(server, trueup):
    token = trueup("ca", "token", "--name", "fixed.test", "--role", "web").strip()
    assert EnrolmentToken.parse(token).ca_fingerprint == fingerprint(server.ca_file.read_bytes())
    assert Node(server, "other.test").submit(token=token).status == 403
    node = Node(server, "fixed.test")
    assert node.submit(challenge_password=token, extensions={"pp_role": "db", "pp_zone": "a"}).status == 200
    assert node.collect()
    assert extensions_of(node) == {"pp_role": "web", "pp_zone": "a"}


def test_of_many_who_race_with_one_token_one_wins(server):
    token = server.api("POST", "tokens")["token"]
    with ThreadPoolExecutor(6) as pool:
        statuses = pool.map(lambda index: Node(server, f"racer{index}").submit(token=token).status, range(6))
    assert sorted(statuses) == [200, 403, 403, 403, 403, 403]


def test_expired_cancelled_and_mangled_tokens_are_refused(server, trueup):
    expiring, cancelled = server.api("POST", "tokens", ttl=1), server.api("POST", "tokens")
    assert cancelled["id"] in trueup("ca", "tokens")
    trueup("ca", "cancel-token", cancelled["id"])
    time.sleep(1.05)
    for token in (expiring["token"], cancelled["token"], "tu1.nonsense"):
        assert Node(server, "late.auto").submit(token=token).status == 403


def test_a_rebuilt_node_keeps_its_name_and_role_with_one_command(server, trueup):
    old = server.node("rebuilt.test", role="db")
    token = trueup("ca", "token", "--name", old.name, "--replace").strip()
    assert old.catalog().status == 200
    new = Node(server, old.name)
    assert (new.submit(token=token).status, new.collect()) == (200, True)
    assert extensions_of(new) == {"pp_role": "db"}
    assert (old.catalog().status, new.catalog().status) == (403, 200)


def test_revocation_bites_on_an_open_connection_and_covers_renewed_certificates(server, trueup):
    old = server.node("revoked.auto", role="web")
    renewed = old.at(server)
    renewed.certificate = old.request("POST", RENEWAL).body
    assert renewed.certificate != old.certificate
    assert extensions_of(renewed) == {"pp_role": "web"}
    assert old.request("POST", RENEWAL).body == renewed.certificate
    assert (old.catalog().status, renewed.catalog().status) == (200, 200)
    trueup("ca", "revoke", old.name)
    for node in (old, renewed):
        replies = [
            node.catalog(),
            node.report(),
            node.file("file_content", "apps/file"),
            node.request("POST", RENEWAL),
        ]
        assert [reply.status for reply in replies] == [403] * 4
        chain = load_certificates(server.ca_file.read_bytes())
        [published] = load_revocation_lists(node.request("GET", REVOCATIONS).body, chain)
        assert published.get_revoked_certificate_by_serial_number(
            load_certificate(node.certificate).serial_number
        )


def test_a_revoked_name_is_not_autosigned_again_until_it_is_cleaned(server, trueup):
    old = server.node("banned.auto")
    trueup("ca", "revoke", old.name)
    assert Node(server, old.name).submit().status == 400
    trueup("ca", "clean", old.name)
    assert Node(server, old.name).submit().status == 200
    assert (state_of(server, old.name), old.catalog().status) == (["signed"], 403)


def test_revocation_cuts_a_download_short(site):
    site.write("modules/big/files/image", bytes(48 << 20))
    node = site.node()
    connection = http.client.HTTPSConnection(site.server.address, context=node.context())
    connection.request("GET", f"/puppet/v3/file_content/modules/big/image?environment={site.name}")
    response = connection.getresponse()
    site.server.api("POST", "certificates", node.name, "revoke")
    with pytest.raises((http.client.IncompleteRead, ConnectionError)):
        response.read()
    connection.close()


def test_a_certificate_from_another_ca_opens_nothing(server):
    node, now = Node(server, "a.auto"), datetime.now(UTC)
    name = load_certificate(server.ca_file.read_bytes()).subject.rfc4514_string().removeprefix("CN=")
    lookalike = Authority.create(name, now, timedelta(days=1))
    node.certificate = to_pem(
        lookalike.issue(Grant(node.name, node.key.public_key()), now, timedelta(days=1))
    )
    with pytest.raises(OSError):
        node.catalog()


def test_the_revocation_list_is_sent_again_only_when_it_has_changed(server):
    node = server.node("daily.test")
    since = {"If-Modified-Since": node.request("GET", REVOCATIONS).headers["Last-Modified"]}
    assert node.request("GET", REVOCATIONS, headers=since).status == 304
    server.api("POST", "certificates", node.name, "revoke")
    assert node.request("GET", REVOCATIONS, headers=since).status == 200


def test_unknown_names_are_reported_and_do_not_stop_the_rest(server, trueup):
    Node(server, "present.test").submit()
    printed = trueup("ca", "sign", "absent.test", "present.test", status=1)
    assert "no request from absent.test" in printed
    assert {"name": "present.test", "state": "signed"}.items() <= next(
        entry for entry in json.loads(trueup("ca", "list", "--json")) if entry["name"] == "present.test"
    ).items()
    for action in ("revoke", "clean"):
        assert "absent.test" in trueup("ca", action, "absent.test", status=1)
