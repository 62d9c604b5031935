import os

import pytest

from tests.engine.harness import Node


@pytest.fixture
def node(tmp_path):
    return Node(str(tmp_path / "state"))


@pytest.fixture
def fake_programs(tmp_path, monkeypatch):
    """Puts shell scripts first on PATH. Returns a function that lists the calls made to them."""
    folder, log = tmp_path / "bin", tmp_path / "calls"
    folder.mkdir()
    log.touch()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def install(scripts):
        for name, script in scripts.items():
            (folder / name).write_text(f'#!/bin/sh\ncd {tmp_path}\necho "{name} $*" >>calls\n{script}\n')
            (folder / name).chmod(0o755)
        return lambda: log.read_text().splitlines()

    return install
