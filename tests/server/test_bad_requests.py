"""Every route meets malformed and oversized requests, and what the server accepts must spoil no page.

Each run takes the same sample of the cases. `BAD_REQUESTS=100 pytest ...` takes 100 times as many.
"""

import asyncio
import contextlib
import copy
import gzip
import itertools
import json
import os
import random
import re
import socket
import uuid

import pytest
from aiohttp import web

from tests.server.route_table import routes, url
from tools import invented_fleet, invented_site
from tools.console_client import Visitor
from tools.server_rig import FORM, report_document
from trueup.model.jobs import Action, Plan, Step, StepResult
from trueup.model.presence import Pause, Presence
from trueup.model.refs import Ref
from trueup.model.report import Event, LogEntry, ResourceResult
from trueup.operations.local_fleet import LocalFleet
from trueup.server.console.app import make_console
from trueup.server.console.protection import SESSION_COOKIE, form_token
from trueup.server.web import listener, messages
from trueup.server.web.api.endpoints import ENDPOINTS
from trueup.server.web.app import make_app
from trueup.server.web.limits import SMALL_BODY_BYTES, UPLOADS_AT_ONCE

TEXTS = ["", "\0", "\ud800", "\udcff", "é\n", "../..", "-x", "[", "%", "²", "x" * 5000, "9" * 5000]
TIMES = ["0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59"]
NUMBERS = [-1, 0, 1.5, 1e308, 2**31, 2**63, -(2**63) - 1, 10**400]
VALUES = [None, True, *NUMBERS, *TEXTS, *TIMES, "inf", "nan", [], [[]], [None], [1], {}, {"\ud800\0": {}}]
IN_URLS = [
    *("%00", "%ff", "%ed%a0%80", "%", "..%2f..", "%0d%0a", "%c2%b2", "[", '"', "x" * 5000),
    *("-1", "9" * 30, "-" + "9" * 30),
]
BODIES = [
    *(b"", b"{", b"null", b"[]", b"\0", b"\xff\xfe{\0}\0", b'{"\xff": NaN}', b"9" * 5000, b"&" * 200, b"%=%"),
    *(b"[" * 50_000, b'{"a":' * 500 + b"1" + b"}" * 500),
]
HEADERS = [
    *("Accept", "Accept-Encoding", "Authorization", "Content-Encoding", "Content-Type", "Cookie", "Expect"),
    *("Host", "If-Modified-Since", "If-None-Match", "Origin", "Range", "X-Authentication", "X-Trueup-Token"),
]
IN_HEADERS = ["", "\xff", "Bearer \xff", "[::1", "gzip", "br", "Fri, 31 Dec 99999 99:00:00 GMT", 'a="\\377']
QUERY_KEYS = [
    *("environment", "checksum_type", "links", "recurselimit", "max_files", "ignore", "plan", "facts"),
    *("query", "order_by", "offset", "after"),
    *sorted({name for each in ENDPOINTS if each.method == "GET" for name in each.fields}),
    *("q", "page", "sort", "focus", "span", "next"),
]
HOLDS = "/internal/v1/presence/victim"  # answers only when there is news


def sample(cases, count):
    cases = list(cases)
    return random.Random(0).sample(cases, min(len(cases), count * int(os.environ.get("BAD_REQUESTS", "1"))))


def spoiled(document):
    """Copies in which one value, at any depth, is an odd one."""
    if isinstance(document, dict | list):
        for key in document if isinstance(document, dict) else range(len(document)):
            for value in [*VALUES, *spoiled(document[key])]:
                twin = copy.copy(document)
                twin[key] = value
                yield twin


class Meddler:
    """Has every credential, so that no request ends at the gate."""

    def __init__(self, server):
        self.server, self.node = server, server.node("victim")
        token = server.api("PUT", "operators", "meddler", role="admin")["token"]
        visitor, console = Visitor(server).signed_in(token), copy.copy(server)
        console.address = visitor.address
        self.browser, session = self.node.at(console), visitor.cookies[SESSION_COOKIE]
        self.csrf = form_token(session)
        self.headers = {
            "Authorization": f"Bearer {token}",
            "Cookie": f"{SESSION_COOKIE}={session}",
            "Origin": f"https://{visitor.address}",
        }
        self.routes = [
            (client, method, path)
            for client, make in ((self.node, make_app), (self.browser, make_console))
            for method, path in routes(make)
            if not path.endswith(("/logout", "/console/sessions"))
        ]
        self.faults = []

    def send(self, client, method, path, body=None, headers=None, below=500):
        reply = client.request(method, path, body, self.headers | (headers or {}))
        if reply.status >= below:
            self.faults.append(ascii((reply.status, method, path[:99], headers, reply.body[:99], body))[:600])
        return reply

    def reads(self, paths, pages):
        for client, path in [*((self.node, path) for path in paths), *((self.browser, it) for it in pages)]:
            self.send(client, "GET", path, below=300)


@pytest.fixture(scope="module")
def invented(tmp_path_factory):
    root = tmp_path_factory.mktemp("bad")
    with LocalFleet(root) as processes:
        yield invented_fleet.start(processes, root, size=16, runs=1)


@pytest.fixture(scope="module")
def signed_in(invented):
    return Meddler(invented.server)


@pytest.fixture
def meddler(signed_in):
    start = len(signed_in.server.log)
    signed_in.faults.clear()
    yield signed_in
    assert not signed_in.faults, "\n".join(signed_in.faults)
    assert "Traceback" not in signed_in.server.log[start:]


def test_an_oversized_body_is_refused_before_it_is_sent(meddler):
    for client, method, path in meddler.routes:
        if method in ("PUT", "POST"):
            reply = meddler.send(client, method, url(path), headers={"Content-Length": str(2**40)})
            assert reply.status in (404, 413) or path.endswith("renewal"), path
            client.disconnect()


def test_a_body_that_unpacks_to_too_much_is_refused(meddler):
    for content, status in [
        (b" " * (33 << 20), 413),
        (b'{"values": {"a": [%s1]}}' % (b"[]," * 200_000), 400),
    ]:
        packed, headers = gzip.compress(content, 1), {"Content-Encoding": "gzip"}
        assert meddler.send(meddler.node, "PUT", "/puppet/v3/facts/victim", packed, headers).status == status


def test_a_node_has_only_a_few_uploads_at_once(meddler):
    hog, large = meddler.server.node("hog"), [LogEntry("err", "m" * SMALL_BODY_BYTES)]
    promise = {"Content-Length": str(SMALL_BODY_BYTES + 1), "Expect": "100-continue"}
    with contextlib.ExitStack() as trickling:
        for _ in range(UPLOADS_AT_ONCE):
            line = trickling.enter_context(contextlib.closing(hog.connect()))
            line.request("POST", "/internal/v1/results/hog", headers=promise)
            assert b" 100 " in line.sock.recv(100)  # so it is counted before the next request is
        assert (hog.report(logs=large).status, hog.report().status) == (429, 200)
        assert meddler.node.report(logs=large).status == 200
    meddler.server.fleet.wait_until(lambda: hog.report(logs=large).status == 200, "the uploads to end")


def test_clients_that_dawdle_are_dropped(monkeypatch):
    monkeypatch.setattr(listener, "PATIENCE_SECONDS", 0.2)
    monkeypatch.setattr(listener, "LINGER_SECONDS", 0)
    monkeypatch.setattr(messages, "PATIENCE_SECONDS", 0.2)

    async def endless(request):
        await messages.read_body(request, 100)
        response = web.StreamResponse()
        await response.prepare(request)
        while True:
            await response.write(bytes(1 << 16))

    async def dawdle():
        app = web.Application()
        app.router.add_put("/", endless)
        runner, bound = await listener.make_runner(app), listener.bind("127.0.0.1", 0)
        await web.SockSite(runner, bound).start()
        head = b"PUT / HTTP/1.1\r\nHost: a\r\n"
        with contextlib.ExitStack() as links:
            for sent in (head + b"\r\n", head + b"Content-Length: 9\r\n\r\na", head, b""):
                link = links.enter_context(socket.create_connection(bound.getsockname(), timeout=60))
                link.sendall(sent)
            assert await asyncio.to_thread(link.recv, 1) == b""  # the last is dropped, so all were accepted
            while runner.server.connections:
                await asyncio.sleep(0.05)
        await runner.cleanup()

    asyncio.run(asyncio.wait_for(dawdle(), 60))


def test_malformed_bodies(meddler):
    bomb = (gzip.compress(b" " * (2 << 20)), {"Content-Encoding": "gzip"})
    kinds = [bomb, (bomb[0][:50], bomb[1]), *((body, FORM) for body in BODIES)]
    taking = [route for route in meddler.routes if route[1] in ("PUT", "POST", "DELETE")]
    for client, method, path in taking:
        for body, headers in [*sample(kinds, 1), (b'["\xff", {"a": "\\ud800"}]', {})]:
            meddler.send(client, method, url(path), body, headers)


def test_odd_paths_and_queries(meddler, invented):
    reading = [(client, url(path, "victim")) for client, method, path in meddler.routes if method == "GET"]
    reading += [(meddler.browser, page.partition("?")[0]) for page in invented.pages.values()]
    reading += [(meddler.node, f"/api/v1{invented.pages['job']}"), (meddler.node, "/pdb/query/v4/nodes")]
    for (client, path), key, odd in sample(
        itertools.product(dict.fromkeys(reading), QUERY_KEYS, IN_URLS), 60
    ):
        meddler.send(client, "GET", f"{path}?{key}={odd}")
    named = [route for route in meddler.routes if re.search(r"\{(?!node)", route[2]) and route[1] != "HEAD"]
    for (client, method, path), odd in sample(itertools.product(named, IN_URLS), 60):
        meddler.send(client, method, url(path, odd), f"csrf={meddler.csrf}" * (client is meddler.browser))


def test_odd_headers(meddler):
    assert meddler.send(meddler.node, "GET", "/nowhere", headers={"Expect": "\xff"}).status == 417
    for (client, method, path), name, odd in sample(
        itertools.product(meddler.routes, HEADERS, IN_HEADERS), 60
    ):
        if url(path) != HOLDS:
            meddler.send(client, method, url(path), headers={name: odd})


def test_odd_values_in_the_fields_of_the_api(meddler, invented):
    plan = Plan([Step("main", Action("task", "t", ["a"], {"t": ""}, {"p": 1}), "victim")], agent_wait=60)
    needed = {
        "/jobs": {**plan.to_wire(), "nodes": ["victim"]},
        "/plans": {"before": "production", "after": "staging", "nodes": ["victim"], "live": "none"},
        "/rollouts": {"environment": "staging"},
    }
    examples, cases = {list: ["x"], dict: {"x": {"x": 1}}}, []
    for endpoint in (each for each in ENDPOINTS if each.method != "GET"):
        usual = needed.get(endpoint.path, {})
        usual = {name: "x" for name, field in endpoint.fields.items() if field.required} | usual
        for name, field in endpoint.fields.items():
            odd = spoiled({name: usual.get(name, examples.get(field.kind))})
            cases += [(endpoint, usual | fields) for fields in odd]
    meddler.node.catalog()
    assert meddler.server.api("POST", "jobs", **needed["/jobs"], preview=True)["nodes"] == ["victim"]
    for endpoint, fields in sample(cases, 80):
        meddler.send(meddler.node, endpoint.method, url(endpoint.url), json.dumps(fields))
    listings = [each.url for each in ENDPOINTS if each.method == "GET" and "{" not in each.path]
    meddler.reads(listings, ["/plans", "/rollouts", "/jobs", "/certificates", "/groups", "/audit"])


def test_odd_values_in_what_an_agent_sends(meddler):
    meddler.server.api("PUT", "groups", "cooks", pins=["victim"], run_list=["recipe[x]"])
    result = StepResult("ok", exit_code=0).to_wire()
    usual = {
        ("POST", "/internal/v1/steps/victim"): {"claim": "a"},
        ("POST", "/internal/v1/results/victim"): {"job": "a", "node": "victim", "step": 0, "result": result},
        ("POST", "/internal/v1/bundle/victim/files"): {"part": "a", "checksum": "a", "files": ["a"]},
        ("PUT", "/internal/v1/chef/victim"): {"attributes": {"role": {"b": [1]}}, "withheld": ["c"]},
        ("POST", "/internal/v1/chef/victim/search"): {"query": "*:*"},
    }
    cases = [(route, odd) for route, fields in usual.items() for odd in spoiled(fields)]
    for route, fields in sample(cases, 30):
        meddler.send(meddler.node, *route, json.dumps(fields))
        meddler.send(meddler.node, "POST", "/internal/v1/chef/victim/search", '{"query": "*:1"}', below=300)
    meddler.server.api("DELETE", "groups", "cooks")


def test_no_report_spoils_a_listing(meddler):
    results = [invented_site.drift(random.Random(0), 1e9), invented_site.failure(1e9)[0]]
    usual = report_document("victim", resources=results, logs=[LogEntry("err", "m")], timings={"total": 1})
    usual["metrics"] = {"time": usual["metrics"]["time"]}
    queries = ["/pdb/query/v4/nodes/victim/reports?limit=1", "/pdb/query/v4/nodes/victim/events?limit=9"]
    for odd in sample(spoiled(usual), 20):
        report = dict(odd)
        if report["transaction_uuid"] == usual["transaction_uuid"]:
            report["transaction_uuid"] = str(uuid.uuid4())
        if report["time"] == usual["time"]:
            report["time"] = TIMES[1]  # which makes it the latest
        if meddler.send(meddler.node, "PUT", "/puppet/v3/report/victim", json.dumps(report)).status == 200:
            (stored,) = meddler.server.items("reports", node="victim", limit=1)
            meddler.reads(["/api/v1/drift?limit=1", *queries], [f"/reports/{stored['id']}"])
    fleet = [f"/pdb/query/v4/{entity}" for entity in ("reports", "events")]
    counts = "/pdb/query/v4/event-counts?summarize_by=resource"
    meddler.reads([*fleet, counts], ["/", "/drift", "/nodes", "/nodes/victim", "/nodes/victim/reports"])


def test_a_listing_holds_only_the_start_of_a_long_text(meddler):
    event = Event("success", "m" * 200_000, corrective=True, diff="+" * 200_000)
    meddler.node.report(resources=[ResourceResult(Ref("File", "/" * 200_000), events=[event])])
    for listing in ("reports", "drift"):
        assert 200 < len(meddler.send(meddler.node, "GET", f"/api/v1/{listing}?limit=1").body) < 200_000


def test_no_facts_spoil_a_listing(meddler):
    values = {"os": {"family": "a", "release": {"full": "1"}}, "processors": {"count": 1}, "trusted": 1}
    queries = [f"/pdb/query/v4/nodes/victim/{entity}" for entity in ("facts", "fact_contents")]
    for facts in sample(spoiled({"name": "victim", "values": values}), 10):
        if meddler.send(meddler.node, "PUT", "/puppet/v3/facts/victim", json.dumps(facts)).status == 200:
            meddler.send(meddler.node, "GET", "/puppet/v3/catalog/victim", below=300)
            meddler.reads(queries, ["/nodes/victim", "/nodes/victim/facts", "/nodes?q=processors.count>1"])


def test_no_pause_spoils_a_listing(meddler):
    usual = Presence(True, "tag", (Pause("*", 1e10, "why", "who"),)).to_wire()
    for presence in sample(spoiled(usual), 4):
        with contextlib.closing(meddler.node.connect()) as line:
            line.request("POST", HOLDS, json.dumps(presence))
            meddler.reads(["/api/v1/nodes"], ["/", "/nodes", "/nodes/victim"])


def test_odd_values_in_the_consoles_forms(meddler):
    forms = [
        path for client, method, path in meddler.routes if client is meddler.browser and method == "POST"
    ]
    for path, name, odd in sample(itertools.product(forms, ["reason", "fingerprint", "token"], IN_URLS), 20):
        meddler.send(meddler.browser, "POST", url(path), f"csrf={meddler.csrf}&{name}={odd}")
