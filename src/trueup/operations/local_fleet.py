"""A real server and real agents as processes on loopback, each with its own folder."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from trueup.host.commands import without_settings
from trueup.model.diagnostics import TrueupError

_PATIENCE = 60  # seconds


class LocalFleet:
    """A context manager that ends all its processes. It reads none of this machine's trueup settings."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        settings = root / "trueup.toml"
        settings.touch()
        self._environment = without_settings(os.environ)
        self._environment |= {"TRUEUP_CONFIG": str(settings), "XDG_CACHE_HOME": str(root / "cache")}

    def __enter__(self) -> "LocalFleet":
        return self

    def __exit__(self, *_: object) -> None:
        for name in reversed(list(self._processes)):
            self.stop(name)

    def state_dir(self, name: str) -> Path:
        return self._root / "state" / name

    def start_server(
        self, code: Path | None, *options: str, name: str = "server", listen: str = "127.0.0.1:0"
    ) -> str:
        """Returns its address once it is ready."""
        address = self.state_dir(name) / "server" / "address"
        address.unlink(missing_ok=True)
        self.start(name, ["server", *(["--code", str(code)] if code else []), "--listen", listen, *options])
        self.wait_until(address.exists, "the server to start")
        return address.read_text().strip()

    def start(self, name: str, arguments: list[str], variables: Mapping[str, str] = {}) -> None:
        with self._log(name).open("ab") as log:
            self._processes[name] = subprocess.Popen(
                _command(arguments),
                env=self._environment_of(name) | dict(variables),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C is for the caller, which then stops them in order
            )

    def run(
        self, name: str, *arguments: str, variables: Mapping[str, str] = {}
    ) -> subprocess.CompletedProcess[str]:
        """Run a command to its end, on the state folder of the server or agent `name`."""
        return subprocess.run(
            _command(list(arguments)),
            env=self._environment_of(name) | dict(variables),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=_PATIENCE,
            check=False,
        )

    def pid(self, name: str) -> int:
        return self._processes[name].pid

    def send_signal(self, name: str, number: int) -> None:
        self._processes[name].send_signal(number)

    def stop(self, name: str) -> int:
        process = self._processes.pop(name)
        process.terminate()
        try:
            return process.wait(_PATIENCE)
        except subprocess.TimeoutExpired:
            process.kill()
            return process.wait()

    def output(self, name: str) -> str:
        return self._log(name).read_text(errors="replace")

    def wait_until(self, condition: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            for name, process in self._processes.items():
                if process.poll() is not None:
                    raise TrueupError(f"{name} ended while waiting for {what}:\n{self.output(name)}")
            if time.monotonic() > deadline:
                logs = "\n".join(f"{name}:\n{self.output(name)}" for name in self._processes)
                raise TrueupError(f"waited {_PATIENCE} s in vain for {what}\n{logs}")
            time.sleep(0.05)

    def _log(self, name: str) -> Path:
        return self._root / f"{name}.log"

    def _environment_of(self, name: str) -> dict[str, str]:
        return self._environment | {"TRUEUP_STATE_DIR": str(self.state_dir(name))}


def _command(arguments: list[str]) -> list[str]:
    # -P keeps the current folder, which may be anyone's, off the import path.
    return [sys.executable, "-P", "-m", "trueup", *arguments]
