import shutil
import signal
import stat

from trueup.agent.identity import SUMMARY
from trueup.agent.state import AgentState
from trueup.pki.fingerprints import fingerprint


def test_a_node_gets_nothing_until_it_is_signed_and_nothing_once_revoked(site):
    site.write("manifests/site.pp", 'file { "${root}/a": content => "one" }')
    assert "trueup ca sign manual" in site.pull("manual", status=1)
    assert not (site.folder("manual") / "a").exists()
    site.operate("ca", "sign", "manual")
    site.pull("manual", status=2)
    key = site.fleet.state_dir("manual") / "agent/ssl/key.pem"
    assert stat.S_IMODE(key.stat().st_mode) == 0o600

    site.operate("ca", "revoke", "manual")
    site.write("manifests/site.pp", 'file { "${root}/a": content => "two" }')
    assert "403" in site.pull("manual", status=0)
    assert (site.folder("manual") / "a").read_text() == "one"


def test_the_daemon_waits_for_its_certificate_runs_on_a_signal_and_stops_cleanly(site):
    site.write("manifests/site.pp", "notify { 'hello': }")
    site.fleet.start("patient", [*site.arguments("patient"), "--wait-for-cert", "0.2"])
    site.fleet.wait_until(lambda: "not signed yet" in site.fleet.output("patient"), "the request")
    site.operate("ca", "sign", "patient")
    for runs in (1, 2):
        site.fleet.wait_until(
            lambda n=runs: site.fleet.output("patient").count("corrected 1 of") == n, "a run"
        )
        if runs == 1:
            site.fleet.send_signal("patient", signal.SIGUSR1)
    assert site.fleet.stop("patient") == 0


def test_only_the_expected_ca_is_pinned(site):
    site.write("manifests/site.pp", "")
    assert "not the CA that you meant" in site.pull("a.auto", "--ca-fingerprint", "00" * 32, status=1)
    assert not (site.fleet.state_dir("a.auto") / "agent/ssl/ca.pem").exists()
    right = fingerprint((site.fleet.state_dir("server") / "server/ca.pem").read_bytes())
    site.pull("a.auto", "--ca-fingerprint", right, status=0)


def test_a_server_with_another_ca_is_not_trusted(site):
    site.write("manifests/site.pp", "")
    site.pull("b.auto", status=0)
    pinned = site.fleet.state_dir("b.auto") / "agent/ssl/ca.pem"
    before = pinned.read_bytes()
    impostor = site.fleet.start_server(site.code, name="impostor")
    said = site.pull("b.auto", "--no-cache-on-failure", status=1, server=impostor)
    assert "cannot trust" in said
    assert "another CA" in said
    assert pinned.read_bytes() == before


def test_a_token_enrols_one_node(site):
    site.write("manifests/site.pp", "")
    token = site.operate("ca", "token").strip()
    site.pull("invited", "--token", token, status=0)
    output = site.pull("uninvited", "--token", token, status=1)
    assert "token" in output
    assert token not in output


def test_a_rebuilt_node_is_told_what_to_do(site):
    site.write("manifests/site.pp", "")
    site.pull("c.auto", status=0)
    shutil.rmtree(site.fleet.state_dir("c.auto"))
    assert "ca clean" in site.pull("c.auto", status=1)
    site.operate("ca", "clean", "c.auto")
    site.pull("c.auto", status=0)


def test_an_extended_ca_reaches_the_node(site):
    site.write("manifests/site.pp", "")
    site.pull("d.auto", status=0)
    site.operate("ca", "extend")
    AgentState(str(site.fleet.state_dir("d.auto"))).write_json(
        SUMMARY, {"certname": "d.auto", "upkeep_at": 0}
    )
    assert "was extended" in site.pull("d.auto", status=0)


def test_state_from_a_later_release_is_refused(site):
    folder = site.fleet.state_dir("e.auto") / "agent"
    folder.mkdir(parents=True)
    (folder / "format").write_text("99\n")
    assert "later release" in site.pull("e.auto", status=1)


def test_a_puppet_certificate_is_adopted_also_after_a_try_without_it(site, tmp_path):
    site.write("manifests/site.pp", "")
    site.pull("moved.auto", status=0)
    own, ssldir = site.fleet.state_dir("moved.auto") / "agent/ssl", tmp_path / "puppet"
    places = {
        "ca.pem": "certs/ca.pem",
        "crl.pem": "crl.pem",
        "certificate.pem": "certs/moved.auto.pem",
        "key.pem": "private_keys/moved.auto.pem",
    }
    for name, place in places.items():
        (ssldir / place).parent.mkdir(parents=True, exist_ok=True)
        (own / name).rename(ssldir / place)
    shutil.rmtree(own)
    assert "--ssldir" in site.pull("moved.auto", status=1)
    assert "adopted" in site.pull("moved.auto", "--ssldir", str(ssldir), status=0)
