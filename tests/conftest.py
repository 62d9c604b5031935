import os
import socket

import pytest
from hypothesis import HealthCheck, settings

# Every run tries the same examples, and a busy machine fails none of them.
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture
def nobody_home():
    """An address on loopback where nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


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
