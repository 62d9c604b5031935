"""A full disk, damaged state and a wrong clock: nothing is made up, and the way out is named."""

import asyncio
import os
import resource
import shutil
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest
from cryptography import x509
from sqlalchemy import update

from tests.git_repositories import Repository
from tools.invented_fleet import writing
from tools.server_rig import Server
from trueup.model.diagnostics import TrueupError
from trueup.model.presence import Presence
from trueup.model.report import Report
from trueup.operations.local_fleet import LocalFleet
from trueup.pki.certificates import load_certificate
from trueup.server import documents
from trueup.server.ca import authority, identity, registrar
from trueup.server.ca.trust import Trust
from trueup.server.code.checkouts import Checkouts
from trueup.server.layout import Layout
from trueup.server.reports.intake import summarise
from trueup.server.store import certificates, fact_index, nodes, presence, reports, schema
from trueup.server.store.certificates import CertificateRecord
from trueup.server.store.database import Database, Storage
from trueup.server.store.nodes import CheckIn
from trueup.server.store.presence import Sighting
from trueup.server.store.reports import ReportRecord
from trueup.server.store.store import Store

SITE = {"manifests/site.pp": "notify { 'hello': } @@notify { $facts['word']: }", "modules/m/files/f": "text"}
YEAR = 365 * 86400


@pytest.fixture(scope="module")
def control(tmp_path_factory):
    repository = Repository(tmp_path_factory.mktemp("mishaps") / "control", "production")
    repository.commit(SITE)
    return repository


@pytest.fixture(scope="module")
def server(control):
    with LocalFleet(control.folder.parent) as fleet:
        own = Server(fleet, None, "--repository", str(control.folder), "--workers", "1")
        yield own
        assert "Traceback" not in own.log


@pytest.fixture
def layout(tmp_path):
    made = Layout(str(tmp_path))
    made.create()
    return made


@pytest.fixture
def set_clock_ahead(monkeypatch):
    real = time.time

    class Skewed(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.fromtimestamp(time.time(), tz)

    for module in (authority, identity):
        monkeypatch.setattr(module, "datetime", Skewed)
    return lambda seconds: monkeypatch.setattr(time, "time", lambda: real() + seconds)


def test_a_server_that_cannot_write_says_so_serves_what_it_has_and_recovers(server):
    node, facts, pid = server.node("cramped"), {"word": "a"}, server.fleet.pid("server")
    node.resources(facts)
    usual = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (len(server.log) + 8000, usual[1]))  # only the log can grow
    try:
        assert node.report(transaction_uuid="kept").status == 503
        assert "the database cannot be used" in server.log
        assert node.catalog(facts).status == 200
        assert server.api("GET", "nodes", "cramped")["report_id"] is None
    finally:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, usual)
    assert node.report(transaction_uuid="kept").status == 200
    assert server.api("GET", "nodes", "cramped")["report_id"]


def test_deleted_checkouts_and_mirrors_are_made_again(server):
    node = server.node("robbed")
    node.resources({"word": "a"})
    for folder in ("checkouts", "mirrors"):
        shutil.rmtree(server.state_dir / "server" / folder)
    assert node.file("file_content", "modules/m/f").text == "text"
    assert "Notify[hello]" in node.resources({"word": "b"})


def test_a_checkout_that_lost_a_files_content_is_not_used_after_a_restart(control, tmp_path):
    commit = control.git("rev-parse", "HEAD")
    for _ in range(2):
        tree = Checkouts(str(control.folder), tmp_path, None).build("production", "production", commit)
        assert (tree / "manifests/site.pp").read_text() == SITE["manifests/site.pp"]
        (tree / "manifests/site.pp").write_text("")


def test_the_lock_of_a_killed_git_does_not_stop_deployments(server, control):
    (mirror,) = (server.state_dir / "server/mirrors/git").glob("*.git")
    (mirror / "config.lock").touch()
    os.utime(mirror / "config.lock", (0, 0))
    control.commit({"modules/m/files/new": "new"})
    server.api("POST", "deployments")
    assert server.node("patient").file("file_content", "modules/m/new").text == "new"


def test_a_nodes_damaged_rows_are_named_and_its_next_catalog_replaces_them(server):
    node = server.node("bruised")
    node.resources({"word": "a"})
    server.api("GET", "nodes", "bruised")  # which first stores what is waiting
    with writing(server) as transaction:
        transaction.execute(update(schema.facts).filter_by(node="bruised").values(document=b"\x1f\x8b"))
        transaction.execute(update(schema.exports).filter_by(node="bruised").values(sealed_document=b"\1"))
    with pytest.raises(TrueupError, match="facts of bruised are damaged"):
        server.api("GET", "nodes", "bruised", "facts")
    with writing(server) as transaction:
        fact_index.update(transaction, ["bruised"])
    node.resources({"word": "b"})
    assert server.api("GET", "nodes", "bruised", "facts")["word"] == "b"


def test_a_lost_database_does_not_become_a_new_fleet(server, trueup, tmp_path, layout):
    for name in ("ca.pem", "storage.key"):
        shutil.copy(server.state_dir / "server" / name, layout.root)
    refusal = trueup("server", "--services=ca", "--listen=127.0.0.1:0", state_dir=tmp_path, status=1)
    assert "trueup database restore" in refusal
    trueup("database", "backup", tmp_path / "backup")
    trueup("database", "restore", tmp_path / "backup", state_dir=tmp_path)


def test_what_was_signed_while_the_clock_was_ahead_is_signed_again(layout, set_clock_ahead, monkeypatch):
    trust, shown = Trust(), []
    monkeypatch.setattr(trust, "present", lambda pem: shown.append(load_certificate(pem)))

    async def jump_and_return(store):
        own = identity.OwnIdentity(store, trust, layout, ["localhost"])
        await own.start()
        await store.write(
            certificates.put_certificates, [CertificateRecord("a", "gone", 0, time.time() + YEAR, None)]
        )
        await store.write(registrar.revoke, "gone")
        set_clock_ahead(2 * YEAR)
        await own.maintain()
        await store.write(authority.renew_revocation_list)  # which drops what seems to have expired
        set_clock_ahead(0)
        await own.maintain()

    with closing(Store(Database(Storage.find(layout)))) as store:
        asyncio.run(jump_and_return(store))
    revoked = x509.load_pem_x509_crl(trust.revocation_lists.pem)
    assert [entry.serial_number for entry in revoked] == [0xA]
    assert max(shown[-1].not_valid_before_utc, revoked.last_update_utc) < datetime.now(UTC)


def test_what_was_stored_while_the_clock_was_ahead_does_not_stay_the_latest(layout, set_clock_ahead):
    with closing(Database(Storage.find(layout))) as database, database.writing() as transaction:
        for seconds in (YEAR, 0):
            set_clock_ahead(seconds)
            summary = summarise(Report("web", str(seconds), time=time.time()))
            reports.add(transaction, [ReportRecord(summary, b"")])
            facts = documents.encode({"values": {"ahead": seconds}})
            nodes.record_check_ins(transaction, [CheckIn("web", time.time(), facts, {})])
            presence.record(transaction, [Sighting("web", time.time(), 0, Presence(False, str(seconds), ()))])
        assert presence.load(transaction)["web"].presence.catalog == "0"
        assert nodes.summaries(transaction)[0].report_id == summary.id
        assert nodes.facts(transaction, "web")["ahead"] == 0
