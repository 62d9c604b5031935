"""Ten hosts with real nginx: a bad commit stops at the canary, and a good one reaches all."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tools.testbed import wait_until

WEBS = [f"web{number}" for number in range(10)]
CANARY, OTHERS = WEBS[4], [*WEBS[:4], *WEBS[5:]]
SITE = """
file { '/etc/nginx/nginx.conf': source => 'puppet:///modules/web/nginx.conf' }
~> service { 'nginx': ensure => running }
"""
CONFIG = "pid /run/nginx.pid; events {{}} http {{ server {{ listen 80; {} }} }}\n"
HEALTHY = "test ! -e /run/hold && bash -c ': < /dev/tcp/localhost/80'"
ASK = """
import sys, urllib.request
for name in sys.argv[1:]:
    print(urllib.request.urlopen(f"http://{name}.test").read().decode())
"""
KILL = "systemctl kill --signal=KILL --kill-whom=main trueup-server"
UNIT = """
[Service]
Type=notify
ExecStart=trueup server --repository /srv/control --autosign *.test --workers 1
Restart=always
"""


class Site:
    def __init__(self, server, webs):
        self.server, self.webs = server, webs

    def commit(self, directive):
        self.server.write("/srv/control/modules/web/files/nginx.conf", CONFIG.format(directive))
        git = "git -C /srv/control -c user.name=test -c user.email=test@example.com"
        return self.server.sh(f"{git} add --all; {git} commit -qm change; {git} rev-parse HEAD").strip()

    def ask(self, command):
        return json.loads(self.server.sh(f"trueup {command} --json", status=(0, 1)))

    def roll_out(self, directive, *, crash_before=None):
        """The server is killed as the canary gets the commit, and again as the rollout widens or turns back.

        The health check of the host `crash_before` keeps the rollout from ending until then.
        """
        commit = self.commit(directive)
        if crash_before:
            self.webs[crash_before].sh("touch /run/hold")
        self.server.sh("trueup deploy")
        if crash_before:
            for cue in ("is rolling|is returning", "wave [23] of|is returning"):
                self.server.sh(f"grep -qE '{cue}' <(trueup rollout status production --wait 2>&1); {KILL}")
                self.server.sh("until trueup deploy --list; do sleep 0.3; done")
            self.webs[crash_before].sh("rm /run/hold")
        return commit, self.ask("rollout status production --wait")

    def answers(self):
        return set(self.server.run("python3", "-c", ASK, *WEBS).stdout.split())

    def nodes_that_ran(self, commit):
        reports = self.ask("reports --last 500")
        return {report["node"].removesuffix(".test") for report in reports if report["code_id"] == commit}


@pytest.fixture(scope="module")
def site(network):
    def boot(name):
        host = network.up(name)
        if name in WEBS:
            # A tenth of the time that installing takes, and the code starts the service anyway.
            host.sh("for package in /srv/repo/nginx{,-common}_*.deb; do dpkg --extract $package /; done")
        return host

    server = network.up("server")
    with ThreadPoolExecutor(4) as pool:
        webs = pool.map(boot, WEBS)
        server.sh("apt-get install -y git; git init --initial-branch production /srv/control")
        server.write("/srv/control/manifests/site.pp", SITE)
        server.write("/etc/systemd/system/trueup-server.service", UNIT)
        site = Site(server, dict(zip(WEBS, webs, strict=True)))
        site.commit("return 200 first;")
        server.sh("systemctl start trueup-server")
        list(
            pool.map(lambda web: web.sh("systemd-run trueup agent --server server.test"), site.webs.values())
        )
    wait_until(
        lambda: sum(bool(node["report_at"]) for node in site.ask("nodes")) == 10, "the first runs", 300
    )
    server.sh(f"trueup groups set canaries --names {CANARY}.test")
    policy = ["--canary=canaries", "--waves=50%", "--soak=0", "--timeout=4m", "--health-timeout=4m"]
    server.run("trueup", "rollout", "protect", "production", *policy, "--health-check", HEALTHY)
    return site


@pytest.mark.parametrize("crash", [False, True])
def test_a_commit_that_breaks_nginx_reaches_only_the_canary(site, crash):
    before = site.answers()
    commit, rollout = site.roll_out(f"retrun 200 {crash};", crash_before=crash and CANARY)
    assert rollout["state"] == "halted", rollout
    assert f"{CANARY}.test failed: Service[nginx]" in rollout["reason"]
    assert [wave["counts"] for wave in rollout["waves"]] == [
        {"returned": 1},
        {"untouched": 4},
        {"untouched": 5},
    ]
    assert site.answers() == before
    assert site.nodes_that_ran(commit) == {CANARY}
    for name in OTHERS:
        site.webs[name].run("grep", "-rq", commit, "/var/lib/trueup", status=1)
    site.webs[CANARY].sh("journalctl --unit nginx | grep retrun")
    assert site.ask("deploy")[0]["action"] == "held"


@pytest.mark.parametrize("crash", [False, True])
def test_a_good_commit_reaches_all_ten(site, crash):
    commit, rollout = site.roll_out(f"return 200 good-{crash};", crash_before=crash and WEBS[-1])
    assert rollout["state"] == "done", rollout
    assert site.answers() == {f"good-{crash}"}
    assert site.nodes_that_ran(commit) == set(WEBS)
    checks = [
        job["counts"] for job in site.ask("jobs list") if job["started_by"] == f"rollout {rollout['id']}"
    ]
    assert checks == [{"ok": 5}, {"ok": 4}, {"ok": 1}]
