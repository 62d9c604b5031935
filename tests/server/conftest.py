import itertools

import pytest

from tools.server_rig import Server
from trueup.cli.main import main
from trueup.operations.local_fleet import LocalFleet

# Each stands for an operator's program, and does what a test puts in the folder beside it.
PROGRAMS = {
    "policy": 'cat > "$0.saw.$1"; test -e "$0.allows.$1"',
    "classifier": 'if test -e "$0.$1"; then . "$0.$1"; else echo "{}"; fi',
    "handler": 'cat >> "$0.saw"; echo >> "$0.saw"',
}
numbers = itertools.count()


class Site:
    """One test's own environment on the shared server. Nodes whose names end in its domain are in it."""

    def __init__(self, server):
        self.server, self.name = server, f"site{next(numbers)}"
        self.write("manifests/site.pp", "")
        server.api("PUT", "groups", self.name, rules=[f"trusted.domain = {self.name}"], environment=self.name)

    def write(self, path, content):
        return self.server.write(path, content, self.name)

    def node(self, host="node", **token_terms):
        return self.server.node(f"{host}.{self.name}", **token_terms)


@pytest.fixture(scope="session")
def plugged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugged")
    for name, script in PROGRAMS.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    (folder / "autosign.conf").write_bytes(b"\xef\xbb\xbf*.listed\r\n\r\n# *.commented\r\n")
    for mount in ("apps", "keys"):
        (folder / mount).mkdir()
        (folder / mount / "file").write_text(mount)
    return folder


@pytest.fixture(scope="session")
def server(tmp_path_factory, plugged):
    root = tmp_path_factory.mktemp("server")
    options = [
        *("--name", "config.auto", "--workers", "1", "--max-body", "1M"),
        *(
            "--autosign",
            "*.auto",
            "--autosign",
            f"{plugged}/autosign.conf",
            "--autosign",
            f"{plugged}/policy",
        ),
        *("--external-nodes", f"{plugged}/classifier"),
        *("--mount", f"apps={plugged}/apps", "--mount", f"keys={plugged}/keys"),
        *("--mount-allow", "keys=vault.*", "--mount-allow", "keys=pp_role=keeper"),
        *("--report-command", f"{plugged}/handler", "--report-on", "failed"),
    ]
    with LocalFleet(root) as fleet:
        shared = Server(fleet, root / "code", *options)
        yield shared
        assert "Traceback" not in shared.log


@pytest.fixture
def site(server):
    return Site(server)


@pytest.fixture
def fleet(tmp_path):
    with LocalFleet(tmp_path) as processes:
        yield processes


@pytest.fixture
def trueup(request, capsys, monkeypatch, tmp_path):
    """Runs a command in this process, by default for the shared server, and returns all that it printed."""
    (tmp_path / "none.toml").touch()
    monkeypatch.setenv("TRUEUP_CONFIG", str(tmp_path / "none.toml"))

    def run(*arguments, status=0, state_dir=None):
        state_dir = state_dir or request.getfixturevalue("server").state_dir
        actual = main([*map(str, arguments), "--state-dir", str(state_dir)])
        printed = "".join(capsys.readouterr())
        assert actual == status, printed
        assert "internal error" not in printed
        return printed

    return run
