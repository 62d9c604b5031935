"""Throwaway Debian hosts with this checkout's trueup installed, for system tests and benchmarks."""

from __future__ import annotations

import fcntl
import hashlib
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
HOME = Path(os.environ.get("TESTBED_HOME") or "~/.cache/trueup-testbed").expanduser().resolve()
HOSTS = PROJECT / "tools/hosts"
HOST_PYTHON = "3.13"

_LAUNCHER = """\
#!/opt/trueup/bin/python
import sys
from trueup.cli.main import main
sys.exit(main())
"""
# The source is mounted read-only, so its bytecode goes to a folder that all hosts share.
_SOURCE_PATH = "/opt/trueup/src\nimport sys; sys.pycache_prefix = '/opt/trueup/bytecode'\n"

Result = subprocess.CompletedProcess[str]


class Network:
    """A private bridge and the hosts on it. As a context manager, it takes them all down at the end."""

    def __init__(self) -> None:
        self._environment = {**os.environ, "TESTBED_NET": f"net-{secrets.token_hex(4)}"}

    def __enter__(self) -> Network:
        return self

    def __exit__(self, *_: object) -> None:
        self.control("down", "--all")

    def up(self, name: str, *, peers: bool = False, binds: Iterable[str | Path] = ()) -> Host:
        """Boot a host. `peers` adds Puppet and the other peers; each of `binds` is `DIR[:TARGET]`."""
        arguments = ["--bind-rw", f"{_runtime()}:/opt/trueup", "--bind", f"{PROJECT}/src:/opt/trueup/src"]
        arguments += [word for bind in binds for word in ("--bind", str(bind))]
        self.control("up", name, *arguments, *(["--with", "peers"] if peers else []))
        host = Host(self, name)
        host.run("ln", "-s", "/opt/trueup/bin/trueup", "/usr/local/bin/trueup")
        return host

    def up_bare(self, name: str, *, binds: Iterable[str | Path] = ()) -> Host:
        """Boot a host that has no trueup."""
        self.control("up", name, *(word for bind in binds for word in ("--bind", str(bind))))
        return Host(self, name)

    def control(self, *arguments: str, stdin: str = "", status: int | Iterable[int] | None = 0) -> Result:
        done = subprocess.run(
            [HOSTS, *arguments],
            input=stdin.encode(errors="surrogateescape"),
            env=self._environment,
            capture_output=True,
            check=False,
        )
        # Decoded by hand, because text mode would turn CRLF into LF.
        out, err = (stream.decode(errors="surrogateescape") for stream in (done.stdout, done.stderr))
        if status is not None and done.returncode not in ([status] if isinstance(status, int) else status):
            raise AssertionError(f"{' '.join(arguments)}: exit {done.returncode}, not {status}\n{out}{err}")
        return subprocess.CompletedProcess(arguments, done.returncode, out, err)


@dataclass(frozen=True)
class Host:
    network: Network
    name: str

    @property
    def fqdn(self) -> str:
        return f"{self.name}.test"

    def run(
        self, *command: object, stdin: str = "", status: int | Iterable[int] | None = 0, timeout: int = 300
    ) -> Result:
        """Run a command as root. Fails unless it exits with `status`; None accepts any."""
        limited = ["timeout", "--foreground", "-s", "KILL", str(timeout), *map(str, command)]
        return self.network.control("exec", self.name, *limited, stdin=stdin, status=status)

    def sh(self, script: str, *, status: int | Iterable[int] | None = 0, timeout: int = 300) -> str:
        """Run a shell script that stops at its first failure, and return its output."""
        return self.run("bash", "-euc", script, status=status, timeout=timeout).stdout

    def read(self, path: str) -> str:
        return self.run("cat", path).stdout

    def write(self, path: str, text: str) -> None:
        self.run("sh", "-c", 'mkdir -p "${1%/*}/" && cat >"$1"', "sh", path, stdin=text)

    def apply(self, manifest: str, *options: str, status: int | Iterable[int] | None = 2) -> Result:
        """`trueup apply --detailed-exitcodes`: 0 means unchanged, 2 changed, 4 or 6 failed."""
        self.write("/root/manifest.pp", manifest)
        return self.run(
            "trueup", "apply", "/root/manifest.pp", "--detailed-exitcodes", *options, status=status
        )

    def down(self) -> None:
        self.network.control("down", self.name)


def wait_until(condition: Callable[[], object], what: str, seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {seconds:g} s in vain for {what}")
        time.sleep(0.2)


def dependency_wheels() -> Path:
    """A folder of the wheels that trueup needs on a host."""
    wanted = _project()["dependencies"]
    folder = _runtime() / "wheels"
    if not folder.exists():
        partial = tempfile.mkdtemp(dir=folder.parent)
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--dest", partial]
        choice = ["--python-version", HOST_PYTHON, "--only-binary=:all:", "--constraint", "constraints.txt"]
        subprocess.run([*download, *choice, *wanted], cwd=PROJECT, check=True)
        os.rename(partial, folder)
    return folder


def _project() -> dict:
    import tomllib  # here, because tests that also run on Python 3.9 use `wait_until`

    return tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]


def _runtime() -> Path:
    """A virtual environment for the hosts' Python, holding trueup's pinned dependencies."""
    project = _project()
    wanted = [*project["dependencies"], *project["optional-dependencies"]["postgresql"]]
    constraints = PROJECT / "constraints.txt"
    key = hashlib.sha256(repr(wanted).encode() + constraints.read_bytes()).hexdigest()[:12]
    runtime = HOME / f"runtime-{key}"
    HOME.mkdir(parents=True, exist_ok=True)
    with (HOME / "runtime.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (runtime / "pyvenv.cfg").exists():
            _build_runtime(runtime, ["--constraint", str(constraints), *wanted])
    return runtime


def _build_runtime(runtime: Path, requirements: list[str]) -> None:
    shutil.rmtree(runtime, ignore_errors=True)
    packages = runtime / f"lib/python{HOST_PYTHON}/site-packages"
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--target", str(packages)]
    subprocess.run(
        [*install, "--python-version", HOST_PYTHON, "--only-binary=:all:", *requirements], check=True
    )
    (packages / "trueup.pth").write_text(_SOURCE_PATH)
    for folder in ("bin", "src", "bytecode"):
        (runtime / folder).mkdir()
    (runtime / "bin/python").symlink_to("/usr/bin/python3")
    (runtime / "bin/trueup").write_text(_LAUNCHER)
    (runtime / "bin/trueup").chmod(0o755)
    (runtime / "pyvenv.cfg").write_text("home = /usr/bin\ninclude-system-site-packages = false\n")
