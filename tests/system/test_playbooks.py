"""Playbooks on real hosts: beside real Ansible, and nginx by push."""

import json
import shlex
from concurrent.futures import ThreadPoolExecutor

from tests.ansible.comparison import CALLBACK, CASES, END_STATE, RECORDED, RUNS, arguments
from tools.testbed import PROJECT, wait_until

SETTINGS = "ANSIBLE_PIPELINING=1 ANSIBLE_CALLBACK_PLUGINS=/callback ANSIBLE_STDOUT_CALLBACK=statuses"
WEB = ("web1", "web2", "web3")


def test_real_ansible_gives_what_was_recorded(network):
    """tests/ansible holds trueup to the same record."""
    peer = network.up("peer", peers=True, binds=[f"{CASES}:/cases", f"{CALLBACK}:/callback"])

    def play(name):
        work = peer.sh("mktemp -d").strip()
        tasks = peer.sh(
            f"cd /cases; {SETTINGS} ansible-playbook {shlex.join(arguments(name, work))}", status=None
        )
        return name, {"tasks": json.loads(tasks), "files": peer.sh(f"cd {work}; {END_STATE}").splitlines()}

    with ThreadPoolExecutor(2) as pool:
        assert dict(pool.map(play, RUNS)) == json.loads(RECORDED.read_text())
    peer.down()


def test_nginx_on_three_bare_hosts(network):
    controller = network.up("controller", binds=[f"{PROJECT}/examples/ansible:/playbook"])
    for name in WEB:
        network.up_bare(name)
    controller.write("/root/hosts", "[webservers]\nweb[1:3]\n")

    def reloads(*options, status):
        command = ["trueup", "push", "/playbook/nginx.yml", "-i", "/root/hosts", "--detailed-exitcodes"]
        return (
            controller.run(*command, *options, status=status)
            .stdout.partition("HANDLER")[2]
            .count("changed: ")
        )

    def serves(host, port):
        code = f"import urllib.request as u; print(u.urlopen('http://{host}:{port}').read().decode())"
        return f"{host} runs Debian" in controller.run("python3", "-c", code, status=None).stdout

    assert reloads(status=2) == 3
    wait_until(lambda: all(serves(name, 80) for name in WEB), "the pages")
    assert reloads(status=0) == 0
    assert reloads("-e", "http_port=8080", "--limit", "web2", status=2) == 1
    wait_until(lambda: serves("web2", 8080), "the new port")
