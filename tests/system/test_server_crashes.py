"""A server on SQLite is killed at random moments, while nodes enrol and report and code is deployed."""

import http.client
import os
import random
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tests.git_repositories import Repository
from tools.server_rig import Node, Server
from trueup.model.diagnostics import TrueupError
from trueup.operations.local_fleet import LocalFleet

KILLS = int(os.environ.get("SERVER_KILLS", "3"))


def insist(ask):
    deadline = time.monotonic() + 120
    while True:
        try:
            return ask()
        except (OSError, http.client.HTTPException, TrueupError):
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)


def enrol_and_report(server, stopping):
    served = []
    while not stopping.is_set():
        node = Node(server, f"node{len(served)}")
        token = insist(lambda: server.api("POST", "tokens"))["token"]
        assert insist(partial(node.submit, token)).status == 200  # also if the reply to the first was lost
        assert insist(node.collect)
        assert len(insist(node.resources)) == 1
        assert insist(partial(node.report, transaction_uuid="only")).status == 200
        served.append(node)
    return served


def deploy(server, control, stopping):
    def until_acknowledged():
        if errors := [
            result["error"] for result in server.api("POST", "deployments")["items"] if result["error"]
        ]:
            raise TrueupError(errors[0])  # a killed server's git may still be at work

    number = 0
    while not stopping.is_set():
        number += 1
        control.commit({"manifests/site.pp": f"notify {{ '{number}': }}"})
        insist(until_acknowledged)
    return number


def test_nothing_that_was_acknowledged_is_lost(tmp_path):
    control = Repository(tmp_path / "control", "production")
    stopping, dice = threading.Event(), random.Random(0)
    control.commit({"manifests/site.pp": "notify { '0': }"})
    with LocalFleet(tmp_path) as fleet, ThreadPoolExecutor() as pool:
        server = Server(fleet, None, "--repository", str(control.folder), "--workers=1")
        enrolling = pool.submit(enrol_and_report, server, stopping)
        deploying = pool.submit(deploy, server, control, stopping)
        try:
            for _ in range(KILLS):
                time.sleep(dice.uniform(0.2, 1))
                fleet.send_signal("server", signal.SIGKILL)
                server.stop()
                server.start()
        finally:
            stopping.set()
        served, version = enrolling.result(), deploying.result()
        for node in served:
            node.disconnect()
            assert server.api("GET", "nodes", node.name)["report_id"]
            assert list(node.resources()) == [f"Notify[{version}]"]
        assert "Traceback" not in server.log
