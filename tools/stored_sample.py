"""Records all that this version of trueup stores, as a sample that every later one must open.

`python -m tools.stored_sample` works a small site on a throwaway host, and writes
tests/stored/VERSION.tar.xz. The keys in it guard nothing.
"""

import hashlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import time
from contextlib import closing
from pathlib import Path

from tools.server_rig import Node, Server
from tools.testbed import PROJECT, Network
from trueup import __version__
from trueup.operations.local_fleet import LocalFleet

ROOT = Path("/srv/sample")
NODE = "web1.example.com"
LONG = "5000d"  # what is checked against the real clock must outlast the project's interest in this version
BUCKETED = b"kept in the bucket\n"
BUCKET_ROUTE = f"/puppet/v3/file_bucket_file/sha256/{hashlib.sha256(BUCKETED).hexdigest()}"
# TLS goes by the real clock, and a machine that tests may have one that is behind this machine's.
BACKDATING = "from trueup.pki import authority; authority.CLOCK_SKEW = authority.timedelta(days=1500)"
PASSING_TABLES = {"plan_parcels"}  # empty but for moments

# /proc/self/cwd lets a stored catalog manage whichever folder the test runs it in.
CODE = {
    "manifests/site.pp": """
        file { '/proc/self/cwd/motd': source => 'puppet:///modules/site/motd' }
        file { '/proc/self/cwd/secret': content => Sensitive('hunter2') }
        file { '/proc/self/cwd/paused': content => 'as in the code' }
        @@notify { "greetings from ${trusted['certname']}": }
    """,
    "modules/site/files/motd": "Grüße\r\n",
    "modules/site/lib/facter/sample.rb": "Facter.add(:sample) { setcode { 'from a plugin' } }",
    "cookbooks/site/metadata.rb": "name 'site'",
    "cookbooks/site/recipes/default.rb": """
        node.normal['runs'] = (node['runs'] || 0) + 1
        file('/proc/self/cwd/cooked') { content(node['runs'] > 1 ? 'again' : 'first') }
    """,
}
# Its refresh fails, and so stays owed, until `ready` exists.
OWING = """
    file { '/proc/self/cwd/conf': content => 'new' }
    ~> exec { 'reload': command => '/bin/mv ready reloaded', refreshonly => true }
"""
LISTINGS = {
    "nodes": ("name", "", "/facts", "/catalog", "/classification"),
    "reports": ("id", ""),
    "plans": ("id", ""),
    "rollouts": ("id", ""),
    "jobs": ("id", ""),
    "groups": ("name", ""),
}
OTHER_ROUTES = (
    "drift",
    "deployments",
    "protections",
    "freeze",
    "certificates",
    "tokens",
    "operators",
    "audit",
)


def agent_arguments(address: str) -> list[str]:
    return ["agent", "--server", address, "--certname", NODE, "--external-dir", "/nonexistent"]


class Site:
    def __init__(self, fleet: LocalFleet) -> None:
        self.fleet = fleet
        self.commit("control", CODE)
        options = ("--repository", str(ROOT / "control"), "--autosign", NODE, "--certificate-lifetime", LONG)
        self.server = Server(fleet, None, *options)

    def trueup(self, where: str, *arguments: str, status: int = 0) -> str:
        done = self.fleet.run(where, *arguments)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def commit(self, repository: str, files: dict[str, str]) -> None:
        for name, text in files.items():
            (ROOT / repository / name).parent.mkdir(parents=True, exist_ok=True)
            (ROOT / repository / name).write_bytes(text.encode())
        git = (
            "git",
            "-C",
            ROOT / repository,
            "-c",
            "user.name=sample",
            "-c",
            "user.email=sample@example.com",
        )
        for command in ("init -q --template= -b production", "add -A", "commit -qm change"):
            subprocess.run([*git, *command.split()], check=True)

    def work_the_fleet(self) -> None:
        self.trueup("server", "groups", "set", "web", "--pin", NODE, "--run-list", "site")
        self.fleet.start("node", agent_arguments(self.server.address))
        self.fleet.wait_until(lambda: "connected" in self.trueup("server", "nodes"), "the agent")
        self.trueup("server", "run", "echo done", "--on", NODE)
        self.trueup("server", "rollout", "protect", "production", "--soak", "1s")
        self.commit("control", {"manifests/more.pp": "file { '/proc/self/cwd/more': content => 'more' }"})
        self.trueup("server", "deploy")
        self.trueup("server", "rollout", "status", "production", "--wait")
        self.trueup("server", "plan", "production~1", "production")
        Path("motd").write_text("tampered\n")
        self.fleet.wait_until(lambda: "tampered" in self.trueup("server", "drift", "--diff"), "the repair")
        self.fleet.stop("node")
        self.trueup("server", "rollout", "freeze", "--reason", "holidays")

    def hand_out_credentials(self) -> dict[str, str]:
        Node(self.server, "waiting.example.com").submit()
        for name in ("stock", "revoked"):
            node = self.server.node(f"{name}.example.com")
            node.request("PUT", BUCKET_ROUTE, BUCKETED)
            node.save(ROOT / f"{name}.pem")
        self.trueup("server", "ca", "revoke", "revoked.example.com")
        self.server.console_link()
        return {
            "operator": self.server.api("PUT", "operators", "reader", role="viewer")["token"],
            "enrolment": self.server.api("POST", "tokens", name="new.example.com")["token"],
        }

    def answers(self) -> dict[str, object]:
        found = {route: self.server.api("GET", route) for route in (*LISTINGS, *OTHER_ROUTES)}
        for listing, (key, *parts) in LISTINGS.items():
            for route in (
                f"{listing}/{item[key]}{part}" for item in found[listing]["items"] for part in parts
            ):
                found[route] = self.server.api("GET", *route.split("/"))
        return found

    def leave_work_on_the_node(self) -> None:
        self.trueup("node", *agent_arguments(self.server.address), "--once")
        self.trueup("node", "pause", "--for", "30d", "--reason", "incident", "File[/proc/self/cwd/paused]")
        self.trueup("node", "apply", "-e", OWING, status=1)

    def lock_modules(self) -> None:
        self.commit("module", {"manifests/init.pp": "class locked {}"})
        self.commit("locked", {"Puppetfile": "mod 'locked', git: '../module', branch: 'production'"})
        subprocess.run(["trueup", "modules", "install"], cwd=ROOT / "locked", check=True)
        self.commit("module", {"manifests/init.pp": "class locked { fail('newer than the lock') }"})
        shutil.rmtree(ROOT / "locked/modules")


def empty_tables() -> set[str]:
    with closing(sqlite3.connect(ROOT / "state/server/server/trueup.db")) as database:
        tables = [name for (name,) in database.execute("select name from sqlite_master where type = 'table'")]
        return {name for name in tables if not database.execute(f"select 1 from {name}").fetchone()}


def record() -> None:
    (ROOT / "managed").mkdir(parents=True)
    os.chdir(ROOT / "managed")
    os.environ["FACTER_MOUNTPOINTS"] = "none"  # they would name folders of the machine beneath
    with LocalFleet(ROOT) as fleet:
        site = Site(fleet)
        site.work_the_fleet()
        tokens = site.hand_out_credentials()
        fleet.wait_until(lambda: "silent" in site.trueup("server", "nodes"), "the line to be missed")
        deadline = time.monotonic() + 600
        while (empty := empty_tables() - PASSING_TABLES) and time.monotonic() < deadline:
            time.sleep(1)
        assert not empty, f"the sample has nothing in {empty}"
        notes = {"time": time.time(), "tokens": tokens, "answers": site.answers()}
        site.trueup("server", "database", "backup", str(ROOT / "backup.db"))
        site.server.stop()
        site.leave_work_on_the_node()
        site.lock_modules()
    (ROOT / "notes.json").write_text(json.dumps(notes, indent=1))


def keep(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    """Logs and caches are no stored format."""
    name = Path(member.name)
    return None if name.suffix == ".log" or name.name in ("cache", "parsed") else member


if __name__ == "__main__":
    if sys.argv[1:] == ["on-the-host"]:
        record()
        with tarfile.open("/sample.tar.xz", "w:xz") as archive:
            archive.add(ROOT, ".", filter=keep)
    else:
        with Network() as network:
            host = network.up("sample", binds=[f"{PROJECT}/tools:/opt/recorder/tools"])
            host.sh("apt-get install -qq git")
            host.write("/opt/recorder/sitecustomize.py", BACKDATING)
            recorder = "/opt/trueup/bin/python -m tools.stored_sample on-the-host"
            host.sh(f"PYTHONPATH=/opt/recorder {recorder}", timeout=900)
            sample = host.read("/sample.tar.xz").encode(errors="surrogateescape")
        (PROJECT / f"tests/stored/{__version__}.tar.xz").write_bytes(sample)
