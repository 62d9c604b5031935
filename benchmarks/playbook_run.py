"""A 47-task playbook that changes nothing, beside ansible-playbook with pipelining, on one host and on ten.

Both run on one controller, over SSH, with a fork for each host, and gather facts. They take turns, and the
medians are printed. They read one ansible.cfg, which keeps SSH connections open between runs.
As root: python -m benchmarks.playbook_run
"""

import argparse
import json
import re
import statistics
from collections.abc import Iterator

from benchmarks.figures import Figure, print_table, speed_beside
from tools.testbed import Host, Network

COMMANDS = {"trueup": "trueup push", "ansible": "ansible-playbook"}
ANSIBLE_CFG = """
[defaults]
interpreter_python = /usr/bin/python3
[ssh_connection]
pipelining = true
ssh_args = -o ControlMaster=auto -o ControlPersist=30m
"""
TIMED = """
import subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1].split(), cwd="/root/bench", check=True)
print(time.perf_counter() - started)
"""


def tasks() -> list[dict[str, object]]:
    def each(count: int, module: str, **arguments: str) -> list[dict[str, object]]:
        return [
            {module: {name: text.replace("#", str(n)) for name, text in arguments.items()}}
            for n in range(count)
        ]

    return [
        {"package": {"name": "nginx"}},
        {"group": {"name": "app"}},
        {"user": {"name": "app", "group": "app"}},
        *each(8, "file", path="/srv/app/#", state="directory", owner="app", mode="0755"),
        *each(15, "template", src="app.conf.j2", dest="/srv/app/#.conf", mode="0644"),
        *each(12, "copy", content="setting #\n", dest="/srv/app/#.txt", mode="0644"),
        *each(8, "lineinfile", path="/srv/app/env", regexp="^KEY#=", line="KEY#=on", create="yes"),
        {"service": {"name": "nginx", "state": "started", "enabled": True}},
    ]


def timed(controller: Host, tool: str, hosts: list[Host], changed: int | None) -> float:
    """Fails unless every host had that many changes."""
    inventory = "".join(f"{host.name}," for host in hosts)
    command = f"{COMMANDS[tool]} site.yml -i {inventory} --forks {len(hosts)}"
    output = controller.run("python3", "-c", TIMED, command, timeout=1800).stdout
    if changed is not None and re.findall(r"changed=(\d+)", output) != [str(changed)] * len(hosts):
        raise SystemExit(f"{command} should have changed {changed} on each host:\n{output}")
    return float(output.split()[-1])


def compare(controller: Host, hosts: list[Host], rounds: int) -> Figure:
    timed(controller, "trueup", hosts, None)
    for tool in COMMANDS:  # so that neither is timed on doing nothing; it also warms their caches
        for host in hosts:
            host.sh("echo tampered > /srv/app/14.conf")
        timed(controller, tool, hosts, 1)
    samples = [{tool: timed(controller, tool, hosts, 0) for tool in COMMANDS} for _ in range(rounds)]
    ours, theirs = (statistics.median(sample[tool] for sample in samples) for tool in COMMANDS)
    where = "one host" if len(hosts) == 1 else f"{len(hosts)} hosts"
    return speed_beside(f"{len(tasks())} tasks on {where}", ours, theirs, 50)


def figures(sizes: list[int], rounds: int) -> Iterator[Figure]:
    with Network() as network:
        controller = network.up("controller", peers=True)
        controller.write("/root/bench/ansible.cfg", ANSIBLE_CFG)
        controller.write("/root/bench/app.conf.j2", "{{ ansible_facts.hostname }}:{{ port }}\n")
        play = {"hosts": "all", "vars": {"port": 8080}, "tasks": tasks()}
        controller.write("/root/bench/site.yml", json.dumps([play]))
        hosts: list[Host] = []
        for count in sorted(sizes):
            for number in range(len(hosts), count):
                hosts.append(network.up_bare(f"web{number}"))
                hosts[-1].sh("apt-get install -y python3-apt")  # which Ansible needs
            yield compare(controller, hosts, rounds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--hosts", type=int, nargs="+", default=[1, 10])
    args = parser.parse_args()
    print_table(figures(args.hosts, args.rounds), "`ansible-playbook`")
