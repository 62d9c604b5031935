"""A run that changes nothing, beside `puppet apply` and `cf-agent` on the same throwaway host.

Each tool manages the same state: nginx's package, configuration and service, and some small files.
The tools take turns, and the median of each figure is printed. As root: python -m benchmarks.quiet_run
"""

import argparse
import json
import statistics
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.figures import Figure, at_most, print_table, speed_beside
from tools.testbed import Host, Network

NGINX_CONF = "events {}\\nhttp { server { listen 80; } }\\n"
COMMANDS = {
    "trueup": "trueup apply /root/site.pp --detailed-exitcodes",
    "puppet": "puppet apply /root/site.pp --detailed-exitcodes",
    "cf-agent": "cf-agent --no-lock --inform --file /root/site.cf",
}
# Runs on the host. The peak is that of the largest process that the command ran.
MEASURE = """
import json, os, subprocess, sys, time
started = time.perf_counter()
child = subprocess.Popen(sys.argv[1].split(), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
output = child.stdout.read()
_, status, usage = os.wait4(child.pid, 0)
figures = [time.perf_counter() - started, usage.ru_maxrss / 1024]
print(json.dumps([status, output, figures]))
"""


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def manifest(files: int) -> str:
    lines = [
        "package { 'nginx': ensure => installed }",
        f"-> file {{ '/etc/nginx/nginx.conf': content => \"{NGINX_CONF}\" }}",
        "~> service { 'nginx': ensure => running, enable => true }",
    ]
    lines += [
        f"file {{ '/srv/bench/{n}': content => \"setting {n}\\n\", owner => 'root', mode => '0644' }}"
        for n in range(files)
    ]
    return "\n".join(lines) + "\n"


def policy(files: int) -> str:
    def promise(path: str, content: str, more: str) -> str:
        return '"{}" create => "true", content => "{}", {};'.format(
            path, content.replace("\\n", "$(const.n)"), more
        )

    lines = [
        'body common control { bundlesequence => { "main" }; }',
        'body perms plain { mode => "0644"; owners => { "root" }; rxdirs => "false"; }',
        'body classes reconfigured { promise_repaired => { "reconfigured" }; }',
        "bundle agent main {",
        "classes:",
        '"installed" expression => returnszero("/usr/bin/dpkg-query -W nginx >/dev/null", "useshell");',
        '"running" expression => returnszero("/usr/bin/systemctl -q is-active nginx", "noshell");',
        '"enabled" expression => returnszero("/usr/bin/systemctl -q is-enabled nginx", "noshell");',
        "files:",
        promise("/etc/nginx/nginx.conf", NGINX_CONF, "classes => reconfigured"),
        *(promise(f"/srv/bench/{n}", f"setting {n}\\n", "perms => plain") for n in range(files)),
        "commands:",
        '!installed:: "/usr/bin/apt-get install -y nginx";',
        '!running|!enabled:: "/usr/bin/systemctl enable --now nginx";',
        'reconfigured:: "/usr/bin/systemctl restart nginx";',
        "}",
    ]
    return "\n".join(lines) + "\n"


def measure(host: Host, command: str) -> Cost:
    status, output, figures = json.loads(host.run("python3", "-c", MEASURE, command).stdout)
    if status or (command.startswith("cf-agent") and output):
        raise SystemExit(f"{command} failed or changed something:\n{output}")
    return Cost(*figures)


def check_that_it_repairs(host: Host, command: str, files: int) -> None:
    """So that no tool is timed on doing nothing. It also warms the tool's caches."""
    last = f"/srv/bench/{files - 1}"
    host.sh(f"echo tampered >{last}")
    host.sh(command, status=(0, 2))
    if host.read(last) != f"setting {files - 1}\n":
        raise SystemExit(f"{command} did not repair {last}")


def compare(host: Host, files: int, rounds: int) -> Iterator[Figure]:
    host.write("/root/site.pp", manifest(files))
    host.write("/root/site.cf", policy(files))
    for command in COMMANDS.values():
        check_that_it_repairs(host, command, files)
    samples = [[measure(host, command) for command in COMMANDS.values()] for _ in range(rounds)]
    ours, puppet, cfengine = (
        Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*samples, strict=True)
    )
    size = f"{files + 3:,} resources"
    yield speed_beside(f"{size}, beside `puppet apply`", ours.seconds, puppet.seconds, 20)
    yield speed_beside(f"{size}, beside `cf-agent`", ours.seconds, cfengine.seconds, 1)
    yield Figure(
        f"{size}, peak memory",
        f"{ours.mebibytes:.0f} MiB",
        f"Puppet {puppet.mebibytes:.0f} MiB, CFEngine {cfengine.mebibytes:.0f} MiB",
        at_most(45, " MiB", ours.mebibytes),
    )


def figures(rounds: int) -> Iterator[Figure]:
    with Network() as network:
        host = network.up("bench", peers=True)
        host.sh("mkdir /srv/bench")
        for files in (44, 1000):
            yield from compare(host, files, rounds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    print_table(figures(parser.parse_args().rounds), "Peer")
