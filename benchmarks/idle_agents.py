"""One server on loopback holds idle agents' open requests: `python -m benchmarks.idle_agents`.

Each node enrols, fetches its catalog, and then opens its line as a trueup agent does. At the end the code
is changed, and every node must be woken. Memory is that of the server and its compile workers together.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import re
import resource
import tempfile
import time
from pathlib import Path

import uvloop

from benchmarks.figures import Figure, at_most, print_table
from benchmarks.simulated_nodes import SimulatedNode, enrolled, for_each, plain
from tools.server_rig import Server
from tools.testbed import PROJECT
from trueup import __version__
from trueup.model.presence import Presence
from trueup.operations.local_fleet import LocalFleet

GOAL = 10_000
AT_ONCE = 32
IDLE_SECONDS = 10
SPARE_FILES = 200
SITE = "file {{ '/etc/motd': content => \"${{trusted['certname']}} {}\" }}"


class Agents:
    def __init__(self, server: Server) -> None:
        self._server = server
        self.waiting: list[asyncio.Task[None]] = []

    async def connect(self, node: SimulatedNode) -> None:
        connection = await node.connect(self._server.address)
        connection.extra_headers = f"X-Trueup-Version: {__version__}\r\n"
        await node.catalog(connection)
        presence = json.dumps(Presence(catalog=connection.etag).to_wire()).encode()
        connection.close()
        connection = await node.connect(self._server.address)  # an agent's line is a connection of its own

        async def until_woken() -> None:
            request = ("POST", f"/internal/v1/presence/{node.name}", presence, "application/json")
            while not json.loads(plain(await connection.request(*request)))["run"]:
                pass  # the server ends each line after a few minutes
            connection.close()

        self.waiting.append(asyncio.create_task(until_woken()))


def mebibytes(pid: int) -> float:
    """Of a process and its descendants, with shared pages divided among those that share them."""
    own = re.findall(r"^Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE)[0]
    children = " ".join(file.read_text() for file in Path(f"/proc/{pid}/task").glob("*/children"))
    return int(own) / 1024 + sum(mebibytes(int(child)) for child in children.split())


async def _run(server: Server, pid: int, count: int) -> list[Figure]:
    facts = json.loads((PROJECT / "tools/catalogs/facts/debian13.json").read_text())
    nodes, agents = await enrolled(count, facts, server.address, server.ca_file), Agents(server)
    half = count // 2  # by then the costs that do not grow with the fleet have been paid
    await for_each(nodes[:half], agents.connect, AT_ONCE)
    halfway = mebibytes(pid)
    await for_each(nodes[half:], agents.connect, AT_ONCE)
    await asyncio.sleep(IDLE_SECONDS)  # in which the last to come are examined
    cpu = server.metric("process_cpu_seconds_total")
    await asyncio.sleep(IDLE_SECONDS)
    cpu, memory = server.metric("process_cpu_seconds_total") - cpu, mebibytes(pid)
    if any(task.done() for task in agents.waiting):
        raise SystemExit("a line broke, or a node was woken for nothing")
    each = (memory - halfway) / (count - half)
    at_goal = memory + (GOAL - count) * each
    started = time.monotonic()
    server.write("manifests/site.pp", SITE.format("second"))
    await asyncio.wait_for(asyncio.gather(*agents.waiting), timeout=60 + count / 10)
    return [
        Figure(f"{count:,} idle agents", f"{memory:.0f} MiB, {100 * cpu / IDLE_SECONDS:.1f}% of a core"),
        Figure(
            "Each further agent",
            f"{1024 * each:.0f} KiB, which makes {at_goal:.0f} MiB for {GOAL:,}",
            goal=at_most(1024, " MiB", at_goal),
        ),
        Figure("From a change of code until all are woken", f"{time.monotonic() - started:.0f} s"),
    ]


def main() -> None:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=min(GOAL, most_files - SPARE_FILES))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, LocalFleet(Path(folder)) as fleet:
        server = Server(fleet, Path(folder, "code"), "--autosign", "*.example.com")
        server.write("manifests/site.pp", SITE.format("first"))
        print_table(uvloop.run(_run(server, fleet.pid(server.name), args.nodes)))


if __name__ == "__main__":
    main()
