"""Catalogs a second, memory and start, beside Puppet Server: `python -m benchmarks.server_throughput`.

Both serve the web role in turn, on one throwaway host, to the same simulated stock agents, whose uptime, load
and free memory differ on every request. Puppet Server has its code cached, a JRuby for each core, and time
to warm up. It needs root, and what `make test-system` builds.
"""

from __future__ import annotations

import argparse
import json
import os
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.figures import Figure, at_least, at_most, print_table
from tools.catalogs.suite import OPEN_SUITE, Case, Suite
from tools.testbed import PROJECT, Host, Network

CODE = "/etc/puppet/code"
CORES = len(os.sched_getaffinity(0))
_PATIENCE = 3600  # seconds
# Proportional set size, so that pages which processes share count once.
MEMORY = """
for pid in $(cat /sys/fs/cgroup/{,unified/}system.slice/%s.service/cgroup.procs 2>/dev/null); do
  grep ^Pss: /proc/$pid/smaps_rollup
done
"""


class Measured(NamedTuple):
    rate: float
    resources: int
    mebibytes: float
    start_seconds: float


class Bench:
    def __init__(self, host: Host, args: argparse.Namespace) -> None:
        self._host, self._args = host, args
        self._first_node = 1

    def puppet_server(self) -> Measured:
        self._host.sh(
            f"""
            puppet config set server {self._host.fqdn}
            puppet config set autosign true --section server
            puppet config set environment_timeout unlimited --section server
            sed -i 's/^jruby-puppet: {{/&\\n    max-active-instances: {CORES}/' \\
              /etc/puppet/puppetserver/conf.d/puppetserver.conf
            unit=/etc/systemd/system/puppetserver.service.d
            mkdir -p $unit; printf '[Service]\\nTimeoutStartSec=infinity\\n' > $unit/patience.conf
            systemctl daemon-reload
            systemctl start puppetserver; systemctl stop puppetserver  # making the CA is not part of a start
            """,
            timeout=_PATIENCE,
        )
        ca_file = self._host.sh("puppet config print cacert").strip()
        return self._measure("puppetserver", "systemctl start puppetserver", ca_file, self._args.warm_up)

    def trueup(self, unit: str, options: str = "") -> Measured:
        server = f"trueup server --code {CODE} --autosign '*' --rate-limit 0 {options}"
        start = f"systemd-run --quiet --unit {unit} --service-type notify {server}"
        return self._measure(unit, start, "/var/lib/trueup/server/ca.pem", warm_up=5)

    def _measure(self, unit: str, start: str, ca_file: str, warm_up: int) -> Measured:
        before, after = map(
            float, self._host.sh(f"date +%s.%N; {start}; date +%s.%N", timeout=_PATIENCE).split()
        )
        load = (
            "cd /bench; /opt/trueup/bin/python -m benchmarks.simulated_nodes "
            f"{self._host.fqdn}:8140 {ca_file} "
            f"/suite/facts/debian13.json --first {self._first_node} --nodes {self._args.nodes} "
            f"--at-once {4 * CORES} --warm-up {warm_up} --seconds {self._args.seconds}"
        )
        self._first_node += self._args.nodes
        result = json.loads(self._host.sh(load, timeout=_PATIENCE))
        kibibytes = sum(int(line.split()[1]) for line in self._host.sh(MEMORY % unit).splitlines())
        self._host.run("systemctl", "stop", unit)
        return Measured(result["rate"], result["resources"], kibibytes / 1024, after - before)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=100)
    parser.add_argument("--seconds", type=int, default=20, help="of each measurement")
    parser.add_argument("--warm-up", type=int, default=180, help="seconds of load before Puppet Server's")
    args, suite = parser.parse_args(), Suite(OPEN_SUITE, [])
    with Network() as network:
        binds = [f"{PROJECT}/{name}:/bench/{name}" for name in ("benchmarks", "tools")]
        host = network.up("server", peers=True, binds=[*binds, f"{suite.home}:/suite"])
        host.write(
            f"{CODE}/environments/production/manifests/site.pp", suite.manifest(Case("roles/web")).read_text()
        )
        host.sh(f"cp -rL /suite/modules {CODE}/environments/production/")
        host.sh("/opt/trueup/bin/python -m compileall -q /opt/trueup/src /opt/trueup/lib", status=None)
        bench = Bench(host, args)
        cached, uncached = bench.trueup("cached"), bench.trueup("uncached", "--catalog-cache 0")
        print_table(figures(bench.puppet_server(), cached, uncached), "Puppet Server")


def figures(peer: Measured, cached: Measured, uncached: Measured) -> Iterator[Figure]:
    if not peer.resources == cached.resources == uncached.resources:
        raise SystemExit(f"the catalogs differ: {peer.resources} resources against {cached.resources}")
    for what, rate, goal in (("", cached.rate, 500), (", with no catalog cache", uncached.rate, 5)):
        ratio = rate / peer.rate
        theirs = f"{peer.rate:.2g} ({ratio:,.0f}x)"
        yield Figure(f"Catalogs a second{what}", f"{rate:.3g}", theirs, at_least(goal, "x", ratio))
    share = at_most(25, "% of it", 100 * cached.mebibytes / peer.mebibytes)
    yield Figure("Memory", f"{cached.mebibytes:,.0f} MiB", f"{peer.mebibytes:,.0f} MiB", share)
    ready = at_most(2, " s", cached.start_seconds)
    yield Figure("Ready in", f"{cached.start_seconds:.1f} s", f"{peer.start_seconds:.0f} s", ready)


if __name__ == "__main__":
    main()
