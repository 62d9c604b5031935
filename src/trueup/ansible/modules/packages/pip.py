"""The module `pip`."""

from __future__ import annotations

import os
import re
import shlex
import sys

from trueup.ansible.modules.arguments import Path, Str, Strings, Umask, choice, default, flag, optional
from trueup.ansible.modules.module import Module
from trueup.ansible.modules.packages.package import package_named
from trueup.host.commands import Command
from trueup.model.diagnostics import TrueupError

_PINNED = r"([A-Za-z0-9][\w.-]*)(?:==([\w.!+]+))?"
_ACTIONS = {
    "absent": ["uninstall", "--yes"],
    "forcereinstall": ["install", "--upgrade", "--force-reinstall"],
    "latest": ["install", "--upgrade"],
    "present": ["install"],
}


class Pip(Module):
    """Python packages. Check mode foresees names and pinned versions, and counts all else as a change."""

    name = optional(Strings)
    version = optional(Str)
    requirements = optional(Str)
    state = default(choice(*_ACTIONS), "present")
    executable = optional(Path)
    virtualenv = optional(Path)
    virtualenv_command = default(Path, "virtualenv")
    virtualenv_python = optional(Str)
    virtualenv_site_packages = flag()
    extra_args = default(Str, "")
    editable = flag()
    chdir = optional(Path)
    umask = optional(Umask)
    break_system_packages = flag()
    exclusive = (("name", "requirements"), ("executable", "virtualenv"))

    def run(self) -> None:
        self.need_one_of("name", "requirements")
        self.result.update(
            {key: self.values[key] for key in ("name", "version", "state", "requirements", "virtualenv")}
        )
        if self.break_system_packages:
            self.task.variables["PIP_BREAK_SYSTEM_PACKAGES"] = "1"
        wanted, pip = self._requirements(), self._pip()
        pins = [match for each in wanted if (match := re.fullmatch(_PINNED, each))]
        special = self.requirements or self.extra_args or self.editable or self.umask is not None
        if special or len(pins) < len(wanted) or self.state not in ("absent", "present"):
            self._leave_to(pip, wanted)
            return
        ensures = {pin[1]: pin[2] if pin[2] and self.state == "present" else self.state for pin in pins}
        self.task.converge(
            *(
                package_named(name, ensure=ensure, provider="pip", command=pip)
                for name, ensure in ensures.items()
            )
        )

    def _requirements(self) -> list[str]:
        """A list given as text was split at each comma, even in `django>1,<2` or `a[b,c]`."""
        wanted: list[str] = []
        for part in filter(None, map(str.strip, self.name or ())):
            if wanted and (part[0] in "<>=!~" or wanted[-1].count("[") > wanted[-1].count("]")):
                wanted[-1] += f",{part}"
            else:
                wanted.append(part)
        if self.version and len(wanted) != 1:
            raise TrueupError("'version' goes with a single name")
        sign = "==" if self.version and self.version[0].isdigit() else ""
        return [each + sign + (self.version or "") for each in wanted]

    def _pip(self) -> str:
        if not self.virtualenv:
            pip = self.executable or "pip3"
            if not self.task.which(pip):
                raise TrueupError(f"{pip} was not found")
            return pip
        folder = os.path.join(self.chdir or "", self.virtualenv)
        if not os.path.exists(f"{folder}/bin/activate"):
            argv = shlex.split(self.virtualenv_command)
            if self.virtualenv_python and "venv" in argv:
                raise TrueupError("venv takes no 'virtualenv_python'", hint="start venv with that Python")
            argv += ["--system-site-packages"] * self.virtualenv_site_packages
            argv += [] if "venv" in argv else [f"-p{self.virtualenv_python or sys.executable}"]
            self.task.perform(f"{folder}: created", lambda: self._start([*argv, folder]))
        return f"{folder}/bin/pip"

    def _start(self, argv: list[str]) -> str:
        done = self.task.run_command(Command(argv, None, cwd=self.chdir, umask=self.umask, keep_locale=True))
        self.result.update(stdout=done.stdout, stderr=done.stderr)
        return done.check().stdout

    def _leave_to(self, pip: str, wanted: list[str]) -> None:
        """Only pip can tell whether there is anything to do, and only by doing it."""
        argv = [pip, *_ACTIONS[self.state], *shlex.split(self.extra_args)]
        argv += [word for each in wanted for word in [*["--editable"] * self.editable, each]]
        argv += ["--requirement", self.requirements] if self.requirements else []
        self.result["cmd"] = argv
        if self.task.check or re.search("Successfully (un)?installed", self._start(argv)):
            self.result["changed"] = True
