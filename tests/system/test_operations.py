"""Three web hosts behind a real haproxy: bootstrap, and rolling restarts by SSH and by agents."""

import json
import shutil
import sys

import pytest

from tools.testbed import dependency_wheels, wait_until
from trueup import __version__
from trueup.operations.wheels import gather_wheels

WEBS = ("web1.test", "web2.test", "web3.test")
SERVE = "systemd-run --unit=app python3 -m http.server 8000 --directory /srv"
# With no checks and no retries, only draining keeps requests from a host that is down.
HAPROXY = """
global
  stats socket /run/lb.sock level admin
listen web
  mode http
  bind :80
  retries 0
  timeout connect 30s
  timeout client 30s
  timeout server 30s
""" + "".join(f"  server {name} {name}:8000\n" for name in WEBS)
BALANCE = """#!/usr/bin/python3
import os, socket, sys, time
def ask(command):
    with socket.socket(socket.AF_UNIX) as link:
        link.connect("/run/lb.sock")
        link.sendall(f"{command}\\n".encode())
        return link.makefile().read()
name = os.environ["TRUEUP_TARGET"]
ask(f"set server web/{name} state {sys.argv[1]}")
while sys.argv[1] == "drain" and f"web,{name},0,0,0," not in ask("show stat"):
    time.sleep(0.02)
"""
# Asks without a pause while a command runs, and prints the command's status and the answers.
UNDER_LOAD = """
import collections, http.client, json, subprocess, sys, time
command, answers = subprocess.Popen(sys.argv[1:], stdout=2), collections.Counter()
while command.poll() is None:
    link = http.client.HTTPConnection("localhost")
    link.request("GET", "/")
    with link.getresponse() as reply:
        reply.read()
    link.close()
    answers[reply.status] += 1
    time.sleep(0.02)
print(json.dumps([command.returncode, answers]))
"""
DRAINING = ["--before-on", "lb.test=balance drain", "--after-on", "lb.test=balance ready"]
HEALTHY = "bash -c ': < /dev/tcp/localhost/8000'"
TRANSPORTS = {"ssh": ["-i", f"lb.test,{','.join(WEBS)}", "--limit", "web*"], "agents": ["--on", "web*"]}


@pytest.fixture(scope="module")
def balancer(network):
    host = network.up("lb")
    host.write(
        "/srv/code/environments/production/manifests/site.pp", "file { '/srv/managed': content => 'yes' }"
    )
    host.write("/usr/local/bin/balance", BALANCE)
    host.sh("chmod +x /usr/local/bin/balance; apt-get install -y haproxy")
    host.sh("systemd-run --service-type=notify trueup server --code /srv/code --autosign 'web[12].test'")
    token = host.sh("trueup ca token --name lb.test").strip()
    host.sh(f"systemd-run trueup agent --server lb.test --token {token}")
    return host


@pytest.fixture(scope="module")
def bootstrap(network, balancer, tmp_path_factory):
    """Runs from outside, with an operator's token."""
    folder = tmp_path_factory.mktemp("bootstrap")
    shutil.copytree(dependency_wheels(), folder / "wheels")
    gather_wheels(None, folder / "wheels")  # leaves trueup's own wheel there
    (folder / "ca.pem").write_text(balancer.read("/var/lib/trueup/server/ca.pem"))
    token = balancer.sh("trueup operators add installer --role operator").strip()

    def run(*more, server="lb.test", status=0):
        access = ["--api=lb.test", f"--api-token={token}", f"--api-ca={folder}/ca.pem"]
        words = ["bootstrap", "-i", "web3,", "--domain=test", f"--server={server}", *access, *more]
        words.append(f"--wheels={folder}/wheels")
        return network.control("hub", sys.executable, "-m", "trueup", *words, status=status).stdout

    run.wheels = folder / "wheels"
    return run


@pytest.fixture(scope="module")
def webs(network, balancer, bootstrap):
    hosts = [network.up("web1"), network.up("web2"), network.up_bare("web3")]
    for host in hosts:
        host.sh(SERVE)
    hosts[2].sh("hostname web3.claimed.test")  # which must not get into its certificate
    for host in hosts[:2]:
        host.sh("systemd-run trueup agent --server lb.test")
    assert "installed, enrolled, configured, wrote the unit, started" in bootstrap()
    balancer.write("/etc/haproxy/haproxy.cfg", HAPROXY)
    balancer.sh("systemctl restart haproxy")
    wait_until(lambda: balancer.sh("trueup nodes").count("connected") == 4, "the agents")
    return hosts


def pids(hosts, unit="app"):
    return [host.sh(f"systemctl show --value -p MainPID {unit}") for host in hosts]


def under_load(balancer, *words):
    done = balancer.run("python3", "-c", UNDER_LOAD, "trueup", "run", *words, "--batch=1")
    return (*json.loads(done.stdout), done.stderr)


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_a_rolling_restart_drops_no_request(balancer, webs, transport):
    before = pids(webs)
    restart = ["systemctl restart app", "--health-check", HEALTHY, *DRAINING, *TRANSPORTS[transport]]
    status, answers, output = under_load(balancer, *restart)
    assert (status, list(answers)) == (0, ["200"]), output
    assert all(old != new for old, new in zip(before, pids(webs), strict=True))


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_a_failed_health_check_leaves_the_rest_untouched(balancer, webs, transport):
    before = pids(webs[1:])
    stop = ["systemctl stop app", "--health-check", HEALTHY, "--health-timeout=2", *DRAINING]
    status, answers, output = under_load(balancer, *stop, *TRANSPORTS[transport])
    assert (status, list(answers)) == (1, ["200"]), output
    assert "1 unhealthy: web1.test; 2 skipped" in output
    assert pids(webs[1:]) == before

    balancer.sh("TRUEUP_TARGET=web1.test balance ready")
    ask = "python3 -c 'import urllib.request as u; [u.urlopen(\"http://localhost\") for _ in range(6)]'"
    assert "503" in balancer.sh(f"{ask} 2>&1", status=1), "undrained, a host that is down does drop requests"
    webs[0].sh(SERVE)
    wait_until(lambda: webs[0].run("sh", "-c", HEALTHY, status=None).returncode == 0, "web1")


def test_a_bootstrapped_agent_is_at_work_and_its_token_is_spent(balancer, webs):
    wait_until(lambda: webs[2].sh("cat /srv/managed", status=None) == "yes", "its first run")
    assert webs[2].sh("systemctl is-enabled trueup-agent") == "enabled\n"
    assert json.loads(balancer.sh("trueup ca tokens --json")) == []
    webs[2].sh("rm /srv/managed")
    balancer.run("trueup", "run", "--converge", "-i", "web3,")
    assert webs[2].read("/srv/managed") == "yes"


def test_an_upgrade_restarts_the_agent_only_once_a_new_release_is_whole(webs, bootstrap):
    def agent():
        return pids(webs[2:], "trueup-agent")

    before = agent()
    assert "up to date" in bootstrap()
    [needed] = bootstrap.wheels.glob("jeepney-*.whl")
    aside = needed.rename(needed.with_suffix(".aside"))
    assert "jeepney" in bootstrap(status=1)
    assert agent() == before
    aside.rename(needed.with_name(needed.name.replace("-py3-", "-1-py3-")))  # another build of it
    assert "installed, started" in bootstrap()
    assert agent() != before


def test_a_unit_that_was_linked_by_hand_is_replaced_by_a_copy(webs, bootstrap):
    unit = "/etc/systemd/system/trueup-agent.service"
    webs[2].sh(f"systemctl disable trueup-agent; mv {unit} /opt; systemctl enable /opt/trueup-agent.service")
    assert "wrote the unit" in bootstrap()
    assert webs[2].sh("rm /opt/trueup-agent.service; systemctl is-enabled trueup-agent") == "enabled\n"


def test_a_rebuilt_host_gets_its_name_back_only_when_that_is_asked_for(webs, bootstrap):
    webs[2].sh("systemctl stop trueup-agent; rm -r /var/lib/trueup /etc/trueup")
    assert "add --replace" in bootstrap(status=1)
    assert "cannot reach web1.test" in bootstrap("--replace", server="web1.test", status=1)
    assert "enrolled" in bootstrap("--replace"), "the mistyped server is forgotten"


def test_without_wheels_only_dependencies_come_from_the_hosts_index(network, tmp_path):
    """trueup is in no public index, so whatever has its name in one is a stranger's."""
    index = shutil.copytree(dependency_wheels(), tmp_path / "index")
    (index / "trueup-99.0-py3-none-any.whl").write_text("pip would fail on this")
    host = network.up_bare("plain", binds=[f"{index}:/index"])
    host.write("/etc/pip.conf", "[global]\nno-index = true\nfind-links = /index\n")
    network.control("hub", sys.executable, "-m", "trueup", "bootstrap", "-i", "plain,", "--install-only")
    assert host.sh("trueup --version") == f"trueup {__version__}\n"
    host.down()


def test_root_becomes_another_user_where_there_is_no_sudo(network):
    host = network.up_bare("lean")
    assert host.sh("command -v sudo", status=1) == ""
    words = ["run", "id -un", "-i", "lean,", "--become", "--become-user", "65534"]
    assert "nobody" in network.control("hub", sys.executable, "-m", "trueup", *words).stdout
    host.down()
