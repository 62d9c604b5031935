"""Two servers on a real PostgreSQL, either of which, or the database, may fail at any time."""

import contextlib
import http.client
import itertools
import json
import operator
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest

from tests.git_repositories import Repository
from tests.rollout_stage import Stage, version
from tests.server import every_table
from tools.console_client import Visitor
from tools.server_rig import Node, Server
from trueup.model.jobs import Action, Plan, Step
from trueup.operations.local_fleet import LocalFleet
from trueup.server.layout import Layout
from trueup.server.store import engines, transfer
from trueup.server.store.database import Storage

SITE = """
node /^exporter/ { @@notify { 'exported': message => $facts['word'] } }
node /^collector/ { Notify <<| |>> }
node default { notify { 'hello': } }
"""


class PostgreSql:
    def __init__(self, folder):
        self._data = folder / "data"
        self._programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self.url = f"postgresql://postgres@127.0.0.1:{self._port}/postgres"
        shutil.chown(folder, "postgres")
        self._run("initdb", "--auth=trust", "--no-sync", "--encoding=UTF8")
        self.start()

    def start(self):
        options = f"-p {self._port} -c listen_addresses=127.0.0.1 -k ''"
        self._run("pg_ctl", "start", "--wait", f"--log={self._data}/log", f"--options={options}")

    def crash(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._data, *arguments]
        subprocess.run(
            command, user="postgres", group="postgres", cwd="/", check=True, stdout=subprocess.DEVNULL
        )


class Load(threading.Thread):
    """A node that checks in and reports without pause, and turns to the other server at any failure."""

    def __init__(self, node, servers):
        super().__init__(daemon=True)
        self.name, self.acknowledged, self.unexpected = node.name, [], []
        self.stopping = threading.Event()
        self._routes = itertools.cycle([node.at(server) for server in servers])
        self._node = next(self._routes)

    def run(self):
        while not self.stopping.is_set():
            run = f"run {len(self.acknowledged)}"
            self._insist(lambda node: node.catalog({"uptime": time.time()}))
            self._insist(lambda node, run=run: node.report(transaction_uuid=run))
            self.acknowledged.append(run)

    def _insist(self, ask):
        while True:
            with contextlib.suppress(OSError, http.client.HTTPException):
                reply = ask(self._node)
                if reply.status == 200:
                    return
                if reply.status != 503 or "Retry-After" not in reply.headers:
                    self.unexpected.append(reply)
            self._node = next(self._routes)
            time.sleep(0.1)


@pytest.fixture(scope="module")
def database():
    with tempfile.TemporaryDirectory() as folder:
        running = PostgreSql(Path(folder))
        yield running
        running.crash()


@pytest.fixture(scope="module")
def site(database, tmp_path_factory):
    """A fleet that began on SQLite with one server and one node, and then moved and grew a second server."""
    root = tmp_path_factory.mktemp("site")
    with LocalFleet(root) as fleet:
        first = Server(fleet, root / "code", "--autosign=*.auto", name="first")
        first.write("manifests/site.pp", SITE)
        veteran = first.node("veteran")
        veteran.report(transaction_uuid="before the move")
        first.stop()
        moved = fleet.run("first", "database", "move", database.url)
        assert moved.returncode == 0, moved.stderr
        (first.state_dir / "server/trueup.db").unlink()
        first.start()
        shared = [f"--database={database.url}", f"--storage-key={first.state_dir}/server/storage.key"]
        second = Server(fleet, first.code, "--autosign=*.auto", "--name=second.auto", *shared, name="second")
        yield first, second, veteran
        assert "Traceback" not in first.log + second.log


def test_the_move_kept_certificates_and_reports(site):
    _, second, veteran = site
    assert veteran.at(second).catalog().status == 200
    assert [run["transaction_uuid"] for run in second.items("reports", node="veteran")] == ["before the move"]


def test_a_server_without_the_key_does_not_start(site, database):
    done = site[0].fleet.run(
        "third", "server", "--services=ca", "--listen=127.0.0.1:0", "--database", database.url
    )
    assert (done.returncode, "there is no key" in done.stderr) == (1, True)


def test_a_step_is_given_out_once_though_both_servers_are_asked_at_once(site):
    first, second, _ = site
    node = first.node("worker")
    node.catalog()
    plan = Plan([Step("main", Action("command", "true"))], agent_wait=60).to_wire()
    job = first.api("POST", "jobs", **plan, nodes=["worker"])["id"]

    def post(server, route, **fields):
        headers = {"Content-Type": "application/json"}
        return (
            node.at(server)
            .request("POST", f"/internal/v1/{route}/worker", json.dumps(fields), headers)
            .json()
        )

    assert post(second, "presence")["jobs"]
    with ThreadPoolExecutor() as threads:
        given = list(threads.map(lambda n: post(site[n % 2], "steps", claim=str(n)), range(6)))
    [winner] = [n for n, steps in enumerate(given) if steps]
    assert post(site[1 - winner % 2], "steps", claim=str(winner)) == given[winner]  # after a lost reply
    for server, status in ((second, "ok"), (first, "failed")):
        post(server, "results", job=job, node="worker", step=0, result={"status": status})
    assert first.api("GET", "jobs", job)["counts"] == {"ok": 1}


def test_what_one_server_is_told_the_other_acts_on(site):
    first, second, _ = site
    exporter, collector, wait = first.node("exporter"), second.node("collector"), first.fleet.wait_until
    for word in ("alpha", "omega", "alpha"):
        exporter.resources({"word": word})
        wait(lambda word=word: word in collector.catalog().text, "the export")
    first.api("POST", "certificates", "collector", "revoke")
    wait(lambda: collector.catalog().status == 403, "the revocation, on a connection that is open")
    assert Node(first, "other.auto").submit(alt_names=["second.auto"]).status == 400


def test_any_server_serves_a_console_session_and_ends_it(site):
    first, second, veteran = site
    assert veteran.at(second).catalog({"rack": "a1"}).status == 200
    here, there = Visitor(first).signed_in(second.console_link()), Visitor(second)
    there.cookies = dict(here.cookies)
    assert 'href="/nodes/veteran"' in there.get("/nodes?q=rack%3Da1").text
    assert there.get("/?span=7d").status == 200
    here.post("/logout", here.hidden_fields("/groups"))
    assert there.get("/").status == 303


def test_a_token_works_once_over_all_servers(site):
    token, servers = site[0].api("POST", "tokens")["token"], itertools.cycle(site[:2])
    with ThreadPoolExecutor(8) as pool:
        racers = [Node(next(servers), f"racer{index}") for index in range(8)]
        assert sorted(pool.map(lambda node: node.submit(token=token).status, racers)) == [200] + [403] * 7


def test_every_table_moves_to_postgresql_and_comes_back_in_a_backup(database, tmp_path):
    with psycopg.connect(database.url, autocommit=True) as connection:
        connection.execute("CREATE DATABASE every_table")
    layout = Layout(str(tmp_path))
    layout.create()
    first = Storage.find(layout)
    every_table.fill(first)
    transfer.move(layout, first, engines.parse_url(database.url).set(database="every_table"))
    transfer.back_up(Storage.find(layout).url, tmp_path / "backup")
    backup = first._replace(url=engines.sqlite_url(tmp_path / "backup"))
    assert (
        every_table.contents(first)
        == every_table.contents(Storage.find(layout))
        == every_table.contents(backup)
    )


def test_a_backup_of_postgresql_restores_to_sqlite(site, tmp_path):
    first, _, veteran = site
    key = f"--storage-key={first.state_dir}/server/storage.key"
    assert first.fleet.run("first", "database", "backup", f"{tmp_path}/backup").returncode == 0
    assert first.fleet.run("spare", "database", "restore", f"{tmp_path}/backup", key).returncode == 0
    spare = Server(first.fleet, first.code, name="spare")
    assert veteran.at(spare).catalog().status == 200
    spare.stop()


def test_no_acknowledged_report_is_lost_and_no_agent_stuck(site, database):
    first, second, _ = site
    fleet, orders = first.fleet, [(first, second), (second, first)] * 3
    loads = [Load(first.node(f"load{index}"), servers) for index, servers in enumerate(orders)]
    addresses = f"--server={first.address},{second.address}"
    fleet.start("agent", ["agent", addresses, "--certname=real.auto", "--interval=1s", "--splay=0"])

    def all_get_on(server):
        before = [len(load.acknowledged) + 5 for load in loads]
        fleet.wait_until(
            lambda: all(map(operator.gt, (len(load.acknowledged) for load in loads), before)), "load"
        )
        runs = len(server.items("reports", node="real.auto", limit=1000))
        fleet.wait_until(
            lambda: len(server.items("reports", node="real.auto", limit=1000)) > runs, "the agent"
        )

    for load in loads:
        load.start()
    try:
        for victim, survivor in orders[:2]:
            all_get_on(survivor)
            fleet.send_signal(victim.name, signal.SIGKILL)
            victim.stop()
            all_get_on(survivor)
            victim.start()
        database.crash()
        fleet.wait_until(
            lambda: Node(first, "balancer").request("GET", "/health/ready").status == 503, "unreadiness"
        )
        database.start()
        all_get_on(first)
    finally:
        for load in loads:
            load.stopping.set()
    fleet.stop("agent")
    for load in loads:
        load.join(30)
        stored = [run["transaction_uuid"] for run in second.items("reports", node=load.name, limit=10_000)]
        assert (load.is_alive(), load.unexpected) == (False, [])
        assert sorted(stored) == sorted(load.acknowledged)
    for server in (first, second):
        assert server.node(f"late-at-{server.name}").catalog().status == 200


def test_two_servers_share_a_rollout_and_either_can_finish_it(database, tmp_path):
    with psycopg.connect(database.url, autocommit=True) as connection:
        connection.execute("CREATE DATABASE rollouts")
    control = Repository(tmp_path / "control", "production")
    control.commit(version("production"))
    url = database.url.removesuffix("postgres") + "rollouts"
    shared = [
        f"--repository={control.folder}",
        f"--database={url}",
        f"--storage-key={tmp_path}/key",
        "--workers=1",
    ]
    exporting = "if $trusted['hostname'] == 'a' {{ @@host {{ '{}': }} }} else {{ Host <<| |>> }}".format
    with LocalFleet(tmp_path) as fleet:
        first, second = (Server(fleet, None, *shared, name=name) for name in ("first", "second"))
        stage = Stage(first, control, exporting("before"))
        new = stage.push("new", exporting("after"))
        rollout = stage.start()["id"]
        assert stage.run(stage.a) == new
        stage.until_all_are_reached()
        fleet.send_signal("first", signal.SIGKILL)
        first.stop()
        stage.server = second
        for node in (stage.b.at(second), stage.c.at(second)):
            fleet.wait_until(
                lambda node=node: stage.run(node) == new, "the second server to hear of the wave"
            )
        stage.until_it_is("done")
        stage.push("later", exporting("later"))
        stage.deploy()
        assert "Host[after]" in node.resources(environment=stage.name)
        actions = [entry["action"] for entry in second.items("audit", subject=rollout)]
        assert actions[::-1] == ["start rollout", "open wave", "open wave", "finish rollout"]
        assert "Traceback" not in first.log + second.log
