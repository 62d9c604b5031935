"""A host's part in `trueup bootstrap`.

Each release is a virtual environment of its own, and one link says which is in use. So an installation
that fails half way leaves the running agent as it was.
"""

from __future__ import annotations

import glob
import json
import os
import re
import shutil
import sys

from trueup.host.commands import Command, Completed, run, which
from trueup.host.files import Permissions, read_file, replace_file
from trueup.host.locks import locked
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Json
from trueup.push.node.serving import Controller

RELEASES = "/opt/trueup/releases"
PROGRAM = "/usr/local/bin/trueup"
SETTINGS = "/etc/trueup/trueup.toml"
SERVICE = "trueup-agent.service"

_IDENTITY = "/var/lib/trueup/agent/ssl/summary.json"
_SERVER_STATE = "/var/lib/trueup/server"
_PYTHONS = ("python3", "python3.14", "python3.13", "python3.12", "python3.11")
_INSTALL_SECONDS = 1800.0


def install(payload: Json, controller: Controller) -> Json:
    if os.geteuid() != 0:
        raise TrueupError("installing the agent needs root: use --become, or log in as root")
    os.umask(0o022)
    releases = os.path.realpath(RELEASES)  # so that its paths compare with those that links lead to
    os.makedirs(releases, exist_ok=True)
    release = os.path.join(releases, payload["wheels"])
    wanted, former = os.path.join(release, "bin", "trueup"), os.path.realpath(PROGRAM)
    if os.path.isdir(_SERVER_STATE) and os.path.isfile(former) and not former.startswith(f"{releases}/"):
        wanted = former  # a server runs from this installation, which may have extras that ours lacks
    with locked(os.path.join(releases, ".lock"), what="another installation"):
        if former != wanted:
            in_use = _agent_command()
            if not in_use.startswith(f"{release}/"):
                _build(release, controller.unpacked(payload["wheels"]), payload)
            os.symlink(wanted, link := os.path.join(release, "link"))
            os.makedirs(os.path.dirname(PROGRAM), exist_ok=True)
            run(Command(["mv", "--force", "--no-target-directory", link, PROGRAM])).check()
            for other in glob.glob(os.path.join(glob.escape(releases), "*")):
                if not any(path.startswith(f"{other}/") for path in (wanted, former, in_use)):
                    shutil.rmtree(other)
    return {
        "changed": former != wanted,
        "certname": json.loads(read_file(_IDENTITY) or b"{}").get("data", {}).get("certname"),
    }


def start_agent(payload: Json) -> Json:
    done = []
    settings = read_file(SETTINGS) or b""
    configured = re.search(rb"(?m)^(\xef\xbb\xbf)?\s*\[agent\]", settings)
    if payload["token"]:
        enrol = [PROGRAM, "agent", "--enrol-only", "--certname", payload["name"]]
        servers = [] if configured else ["--server", ",".join(payload["servers"])]
        run(Command([*enrol, *servers], env={"TRUEUP_TOKEN": payload["token"]})).check()
        done.append("enrolled")
    if not configured:  # only now, or a mistyped server would outlast the next try
        section = f"[agent]\nserver = {json.dumps(payload['servers'])}\n"
        os.makedirs(os.path.dirname(SETTINGS), exist_ok=True)
        replace_file(SETTINGS, settings + (b"\n" if settings else b"") + section.encode())
        done.append("configured")
    unit = f"/etc/systemd/system/{SERVICE}"
    if os.path.islink(unit):  # it leads into an installation made by hand, which may now be removed
        _systemctl("disable", "--no-reload", SERVICE).check()
    if read_file(unit) != payload["unit"].encode():
        replace_file(unit, payload["unit"].encode(), Permissions(0o644))
        _systemctl("daemon-reload").check()
        done.append("wrote the unit")
    _systemctl("enable", SERVICE).check()
    if done or not _agent_command().startswith(os.path.dirname(os.path.realpath(PROGRAM))):
        _systemctl("restart", SERVICE).check()
        done.append("started")
    return {"done": done}


def agent_runs(payload: Json) -> bool:
    return _systemctl("is-active", SERVICE).ok


def agent_log(payload: Json) -> str:
    return run(Command(["journalctl", "--unit", SERVICE, "--lines=10", "--output=cat"])).stdout.strip()


def _agent_command() -> str:
    """It starts with the Python of the agent's release. Empty if no agent runs."""
    if not which("systemctl"):
        return ""
    pid = _systemctl("show", "--value", "--property=MainPID", SERVICE).stdout.strip() or "0"
    return os.fsdecode(read_file(f"/proc/{pid}/cmdline") or b"")


def _systemctl(*arguments: str) -> Completed:
    return run(Command(["systemctl", *arguments], timeout=_INSTALL_SECONDS))


def _build(release: str, wheels: str, payload: Json) -> None:
    """With a wheel of pip, it needs none of the packages in which distributions keep pip and ensurepip."""
    pip_wheels = glob.glob(os.path.join(glob.escape(wheels), "pip-*.whl"))
    python = os.path.join(release, "bin", "python")
    pip = [os.path.join(pip_wheels[0], "pip")] if pip_wheels else ["-m", "pip"]
    sources = ["--find-links", wheels, *(["--no-index"] if payload["offline"] else [])]
    package = os.path.join(wheels, payload["package"])

    def step(*argv: str) -> Completed:
        return run(Command(argv, timeout=_INSTALL_SECONDS, cwd="/"))

    try:
        step(_python(), "-m", "venv", "--clear", *(["--without-pip"] if pip_wheels else []), release).check()
        installed = step(python, *pip, "install", "--quiet", "--no-compile", *sources, package)
        if not installed.ok:
            raise _pip_failure(installed, offline=payload["offline"])
        step(os.path.join(release, "bin", "trueup"), "agent", "--help").check()
    except TrueupError:
        shutil.rmtree(release, ignore_errors=True)
        raise


def _pip_failure(pip: Completed, *, offline: bool) -> TrueupError:
    missing = re.search(r"No matching distribution found for (\S+)", pip.stderr)
    if not missing:
        return TrueupError(pip.complaint)
    if offline:
        return TrueupError(f"--wheels has no {missing[1]} that fits this host's Python and processor")
    return TrueupError(f"pip found no {missing[1]}: if the host cannot reach a package index, use --wheels")


def _python() -> str:
    check = "import sys; sys.exit(sys.version_info < (3, 11))"
    for program in (sys.executable, *map(which, _PYTHONS)):
        if program and run(Command([program, "-c", check])).ok:
            return program
    raise TrueupError("the agent needs Python 3.11 or later, and the host has none")
