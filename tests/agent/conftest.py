import json
import tempfile
from pathlib import Path

import pytest

from trueup.operations.local_fleet import LocalFleet


class Site:
    """A real server on loopback, and agents that each manage the folder in their `root` fact."""

    def __init__(self, root, fleet):
        self.root, self.fleet = root, fleet
        self.code = root / "code"
        self.write("manifests/site.pp", "")
        self.address = fleet.start_server(self.code, "--autosign", "*.auto")

    def write(self, name, text, environment="production"):
        path = self.code / "environments" / environment / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def folder(self, node):
        (self.root / node).mkdir(exist_ok=True)
        return self.root / node

    def arguments(self, node, server=None):
        return [
            "agent",
            "--server",
            server or self.address,
            "--certname",
            node,
            "--external-dir",
            "/nonexistent",
        ]

    def pull(self, node, *options, status, server=None):
        arguments = [*self.arguments(node, server), "--once", "--detailed-exitcodes", *options]
        done = self.fleet.run(node, *arguments, variables={"FACTER_root": str(self.folder(node))})
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def operate(self, *arguments):
        done = self.fleet.run("server", *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def reports(self, node):
        return json.loads(self.operate("reports", node, "--json"))


@pytest.fixture(scope="module")
def site():
    # Not pytest's own folder: a server started by root compiles as a user who cannot enter that.
    with tempfile.TemporaryDirectory() as folder, LocalFleet(Path(folder)) as fleet:
        Path(folder).chmod(0o755)
        yield Site(Path(folder), fleet)
