"""How fast drift is repaired, beside mgmt; what the idle agent costs; how fast a deployment arrives."""

import argparse
import json
import statistics
import time
from collections.abc import Iterator

from benchmarks.figures import Figure, at_most, print_table
from tools.testbed import PROJECT, Host, Network, wait_until

FEW, MANY = 46, 1000
SITE = """
file {{ '/srv/managed': ensure => directory }}
node 'web0.test' {{
  Integer[0, {last}].each |$n| {{
    file {{ "/srv/managed/${{n}}": content => "file ${{n}}\\n", mode => '0644' }}
  }}
  package {{ 'cron': }} -> service {{ 'cron': ensure => running }}
}}
node default {{ }}
file {{ '/srv/version': content => '{version}' }}
"""
MGMT = 'file "/srv/mgmt/{0}" {{ state => "exists", content => "file {0}\\n", mode => "0644", }}\n'


def figures(hosts: int, repairs: int) -> Iterator[Figure]:
    with Network() as network:
        server = network.up("server")
        server.sh("apt-get install -qq git; git init -qb production /srv/control")
        commit(server, FEW, 0)
        options = ["--repository", "/srv/control", "--autosign", "true"]
        server.run("systemd-run", "--service-type", "notify", "trueup", "server", *options)
        nodes = [
            network.up(f"web{n}", peers=n == 0, binds=[f"{PROJECT}/benchmarks:/opt/benchmarks"])
            for n in range(hosts)
        ]
        for node in nodes:
            node.run("systemd-run", "--unit", "agent", "trueup", "agent", "--server", "server.test")
        wait_until(lambda: server.sh("trueup nodes").count("connected") == len(nodes), "the agents")
        server.sh("trueup nodes --wait 2m")
        yield beside_mgmt(nodes[0])
        yield deployments(server, nodes)
        commit(server, MANY, 0)
        server.sh("trueup deploy; trueup nodes --wait 2m")
        yield from among_many(nodes[0], repairs)


def commit(server: Host, files: int, version: int) -> None:
    server.write("/srv/control/manifests/site.pp", SITE.format(last=files - 1, version=version))
    server.sh("cd /srv/control; git add -A; git -c user.name=b -c user.email=b@example.com commit -qm change")


def tamper(node: Host, *arguments: object) -> list[float]:
    return json.loads(node.run("python3", "/opt/benchmarks/tamper.py", *arguments, timeout=1200).stdout)


def spread(times: list[float]) -> str:
    median, slowest = statistics.median(times), statistics.quantiles(times, n=100)[-1]
    return f"{median:.1f} ms, {slowest:.1f} ms"


def beside_mgmt(node: Host) -> Figure:
    ours = tamper(node, "files", "/srv/managed", FEW, 4 * FEW, 0.03)
    node.write("/root/files.mcl", "".join(MGMT.format(n) for n in range(FEW)))
    node.sh("mkdir /srv/mgmt; systemd-run --unit peer mgmt run --tmp-prefix --no-pgp lang /root/files.mcl")
    wait_until(lambda: node.sh("cat /srv/mgmt/* | wc -l", status=None).strip() == str(FEW), "mgmt")
    time.sleep(3)
    theirs = tamper(node, "files", "/srv/mgmt", FEW, 4 * FEW, 0.03)
    node.sh("systemctl kill --signal KILL peer")
    what = f"A tampered file among {FEW}: median, 99th percentile"
    return Figure(what, spread(ours), spread(theirs), at_most(2, " ms", statistics.median(ours)))


def deployments(server: Host, nodes: list[Host]) -> Figure:
    seconds = []
    for version in range(1, 6):
        commit(server, FEW, version)
        started = float(server.sh("date +%s.%N; trueup deploy >/dev/null"))
        time.sleep(3)  # asking would compete with the agents for the cores
        server.sh("trueup nodes --wait 1m")
        seconds.append(max(float(node.sh("date -r /srv/version +%s.%N")) for node in nodes) - started)
    what = f"From `trueup deploy` to the change on {len(nodes)} hosts, worst of five"
    return Figure(what, f"{max(seconds):.2f} s", goal=at_most(2, " s", max(seconds)))


def among_many(node: Host, repairs: int) -> Iterator[Figure]:
    pid = node.sh("systemctl show -P MainPID agent").strip()

    def memory() -> float:
        return int(node.sh(f"awk '/VmRSS/ {{print $2}}' /proc/{pid}/status")) / 1024

    def cpu_seconds() -> float:
        return (
            sum(int(line.split()[0]) for line in node.sh(f"cat /proc/{pid}/task/*/schedstat").splitlines())
            / 1e9
        )

    time.sleep(3)
    before = cpu_seconds()
    time.sleep(20)
    idle, load = memory(), 100 * (cpu_seconds() - before) / 20
    yield Figure(f"The idle agent, with {MANY:,} files", f"{idle:.1f} MiB", goal=at_most(45, " MiB", idle))
    yield Figure("Its share of a core, over 20 s", f"{load:.3f}%", goal=at_most(0.1, "%", load))
    times = tamper(node, "files", "/srv/managed", MANY, 500, 0.03)
    what = f"A tampered file among {MANY:,}: median, 99th percentile"
    yield Figure(what, spread(times), goal=at_most(20, " ms", statistics.median(times)))
    worst = max(tamper(node, "unit", "cron", 4))
    what = "A stopped service runs again, worst of four"
    yield Figure(what, f"{worst:.0f} ms", goal=at_most(500, " ms", worst))
    tamper(node, "files", "/srv/managed", MANY, MANY, 0.007)
    warm = memory()
    tamper(node, "files", "/srv/managed", MANY, repairs, 0.007)
    yield Figure(f"The agent's memory over {repairs:,} repairs", f"{warm:.1f} MiB, then {memory():.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, default=5)
    parser.add_argument("--repairs", type=int, default=10_000, help="over which memory must not grow")
    args = parser.parse_args()
    print_table(figures(args.hosts, args.repairs), "mgmt")
