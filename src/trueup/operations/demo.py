"""The demo: a server and three agents converge, a tampered file is repaired, and changes roll out."""

import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from trueup.host.commands import Command, run
from trueup.model.diagnostics import TrueupError
from trueup.operations.local_fleet import LocalFleet
from trueup.server.client import ApiClient

_CODE = Path(__file__).with_name("demo_code") / "environments/production"
_NODES = ("web1.demo", "web2.demo", "db1.demo")
_VICTIM = _NODES[0]
_TEMPLATE = "modules/site/templates/web.conf.erb"


class Audience(NamedTuple):
    heading: Callable[[str], None]
    text: Callable[[str], None]
    linger: Callable[[], object] | None  # returns when the user has seen enough


def run_demo(audience: Audience) -> None:
    if not shutil.which("git"):
        raise TrueupError("the demo needs git", hint="install it; rollouts move between its commits")
    with tempfile.TemporaryDirectory(prefix="trueup-demo-") as folder, LocalFleet(Path(folder)) as fleet:
        demo = _Demo(Path(folder), fleet, audience)
        demo.converge(demo.start_server())
        demo.tamper()
        demo.roll_out_a_bad_change()
        demo.roll_out_a_good_change()
        demo.show_console()
        if audience.linger:
            demo.invite()
            audience.linger()
    audience.heading("Stopped everything, and removed the temporary folder")


class _Demo:
    def __init__(self, root: Path, fleet: LocalFleet, audience: Audience) -> None:
        self._root = root
        self._code = root / "control"
        self._fleet = fleet
        self._audience = audience

    def start_server(self) -> str:
        self._audience.heading(f"Starting a server, with everything under {self._root}")
        shutil.copytree(_CODE, self._code)
        self._git("init", "--initial-branch", "production")
        self._commit("Describe the site")
        address = self._fleet.start_server(None, "--repository", str(self._code), "--autosign", "*.demo")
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

    def roll_out_a_bad_change(self) -> None:
        self._show_command("rollout", "protect", "production", "--soak", "1s")
        self._audience.heading("Committing a typing error that the web server will refuse")
        self._edit(_TEMPLATE, "'workers' =>", "'wrokers' =>")
        self._commit("Tidy the web server's configuration")
        self._roll_out(status=1)

    def roll_out_a_good_change(self) -> None:
        self._audience.heading("Committing the correction, and a new port")
        self._edit(_TEMPLATE, "'wrokers' =>", "'workers' =>")
        self._edit("data/common.yaml", "8080", "8443")
        self._commit("Move to port 8443")
        self._roll_out(status=0)

    def show_console(self) -> None:
        state_dir = self._fleet.state_dir("server")
        link = ApiClient.local(str(state_dir)).call("POST", "console", "links")["url"]
        self._audience.heading(f"The console is at {link.partition('/login')[0]}")
        self._audience.text(
            f"Log in:  {link}\n"
            f"The link works once; `trueup console --state-dir {state_dir}` makes another.\n"
            "Your browser will warn that it does not know the demo's CA."
        )

    def invite(self) -> None:
        self._audience.heading(
            "The fleet keeps running, so visit the console, or try it from another terminal"
        )
        self._audience.text(
            f"Change a node's files:  {self._root}/{_VICTIM}\n"
            f"Commit a change:        {self._code}\n"
            f"Roll it out:            trueup deploy --state-dir {self._fleet.state_dir('server')}\n"
            "Press Enter to stop."
        )

    def _roll_out(self, *, status: int) -> None:
        self._show_command("deploy")
        self._show_command("rollout", "status", "production", "--wait", status=status)

    def _edit(self, name: str, old: str, new: str) -> None:
        file = self._code / name
        file.write_text(file.read_text().replace(old, new))
        self._audience.text(f"{name}: {old} becomes {new}".replace(" =>", ""))

    def _commit(self, message: str) -> None:
        self._git("add", "--all")
        self._git("-c", "user.name=demo", "-c", "user.email=demo@example.com", "commit", "--message", message)

    def _git(self, *arguments: str) -> None:
        # The user's own settings could ask for a signature, or name another repository.
        own = dict.fromkeys(name for name in os.environ if name.startswith("GIT_"))
        plain = own | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        run(Command(["git", "-C", str(self._code), *arguments], env=plain)).check()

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

    def _show_command(self, *arguments: str, status: int = 0) -> None:
        self._audience.heading(f"$ trueup {' '.join(arguments)}")
        done = self._fleet.run("server", *arguments)
        if done.returncode != status:
            raise TrueupError(f"trueup {arguments[0]} ended unexpectedly:\n{done.stdout}{done.stderr}")
        self._audience.text(done.stdout.rstrip().replace(f"{self._root}/", ""))
