"""Daemons with a line open to a real server."""

import json
import signal

import pytest

CODE = """
file { "${root}/motd": content => "%s" }
if $trusted['certname'] == 'a.auto' { %s }
"""
NODES = ("a.auto", "b.auto")


@pytest.fixture(scope="module")
def live(site):
    site.write("manifests/site.pp", CODE % ("first", ""))
    for node in NODES:
        site.fleet.start(node, site.arguments(node), {"FACTER_root": str(site.folder(node))})
    site.fleet.wait_until(lambda: states(site) == dict.fromkeys(NODES, "connected"), "both lines")
    return site


def states(site):
    return {node["name"]: node["state"] for node in json.loads(site.operate("nodes", "--json"))}


def deploy(site, *parts):
    site.write("manifests/site.pp", CODE % parts)
    site.operate("nodes", "--wait", "50s")


def test_a_change_arrives_without_waiting_and_only_where_it_matters(live):
    deploy(live, "second", "")
    assert [(live.folder(node) / "motd").read_text() for node in NODES] == ["second", "second"]
    runs = len(live.reports("b.auto"))
    deploy(live, "second", 'file { "${root}/extra": ensure => file }')
    assert (live.folder("a.auto") / "extra").exists()
    assert len(live.reports("b.auto")) == runs


def test_exports_and_sources_wake_those_who_use_them(live):
    source = live.write("modules/m/files/f", "one")
    export = f'@@file {{ "{live.folder("b.auto")}/got": source => "puppet:///modules/m/f" }}'
    deploy(live, "second", export + " } else { File <<| |>>")
    assert (live.folder("b.auto") / "got").read_text() == "one"
    source.write_text("two")
    live.fleet.wait_until(lambda: (live.folder("b.auto") / "got").read_text() == "two", "the new source")


def test_wait_says_why_the_code_is_not_live(live):
    live.write("manifests/site.pp", CODE % ("second", "fail('broken')"))
    done = live.fleet.run("server", "nodes", "--wait", "0")
    assert done.returncode == 1
    assert "not live on a.auto: its code does not compile" in done.stderr
    deploy(live, "second", "")


def test_a_repair_reaches_the_fleet_journal_without_hiding_the_last_run(live):
    (live.folder("a.auto") / "motd").write_text("tampered")
    live.fleet.wait_until(lambda: "-tampered" in live.operate("drift", "a.auto"), "the report")
    assert "corrected 1 at once" in live.operate("reports", "a.auto")
    assert (
        json.loads(live.operate("nodes", "show", "a.auto", "--json"))["report_id"]
        != live.reports("a.auto")[0]["id"]
    )


def test_a_pause_shows_on_the_server_and_holds_new_code_back(live):
    live.fleet.run("b.auto", "pause", "--for", "1h", "--reason", "incident")
    live.fleet.wait_until(lambda: "incident" in live.operate("nodes"), "the pause")
    assert states(live)["b.auto"] == "paused"
    live.write("manifests/site.pp", CODE % ("third", ""))
    live.fleet.wait_until(
        lambda: "held back" in live.fleet.run("server", "nodes", "--wait", "0").stderr, "a run"
    )
    assert (live.folder("b.auto") / "motd").read_text() == "second"
    live.fleet.run("b.auto", "resume")
    live.operate("nodes", "--wait", "50s")
    assert (live.folder("b.auto") / "motd").read_text() == "third"


def test_a_daemon_guards_what_a_run_by_hand_applied(live):
    live.write("manifests/site.pp", CODE % ("trial", ""), environment="trial")
    live.operate("groups", "set", "testers", "--pin", "b.auto", "--agent-environment")
    motd = live.folder("b.auto") / "motd"
    live.pull("b.auto", "--environment", "trial", "--wait-for-lock", "30s", status=2)
    live.fleet.wait_until(lambda: "from the cached catalog" in live.fleet.output("b.auto"), "the takeover")
    motd.write_text("tampered")
    live.fleet.wait_until(lambda: motd.read_text() == "trial", "the repair")
    live.fleet.send_signal("b.auto", signal.SIGUSR1)
    live.fleet.wait_until(lambda: motd.read_text() == "third", "the usual environment")


def test_agents_come_back_to_a_restarted_server_and_catch_up(live):
    live.fleet.stop("server")
    live.write("manifests/site.pp", CODE % ("fourth", ""))
    live.fleet.start_server(live.code, listen=live.address)
    live.operate("nodes", "--wait", "50s")
    assert (live.folder("a.auto") / "motd").read_text() == "fourth"


def test_a_restarted_agent_guards_its_last_catalog_and_a_stopped_one_is_silent(live):
    live.fleet.stop("a.auto")
    live.fleet.wait_until(lambda: states(live)["a.auto"] == "silent", "the line to be missed")
    (live.folder("a.auto") / "motd").unlink()
    live.fleet.start(
        "a.auto", [*live.arguments("a.auto"), "--splay", "99d"], {"FACTER_root": str(live.folder("a.auto"))}
    )
    live.fleet.wait_until((live.folder("a.auto") / "motd").exists, "the cached catalog")

    def is_reported():
        runs = json.loads(live.operate("reports", "a.auto", "--json"))
        return any(run["partial"] and run["cached_catalog"] for run in runs)

    live.fleet.wait_until(is_reported, "its report")
    live.operate("nodes", "--wait", "50s")
