"""What each release stored opens whole. tools/stored_sample.py records a sample, which then never changes."""

import json
import os
import tarfile
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from tools.server_rig import Node, Server
from tools.stored_sample import BUCKET_ROUTE, BUCKETED, LONG, OWING, agent_arguments
from trueup import __version__
from trueup.operations.local_fleet import LocalFleet
from trueup.server.client import ApiClient

SAMPLES = sorted(Path(__file__).parent.glob("*.tar.xz"))
# By the real clock, a server would rightly drop old reports, jobs, plans and tokens as it starts.
CLOCK = "import time; real = time.time; time.time = lambda: real() - {seconds}"


@pytest.fixture(params=SAMPLES, ids=lambda path: path.name.removesuffix(".tar.xz"))
def sample(request, monkeypatch):
    # Not pytest's own folder: a server started by root compiles as a user who cannot enter that.
    with tempfile.TemporaryDirectory() as folder, tarfile.open(request.param) as archive:
        root = Path(folder)
        for member in archive:
            member.uid, member.gid, member.uname, member.gname = os.getuid(), os.getgid(), "", ""
        archive.extraction_filter = lambda member, _: member
        archive.extractall(root)
        notes = json.loads((root / "notes.json").read_text())
        (root / "sitecustomize.py").write_text(CLOCK.format(seconds=time.time() - notes["time"]))
        monkeypatch.setenv("PYTHONPATH", folder)
        monkeypatch.chdir(root / "managed")
        with LocalFleet(root) as fleet:
            yield SimpleNamespace(root=root, fleet=fleet, **notes)


def trueup(sample, where, *arguments, status=0):
    done = sample.fleet.run(where, *arguments)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def serve(sample, name="server"):
    options = ("--repository", str(sample.root / "control"), "--certificate-lifetime", LONG)
    return Server(sample.fleet, None, *options, name=name)


def cut_to(known, answer):
    """The answer without the keys that later releases have added."""
    if isinstance(known, dict) and isinstance(answer, dict):
        return {key: cut_to(known[key], answer[key]) for key in known if key in answer}
    if isinstance(known, list) and isinstance(answer, list) and len(known) == len(answer):
        return [cut_to(*pair) for pair in zip(known, answer, strict=True)]
    return answer


def assert_answers_as_before(sample, server):
    for route, known in sample.answers.items():
        assert cut_to(known, server.api("GET", *route.split("/"))) == known, route


def test_this_version_has_a_sample():
    assert f"{__version__}.tar.xz" in [path.name for path in SAMPLES]


def test_the_database_and_the_ca_open_and_the_node_goes_on_where_it_stopped(sample):
    server = serve(sample)
    assert_answers_as_before(sample, server)

    ApiClient.remote(server.address, sample.tokens["operator"], str(server.ca_file)).call("GET", "nodes")
    stock, revoked = (Node(server, f"{name}.example.com") for name in ("stock", "revoked"))
    assert stock.load(sample.root / "stock.pem").request("GET", BUCKET_ROUTE).body == BUCKETED
    assert revoked.load(sample.root / "revoked.pem").catalog().status == 403
    newcomer = Node(server, "new.example.com")
    assert newcomer.submit(sample.tokens["enrolment"]).status == 200
    assert newcomer.collect()
    assert newcomer.catalog().status == 200
    server.api("POST", "certificates", "waiting.example.com", "sign")

    trueup(sample, "node", *agent_arguments(server.address), "--once")
    before = sample.answers["reports"]["items"]
    assert len(server.items("reports")) == len(before) + 2  # the one that waited in the spool, and this one


def test_the_backup_restores(sample):
    key = sample.root / "state/server/server/storage.key"
    trueup(
        sample, "restored", "database", "restore", str(sample.root / "backup.db"), "--storage-key", str(key)
    )
    assert_answers_as_before(sample, serve(sample, "restored"))


def test_the_agent_enforces_its_last_catalog_with_no_server(sample, nobody_home):
    for name in ("motd", "secret", "cooked"):
        Path(name).write_text("tampered")
    assert "last good catalog" in trueup(sample, "node", *agent_arguments(nobody_home), "--once")
    assert [Path(name).read_bytes().decode() for name in ("motd", "secret", "cooked")] == [
        "Grüße\r\n",
        "hunter2",
        "again",
    ]


def test_the_engine_remembers_refreshes_pauses_drift_and_replaced_files(sample):
    Path("ready").touch()
    trueup(sample, "node", "apply", "-e", OWING)
    assert Path("reloaded").exists()
    Path("conf").write_text("drifted")
    assert "(drift)" in trueup(sample, "node", "apply", "-e", OWING, "--noop")
    assert "File[/proc/self/cwd/paused]" in trueup(sample, "node", "resume")
    assert "-tampered" in trueup(sample, "node", "drift", "--diff")
    assert trueup(sample, "node", "filebucket", "show", "/proc/self/cwd/motd") == "tampered\n"


def test_the_lock_file_still_pins_a_module(sample, monkeypatch):
    monkeypatch.chdir(sample.root / "locked")
    trueup(sample, "node", "modules", "install")
    assert Path("modules/locked/manifests/init.pp").read_text() == "class locked {}"
