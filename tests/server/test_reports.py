import base64
import gzip
import json
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7

from tools.server_rig import TRUEUP_AGENT, report_document
from trueup.model.refs import Ref
from trueup.model.report import Event, LogEntry, ResourceResult
from trueup.pki.authority import Authority, Grant
from trueup.pki.keys import key_to_pem


def changed(ref, message, **event):
    return ResourceResult(Ref.parse(ref), events=[Event("success", message, "content", **event)])


def put(node, body, headers=None):
    return node.request("PUT", f"/puppet/v3/report/{node.name}", body, headers).status


def test_reports_show_what_changed(site, trueup):
    node = site.node()
    node.report(resources=[changed("File[/etc/motd]", "edited \x1b[2J", corrective=True, diff="-a\n+b\n")])
    node.report(resources=[ResourceResult(Ref.parse("File[/etc/motd]"))])
    listing = trueup("reports", node.name).splitlines()
    assert "unchanged: corrected 0 of 1" in listing[0]
    assert "changed: corrected 1 of 1" in listing[1]
    assert listing[2] == r"    changed File[/etc/motd] content: edited \x1b[2J"
    assert "    +b" in trueup("reports", "--show", listing[1].split()[0])
    assert [
        run["corrected"] for run in json.loads(trueup("reports", node.name, "--status", "changed", "--json"))
    ] == [1]
    assert any({node.name, "unchanged"} <= {*line.split()} for line in trueup("nodes").splitlines())


def test_a_report_is_stored_and_handled_once_however_often_it_is_sent(site, plugged):
    node, other = site.node(), site.node("other")
    run = {"transaction_uuid": site.name, "completed": False}
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: node.at(site.server).report(**run).status, range(8))) == {200}
    node.report(transaction_uuid="unchanged, so not handled")
    other.report(**run)
    seen = plugged / "handler.saw"
    site.server.fleet.wait_until(lambda: seen.exists() and other.name in seen.read_text(), "the handler")
    assert seen.read_text().count(f'"host": "{node.name}"') == 1
    assert [len(site.server.items("reports", node=each.name)) for each in (node, other)] == [2, 1]


def test_neither_a_late_report_nor_one_from_the_future_hides_the_latest(site):
    node = site.node()
    node.report(time=time.time() + 10**6, completed=False)
    node.report()
    node.report(time=time.time() - 3600, completed=False)
    assert site.server.api("GET", "nodes", node.name)["status"] == "unchanged"


def test_a_report_may_be_compressed_and_hold_any_text(site):
    node = site.node()
    document = report_document(node.name, environment="a\0b\udc80", configuration_version="v" * 10_000)
    assert put(node, gzip.compress(json.dumps(document).encode()), {"Content-Encoding": "gzip"}) == 200
    [summary] = site.server.items("reports", node=node.name)
    assert site.server.api("GET", "reports", summary["id"]) == document


@pytest.mark.parametrize(
    ("body", "headers", "status"),
    [
        (b"", {}, 400),
        (b"[]", {}, 400),
        (b'{"host": 1}', {}, 400),
        (b"not gzip", {"Content-Encoding": "gzip"}, 400),
        (b" " * (2 << 20), {}, 413),
        (gzip.compress(b" " * (20 << 20), 1), {"Content-Encoding": "gzip"}, 413),
    ],
    ids=["empty", "list", "wrong type", "bad encoding", "large", "large when unpacked"],
)
def test_a_bad_report_is_refused(site, body, headers, status):
    node = site.node()
    assert put(node, body, headers) == status
    assert site.server.items("reports", node=node.name) == []


def test_secrets_reach_the_node_and_nobody_else(site, trueup):
    key, now, day = rsa.generate_private_key(65537, 2048), datetime.now(UTC), timedelta(days=1)
    recipient = Authority.create("eyaml", now, day).issue(Grant("eyaml", key.public_key()), now, day)
    envelope = pkcs7.PKCS7EnvelopeBuilder().set_data(b"hunter2").add_recipient(recipient)
    site.write(
        "data/a.eyaml", f"word: ENC[PKCS7,{base64.b64encode(envelope.encrypt(Encoding.DER, [])).decode()}]"
    )
    options = {"pkcs7_private_key": str(site.write("key.pem", key_to_pem(key)))}
    level = {"name": "a", "lookup_key": "eyaml_lookup_key", "path": "a.eyaml", "options": options}
    site.write("hiera.yaml", json.dumps({"version": 5, "hierarchy": [level]}))
    site.write(
        "manifests/site.pp",
        """notify { 'a': message => lookup('word') }
           notify { 'b': message => Sensitive('swordfish') }
           notify { 'c': message => { 'deep' => [Sensitive('swordfish')], 'plain' => 'tellable' } }""",
    )
    node = site.node()
    stock, own = node.catalog().text, node.catalog(headers=TRUEUP_AGENT).text
    assert ("hunter2" in stock, "secret_parameters" in stock, "secret_parameters" in own) == (
        True,
        False,
        True,
    )
    results = [changed("Notify[a]", "defined as 'hunter2'", desired="hunter2")]
    node.report(
        resources=results, logs=[LogEntry("notice", "hunter2", "Puppet"), LogEntry("notice", "harmless")]
    )
    [summary] = site.server.items("reports", node=node.name)
    shown = trueup("nodes", "catalog", node.name) + trueup("reports", "--show", summary["id"], "--json")
    assert [word in shown for word in ("hunter2", "swordfish", "tellable", "harmless")] == [
        False,
        False,
        True,
        True,
    ]
    assert "hunter2" not in site.server.log
