"""An agent is killed at random moments of enrolling and of running. The next run mends all of it."""

import os
import random
import signal
import time

import pytest

from tools.server_rig import Server
from trueup.operations.local_fleet import LocalFleet

KILLS = int(os.environ.get("AGENT_KILLS", "6"))
FILES = 30
SITE = """
Integer[1, {files}].each |$n| {{
  file {{ "{host}/files/${{n}}": source => 'puppet:///modules/site/text', notify => Exec['reload'] }}
}}
file {{ '{host}/fact': content => $facts['synced'] }}
exec {{ 'reload':
  command => 'cat files/* > $$ && mv $$ loaded', provider => shell, cwd => '{host}', refreshonly => true,
}}
"""


class Site:
    def __init__(self, fleet, folder):
        self.fleet, self.host, self.dice = fleet, folder / "host", random.Random(0)
        self.server = Server(
            fleet, folder / "code", "--autosign=true", "--workers=1", "--console-listen=127.0.0.1:0"
        )
        self.server.write("manifests/site.pp", SITE.format(host=self.host, files=FILES))
        (self.host / "files").mkdir(parents=True)

    def release(self, version):
        self.server.write("modules/site/files/text", text_of(version))
        self.server.write("modules/site/facts.d/synced.txt", f"synced={version}\n")

    def run(self, name, *options):
        """Returns the seconds that it took."""
        started = time.monotonic()
        done = self.fleet.run(name, *self._arguments(name), *options)
        assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stdout + done.stderr
        return time.monotonic() - started

    def kill_within(self, seconds, name, *options):
        self.fleet.start(name, [*self._arguments(name), *options])
        time.sleep(self.dice.uniform(seconds / 3, seconds))  # before that, Python is starting
        self.fleet.send_signal(name, signal.SIGKILL)
        self.fleet.stop(name)
        assert "Traceback" not in self.fleet.output(name)

    def _arguments(self, name):
        return ["agent", "--once", "--server", self.server.address, "--certname", name, "--wait-for-lock=1m"]


def text_of(version):
    return f"version {version}\n" * 5000


@pytest.fixture
def site(tmp_path):
    with LocalFleet(tmp_path) as fleet:
        yield Site(fleet, tmp_path)


def test_an_enrolment_can_always_be_finished(site):
    seconds = site.run("unharmed", "--enrol-only")
    for number in range(KILLS // 2):
        site.kill_within(seconds, f"node{number}", "--enrol-only")
        site.run(f"node{number}", "--enrol-only")
    assert len(site.server.items("certificates")) >= KILLS // 2 + 1


def test_no_file_is_torn_and_no_refresh_is_lost(site):
    site.release(0)
    site.run("node")
    site.release(1)
    seconds = site.run("node")
    for version in range(2, 2 + KILLS):
        site.release(version)
        site.kill_within(seconds, "node")
        managed = [site.host / "files" / str(number) for number in range(1, FILES + 1)]
        assert {file.read_text() for file in managed} <= {text_of(version - 1), text_of(version)}
        site.run("node")
        assert sorted((site.host / "files").iterdir()) == sorted(managed)
        assert (site.host / "loaded").read_text() == text_of(version) * FILES
        assert (site.host / "fact").read_text() == str(version)
