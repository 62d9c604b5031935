"""A server that stalls, breaks off or answers rubbish, a wrong clock, and damaged files."""

import io
import json
import os
import pickle
import signal
import ssl
import sys
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from tests.engine.harness import catalog_of, declare
from trueup.agent import errand, identity
from trueup.agent.agent import Agent
from trueup.agent.connection import Connection, ServerError
from trueup.agent.enrolment import Enrolment
from trueup.agent.pull import LAST_GOOD, RunOptions
from trueup.agent.settings import AgentSettings
from trueup.agent.spool import Spool
from trueup.agent.state import AgentState
from trueup.dialect.run import Observer
from trueup.engine.settings import Options
from trueup.host.locks import locked
from trueup.host.signals import Signals
from trueup.model.addresses import Address
from trueup.model.diagnostics import TrueupError
from trueup.model.report import Report
from trueup.pki.authority import Authority, Grant
from trueup.pki.certificates import to_pem
from trueup.pki.keys import generate_key, key_to_pem
from trueup.puppet.plugins import FactOptions

NOW, DAY = datetime.now(UTC), timedelta(days=1)
AUTHORITY, KEY = Authority.create("ca", NOW - 9 * DAY, 99 * DAY), generate_key()
CA, REVOCATIONS = to_pem(AUTHORITY.certificate), to_pem(AUTHORITY.revocation_list({}, 1, NOW))
CERTIFICATE = to_pem(AUTHORITY.issue(Grant("node", KEY.public_key(), ["127.0.0.1"]), NOW, 30 * DAY))


def reply(body, status=200, headers=""):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    return f"HTTP/1.1 {status} X\r\n{headers}Content-Length: {len(body)}\r\n\r\n".encode() + body


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answers = self.server.answers
        answer = next(answers[part] for part in reversed(answers) if part in self.path)
        self.wfile.write(answer(self) if callable(answer) else answer)

    do_GET = do_POST = do_PUT = answer  # noqa: N815 (the library's names)


class Rig:
    """An enrolled node. A request gets the latest of `answers` whose key is in its path."""

    def __init__(self, root, server, signals):
        self.managed, self.said, self.reports = root / "managed", [], []
        self.catalog = catalog_of(declare("file", self.managed, content="good")).to_wire()
        self.answers = server.answers = {
            "/file_metadatas/": reply([]),
            "/catalog/": reply(self.catalog),
            "/report/": self.take_report,
            "/certificate/ca": reply(CA),
            "/certificate/node": reply(CERTIFICATE),
            "/certificate_revocation_list/": reply(REVOCATIONS),
        }
        self.state = AgentState(str(root))
        files = {"ca": CA, "crl": REVOCATIONS, "key": key_to_pem(KEY), "certificate": CERTIFICATE}
        for name, content in files.items():
            self.state.write(f"ssl/{name}.pem", content)
        settings = AgentSettings(str(root), (Address(*server.server_address),))
        self.enrolment = Enrolment(settings, self.state, self.said.append)
        self.enrolment.enrol("node")
        observer = Observer(self.said.append, id, id, lambda: signals.stopping)
        self.agent = Agent(settings, RunOptions(Options(), FactOptions(("/nonexistent",))), observer, signals)
        self.spool = Spool(self.state, self.said.append)

    def take_report(self, request):
        self.reports.append(json.loads(request.body)["transaction_uuid"])
        return reply([])


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    own = tmp_path_factory.mktemp("server") / "own.pem"
    own.write_bytes(key_to_pem(KEY) + CERTIFICATE)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(own)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def rig(tmp_path, server):
    with Signals() as signals:
        yield Rig(tmp_path, server, signals)


def catalog_with(**members):
    return reply({**catalog_of().to_wire(), **members})


RUBBISH = {
    "silence": b"",
    "no HTTP": b"\0\xff SSH-2.0\r\n",
    "cut short": reply(b"x" * 99)[:-50],
    "a portal's page": reply(b"<html>Log in</html>"),
    "another shape": reply([1]),
    "false gzip": reply(b"plain", headers="Content-Encoding: gzip\r\n"),
    "busy for ever": reply(b"", 503, f"Retry-After: {'9' * 400}\r\n"),
    "a malformed bundle": catalog_with(bundle=[1]),
}


@pytest.mark.parametrize("rubbish", RUBBISH)
def test_after_rubbish_the_last_good_catalog_is_enforced_and_no_report_is_lost(rig, rubbish):
    rig.state.write_json(LAST_GOOD, {"catalog": rig.catalog})
    rig.answers["/catalog/"] = RUBBISH[rubbish]
    report = rig.agent.run_once().report
    assert (report.cached_catalog_status, rig.managed.read_text()) == ("on_failure", "good")
    assert len(rig.reports + rig.state.names("spool")) == 1
    assert report.lost_server == (
        rubbish in ("silence", "no HTTP", "cut short", "false gzip", "busy for ever")
    )


def test_a_stalled_server_does_not_hold_up_a_stop(rig):
    def stall(request):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGTERM)
        return request.rfile.read()  # until the agent hangs up

    rig.answers["/catalog/"] = stall
    assert rig.agent.run_once().report.status == "failed"
    assert len(rig.state.names("spool")) == 1


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 ", b"HTTP/1.1 200 X\r\nContent-Length: 9999\r\n\r\n"])
def test_a_server_that_trickles_is_given_up_on(rig, server, start):
    def trickle(request):
        with suppress(OSError):
            request.wfile.write(start)
            while True:
                request.wfile.write(b"x")
                time.sleep(0.01)
        return b""

    rig.answers["/catalog/"] = trickle
    connection = Connection([Address(*server.server_address)], rig.agent.identity.context(), 0.2)
    with pytest.raises(ServerError, match=r"too slowly|timed out"):
        connection.request("GET", "/catalog/", {})


def test_the_report_of_a_change_is_on_disk_while_it_is_sent_and_that_of_a_quiet_run_is_not(rig):
    waiting = []
    rig.answers["/report/"] = lambda _: waiting.append(len(rig.state.names("spool"))) or reply([])
    assert [rig.agent.run_once().report.status for _ in range(2)] == ["changed", "unchanged"]
    assert (waiting, rig.state.names("spool")) == ([1, 0], [])


def test_nothing_in_the_spool_holds_up_the_rest_and_a_clock_put_back_keeps_their_order(rig, monkeypatch):
    rig.answers["environment=merged"] = reply(b"Could not find environment", 404)
    for number, name in enumerate(["staged", "damaged", "merged", "last"]):
        monkeypatch.setattr(time, "time_ns", lambda now=100 - number: now)
        rig.spool.keep(Report("node", name, environment=name))
    staged, damaged, *_ = rig.state.names("spool")
    os.rename(rig.state.path(f"spool/{staged}"), rig.state.path(f"spool/.{staged}.trueup-new"))
    os.truncate(rig.state.path(f"spool/{damaged}"), 50)
    report = rig.agent.run_once().report
    assert (rig.reports, rig.state.names("spool")) == (
        ["staged", "merged", "last", report.transaction_uuid],
        [],
    )
    assert "is damaged" in rig.said[-1].message


def test_a_listing_that_cannot_be_kept_holds_no_catalog_back(rig):
    os.mkdir(rig.state.path(".plugins.json.trueup-new"))  # fails as a full disk does
    assert rig.agent.run_once().report.status == "changed"


def test_an_enrolment_waits_for_one_that_outlived_its_agent(rig, monkeypatch):
    settings = pickle.dumps((AgentSettings(rig.state.state_dir, ()), "node"))
    monkeypatch.setattr(errand, "_LOCK_SECONDS", 0)
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(settings)))
    monkeypatch.setattr(sys, "stdout", SimpleNamespace(buffer=(answer := io.BytesIO())))
    with locked(rig.state.path("ssl.lock")):
        errand._serve()
    assert "an earlier enrolment" in pickle.loads(answer.getvalue())[1].message


def test_any_damage_to_a_kept_document_is_noticed(rig):
    rig.state.write_json("kept.json", {"content": "good"})
    whole = rig.state.read("kept.json")
    assert (json.loads(whole)["data"], rig.state.read_json("kept.json")) == ({"content": "good"},) * 2
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
            with open(rig.state.path("kept.json"), "wb") as file:
                file.write(damaged)
            assert rig.state.read_json("kept.json") == {}


def test_a_damaged_certificate_and_revocation_list_are_fetched_again(rig):
    for name in (identity.CERTIFICATE, identity.REVOCATIONS):
        os.truncate(rig.state.path(name), 99)
    assert rig.agent.run_once().report.status == "changed"


@pytest.mark.parametrize("name", [identity.CA, identity.KEY])
def test_what_cannot_be_fetched_again_is_named(rig, name):
    os.truncate(rig.state.path(name), 99)
    with pytest.raises(TrueupError, match=os.path.basename(name)) as raised:
        rig.enrolment.upkeep()
    assert "enrol again" in raised.value.hint


def test_a_damaged_request_is_made_anew(rig):
    rig.answers["/certificate_request/"] = reply(b"")
    rig.state.remove(identity.CERTIFICATE)
    rig.state.write("ssl/request.pem", b"-----BEGIN")
    rig.enrolment.enrol("node")
    assert rig.state.read(identity.CERTIFICATE) == CERTIFICATE


def test_a_damaged_format_is_not_taken_for_a_later_one(rig):
    rig.state.write("format", b"")
    with pytest.raises(TrueupError, match="format is damaged"):
        AgentState(rig.state.state_dir)


def test_an_expired_certificate_is_named_as_the_cause(rig):
    expired = AUTHORITY.issue(Grant("node", KEY.public_key()), NOW - 5 * DAY, DAY)
    rig.state.write(identity.CERTIFICATE, to_pem(expired))
    with pytest.raises(TrueupError, match="expired on") as raised:
        rig.enrolment.upkeep()
    assert "trueup ca clean node" in raised.value.hint


def test_upkeep_that_was_planned_by_a_clock_that_ran_ahead_is_not_waited_for(rig, monkeypatch):
    assert not rig.agent.identity.needs_upkeep
    monkeypatch.setattr(time, "time", (NOW - 5 * DAY).timestamp)
    assert rig.agent.identity.needs_upkeep
