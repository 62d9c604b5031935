import http.server
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tools.server_rig import Node, Server
from trueup.operations.local_fleet import LocalFleet

SITE = """
node /^slow/ { generate('/bin/bash', '-c', "cat < /dev/tcp/127.0.0.1/${facts['port']}") }
node /^greedy/ { $all = Integer[1, 100].map |$n| { sprintf('%10000000d', $n) } }
node /^crash/ { generate('/bin/sh', '-c', 'kill -9 $PPID') }
node default { notify { 'fine': } }
"""


class Webhook(http.server.BaseHTTPRequestHandler):
    """Refuses the first report that it is sent."""

    def do_POST(self):
        self.server.received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(200 if len(self.server.received) > 1 else 500)
        self.end_headers()


@pytest.fixture(scope="module")
def webhook():
    with http.server.HTTPServer(("127.0.0.1", 0), Webhook) as listener:
        listener.received = []
        threading.Thread(target=listener.serve_forever, args=[0.05]).start()
        yield listener
        listener.shutdown()


@pytest.fixture(scope="module")
def server(tmp_path_factory, webhook):
    root = tmp_path_factory.mktemp("limits")
    options = [
        *("--workers", "1", "--compile-queue", "0", "--compile-memory", "200M", "--rate-limit", "200"),
        *("--report-retention", "1s"),
        *("--report-webhook", f"http://127.0.0.1:{webhook.server_port}/secret-path"),
    ]
    with LocalFleet(root) as fleet:
        limited = Server(fleet, root / "code", *options)
        limited.write("manifests/site.pp", SITE)
        yield limited
        assert "Traceback" not in limited.log


def test_slow_compiles_give_their_places_up_until_there_are_too_many(server):
    fine, warm = server.node("fine"), server.node("warm")
    slow = [server.node(f"slow{number}") for number in range(3)]
    assert warm.catalog().status == 200

    def insist(node, facts):
        server.fleet.wait_until(lambda: node.catalog(facts).status == 200, f"a catalog for {node.name}")

    with ThreadPoolExecutor() as pool, ExitStack() as held:
        gate, asking = held.enter_context(socket.create_server(("127.0.0.1", 0))), []
        gate.settimeout(60)
        for node in slow:
            asking.append(pool.submit(insist, node, {"port": gate.getsockname()[1]}))
            held.enter_context(gate.accept()[0])  # its compile has begun, and lasts until this is closed
        busy = fine.catalog()
        assert (busy.status, int(busy.headers["Retry-After"]) > 0) == (503, True)
        assert "still running" in slow[0].at(server).catalog().text
        assert warm.catalog().status == 200
    assert [each.exception() for each in asking] == [None] * 3
    assert fine.catalog().status == 200


def test_a_compile_that_hangs_is_ended(fleet, tmp_path):
    hasty = Server(fleet, tmp_path / "code", "--services=ca,compile", "--workers=1", "--compile-timeout=1")
    hasty.write("manifests/site.pp", "generate('/bin/sleep', '600')")
    assert "--compile-timeout" in hasty.node("stuck").catalog().json()["message"]


@pytest.mark.parametrize(("name", "cause"), [("greedy", "memory"), ("crash", "worker ended")])
def test_a_worker_that_fails_costs_only_its_own_compile(server, name, cause):
    reply = server.node(name).catalog()
    assert (reply.status, cause in reply.json()["message"]) == (500, True), reply.text
    assert list(server.node(f"after-{name}").resources()) == ["Notify[fine]"]


def test_a_node_that_asks_too_often_is_told_to_wait_and_others_are_not(server):
    noisy, quiet = server.node("noisy"), server.node("quiet")
    replies = [noisy.request("GET", "/puppet/v3/node/noisy") for _ in range(401)]
    refused = next(reply for reply in replies if reply.status != 200)
    assert (refused.status, 0 < int(refused.headers["Retry-After"]) <= 60) == (429, True)
    assert {quiet.catalog().status for _ in range(250)} == {200}  # catalogs from the cache do not count


def test_old_reports_go_but_a_nodes_latest_stays_and_a_webhook_gets_each(server, webhook):
    node = server.node("reporter")
    for run in ("first", "second"):
        node.report(transaction_uuid=run)
    server.fleet.wait_until(lambda: len(server.items("reports")) == 1, "the old report to go")
    assert server.items("reports")[0]["transaction_uuid"] == "second"
    server.fleet.wait_until(lambda: len(webhook.received) == 3, "the webhook")
    assert [report["transaction_uuid"] for report in webhook.received] == ["first", "first", "second"]


def test_what_is_not_http_is_turned_away(server):
    node, (host, port) = Node(server, "anyone"), server.address.split(":")
    with socket.create_connection((host, port)) as plain:
        plain.sendall(b"GET / HTTP/1.1\r\n\r\n")
    with node.context().wrap_socket(socket.create_connection((host, port)), server_hostname=host) as link:
        link.sendall(b"\x01 nonsense\r\n\r\n")
        assert b" 400 " in link.recv(100)
    assert node.request("GET", "/health/live").status == 200
