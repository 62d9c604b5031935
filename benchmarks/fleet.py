"""A fleet checks in and reports to one server on loopback: `python -m benchmarks.fleet`.

Each node has its own key and certificate, and does as a stock agent does: a new TLS connection, three plugin
listings, its catalog, and a report on each resource. In the first round every catalog is compiled.
Any error ends the benchmark.
"""

from __future__ import annotations

import argparse
import json
import shutil
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

import uvloop

from benchmarks.figures import Figure, at_most, print_table
from benchmarks.simulated_nodes import SimulatedNode, enrolled, for_each, plain
from tools.catalogs.suite import OPEN_SUITE, Case, Suite
from tools.server_rig import Server, report_document
from tools.testbed import PROJECT
from trueup.model.refs import Ref
from trueup.model.report import ResourceResult
from trueup.operations.local_fleet import LocalFleet

AT_ONCE = 32
LISTINGS = [
    "plugins?recurse=false",
    "pluginfacts?recurse=true&links=follow",
    "plugins?recurse=true&links=follow",
]
SMALL_ROLE = {
    "manifests/site.pp": "node default { include base }",
    "hiera.yaml": "{version: 5, hierarchy: [{name: a, paths: ['%{trusted.certname}.yaml', common.yaml]}]}",
    "data/common.yaml": json.dumps({"base::admins": {f"admin{index}": 2000 + index for index in range(10)}}),
    "modules/base/lib/facter/site.rb": "Facter.add(:site) { setcode { 'here' } }",
    "modules/base/templates/motd.erb": "<%= @facts['networking']['fqdn'] %>: <%= @admins.keys.join(' ') %>",
    "modules/base/manifests/init.pp": """
      class base (Hash[String, Integer] $admins) {
        package { ['chrony', 'curl', 'git', 'openssh-server', 'rsync', 'sudo']: ensure => installed }
        file { '/etc/motd': content => template('base/motd.erb') }
        file { '/etc/chrony/chrony.conf': content => "server ntp${fqdn_rand(3)}.example.com\\n" }
        ~> service { ['chrony', 'ssh']: ensure => running, enable => true }
        $admins.each |$login, $uid| {
          group { $login: gid => $uid }
          user { $login: uid => $uid, gid => $login }
          file { ["/home/${login}", "/home/${login}/.ssh"]: ensure => directory, owner => $login }
        }
      }
    """,
}


class Round:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._report = b""

    async def check_in(self, node: SimulatedNode) -> None:
        connection = await node.connect(self._server.address)
        for listing in LISTINGS:
            await connection.request("GET", f"/puppet/v3/file_metadatas/{listing}&environment=production")
        catalog = await node.catalog(connection)
        self._report = self._report or self._report_on(json.loads(plain(catalog))["resources"])
        report = self._report.replace(b"@NODE@", node.name.encode()).replace(
            b"@RUN@", uuid.uuid4().hex.encode()
        )
        await connection.request("PUT", f"/puppet/v3/report/{node.name}", report, "application/json")
        connection.close()

    def _report_on(self, resources: list[dict[str, str]]) -> bytes:
        results = [
            ResourceResult(Ref(entry["type"], entry["title"]), tags=list(entry["tags"]))
            for entry in resources
        ]
        return json.dumps(report_document("@NODE@", transaction_uuid="@RUN@", resources=results)).encode()


async def _rounds(server: Server, count: int) -> list[Figure]:
    facts = json.loads((PROJECT / "tools/catalogs/facts/debian13.json").read_text())
    nodes, found = await enrolled(count, facts, server.address, server.ca_file), []
    for label in ("The first round, in which every catalog is compiled", "The next round"):
        run, start, cpu = Round(server), time.monotonic(), server.metric("process_cpu_seconds_total")
        await for_each(nodes, run.check_in, AT_ONCE)
        seconds, cpu = time.monotonic() - start, server.metric("process_cpu_seconds_total") - cpu
        spent = f"{seconds:.0f} s; {1000 * cpu / count:.0f} ms of the main process's CPU for each node"
        found.append(Figure(label, spent, goal=at_most(300, " s", seconds)))
    return found


def _write_code(server: Server, role: str) -> None:
    if role == "small":
        for path, text in SMALL_ROLE.items():
            server.write(path, text)
    else:
        suite = Suite(OPEN_SUITE, [])
        manifest = server.write("manifests/site.pp", suite.manifest(Case(f"roles/{role}")).read_text())
        shutil.copytree(suite.modules, manifest.parent.parent / "modules")


def figures(count: int, role: str) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder, LocalFleet(Path(folder)) as fleet:
        server = Server(fleet, Path(folder, "code"), "--autosign", "*.example.com")
        _write_code(server, role)
        yield from uvloop.run(_rounds(server, count))
        start = time.monotonic()
        listing = fleet.run(server.name, "nodes").stdout
        seconds = time.monotonic() - start
        if listing.count(" unchanged ") != count:
            raise SystemExit("`trueup nodes` did not list each node with its report")
        yield Figure("`trueup nodes` lists them", f"{seconds:.2f} s", goal=at_most(1, " s", seconds))
        cached = server.metric("trueup_catalog_cache_bytes") / count / 1024
        stored = (
            sum(file.stat().st_size for file in server.state_dir.glob("server/trueup.db*")) / count / 1024
        )
        yield Figure("The main process", f"{server.metric('process_resident_memory_bytes') / 2**20:.0f} MiB")
        yield Figure("The catalog cache, for each node", f"{cached:.0f} KiB")
        yield Figure("The database, for each node with two reports", f"{stored:.0f} KiB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=10_000)
    parser.add_argument(
        "--role", choices=["small", "web"], default="small", help="web needs the catalog suite"
    )
    args = parser.parse_args()
    print_table(figures(args.nodes, args.role))
