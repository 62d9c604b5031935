"""The demo: a server and three agents converge, a tampered file is repaired, and a change arrives."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from trueup.model.diagnostics import TrueupError
from trueup.operations.local_fleet import LocalFleet

_CODE = Path(__file__).with_name("demo_code")
_NODES = ("web1.demo", "web2.demo", "db1.demo")
_VICTIM = _NODES[0]


class Audience(NamedTuple):
    heading: Callable[[str], None]
    text: Callable[[str], None]
    linger: Callable[[], object] | None  # returns when the user has seen enough


def run_demo(audience: Audience) -> None:
    with tempfile.TemporaryDirectory(prefix="trueup-demo-") as folder, LocalFleet(Path(folder)) as fleet:
        demo = _Demo(Path(folder), fleet, audience)
        demo.converge(demo.start_server())
        demo.tamper()
        demo.change_code()
        if audience.linger:
            demo.invite()
            audience.linger()
    audience.heading("Stopped everything, and removed the temporary folder")


class _Demo:
    def __init__(self, root: Path, fleet: LocalFleet, audience: Audience) -> None:
        self._root = root
        self._fleet = fleet
        self._audience = audience

    def start_server(self) -> str:
        self._audience.heading(f"Starting a server, with everything under {self._root}")
        code = shutil.copytree(_CODE, self._root / "code")
        # A server started by root compiles as another user, who must be able to read the code.
        for path in (self._root, code, *code.rglob("*")):
            path.chmod(0o755 if path.is_dir() else 0o644)
        address = self._fleet.start_server(code, "--autosign", "*.demo")
        self._audience.text(f"It has made a CA, and listens on {address}.")
        return address

    def converge(self, address: str) -> None:
        self._audience.heading("Starting three agents, each with its own folder")
        for node in _NODES:
            folder = self._root / node
            folder.mkdir()
            arguments = ["agent", "--server", address, "--certname", node]
            self._fleet.start(
                node, [*arguments, "--external-dir", str(folder)], {"FACTER_demo_root": str(folder)}
            )
        for node in _NODES:
            first_run = self._next_correction(node, 0)
            self._audience.text(f"{node}: {first_run.splitlines()[-1]}")
        self._show_command("nodes", "--wait", "50s")

    def tamper(self) -> None:
        config = self._root / _VICTIM / "etc/web.conf"
        self._audience.heading(f"Editing {config} behind the agent's back")
        seen = len(self._fleet.output(_VICTIM))
        config.write_text(config.read_text().replace("8080", "6666"))
        self._audience.text(self._next_correction(_VICTIM, seen))
        self._fleet.wait_until(lambda: "6666" in self._fleet.run("server", "drift").stdout, "the report")
        self._show_command("drift", "--no-diff")
        self._show_command("reports", _VICTIM, "--limit", "1")

    def change_code(self) -> None:
        self._audience.heading("Changing the port in the code's data")
        seen = len(self._fleet.output(_VICTIM))
        data = self._root / "code/environments/production/data/common.yaml"
        data.write_text(data.read_text().replace("8080", "8443"))
        self._audience.text(self._next_correction(_VICTIM, seen))

    def invite(self) -> None:
        self._audience.heading("The fleet keeps running, so try it from another terminal")
        self._audience.text(
            f"Change a node's files:  {self._root}/{_VICTIM}\n"
            f"Change the code:        {self._root}/code/environments/production\n"
            f"See what happened:      trueup drift --state-dir {self._fleet.state_dir('server')}\n"
            "Press Enter to stop."
        )

    def _next_correction(self, node: str, start: int) -> str:
        """What the agent printed, after `start`, for its next run that changed something."""

        def correction() -> str | None:
            lines: list[str] = []
            for line in self._fleet.output(node)[start:].splitlines():
                lines = [] if line.startswith("corrected 0 ") else [*lines, line]
                if lines and line.startswith("corrected "):
                    return "\n".join(lines)
            return None

        self._fleet.wait_until(correction, f"{node} to correct something")
        return (correction() or "").replace(f"{self._root}/", "")

    def _show_command(self, *arguments: str) -> None:
        self._audience.heading(f"$ trueup {' '.join(arguments)}")
        done = self._fleet.run("server", *arguments)
        if done.returncode:
            raise TrueupError(f"trueup {arguments[0]} failed: {done.stderr}")
        self._audience.text(done.stdout.rstrip().replace(f"{self._root}/", ""))
