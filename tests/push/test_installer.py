"""Which releases a host keeps. tests/system/test_operations.py makes real installations."""

import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from trueup.push.node import installer


@pytest.fixture
def host(tmp_path, monkeypatch):
    """Its /opt is a link, and its agent runs the release `a`."""
    (disk := tmp_path / "disk").mkdir()
    (tmp_path / "opt").symlink_to(disk)
    built = []

    def build(release, *_):
        built.append(Path(release).name)
        Path(release, "bin").mkdir(parents=True, exist_ok=True)

    def install(release):
        return installer.install({"wheels": release}, SimpleNamespace(unpacked=str))["changed"]

    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setattr(os, "umask", int)
    for name, place in (("RELEASES", "opt"), ("PROGRAM", "bin/trueup"), ("_IDENTITY", "identity")):
        monkeypatch.setattr(installer, name, str(tmp_path / place))
    monkeypatch.setattr(installer, "_SERVER_STATE", str(tmp_path / "server"))
    monkeypatch.setattr(installer, "_build", build)
    monkeypatch.setattr(installer, "_agent_command", lambda: f"{disk}/a/bin/python" if built else "")
    return SimpleNamespace(install=install, built=built, kept=lambda: sorted(p.name for p in disk.glob("?")))


def test_the_release_in_use_is_not_installed_again(host):
    assert [host.install("a"), host.install("a")] == [True, False]


def test_the_release_that_the_agent_runs_is_neither_removed_nor_rebuilt(host):
    for release in "abcd":
        host.install(release)
    assert host.kept() == ["a", "c", "d"]
    host.install("a")
    assert host.built == list("abcd")


def test_the_installation_that_a_server_runs_from_is_left_alone(host, tmp_path):
    (tmp_path / "server").mkdir()
    (tmp_path / "bin").mkdir()
    (program := tmp_path / "bin/trueup").write_text("the server's")
    assert not host.install("a")
    assert program.read_text() == "the server's"
