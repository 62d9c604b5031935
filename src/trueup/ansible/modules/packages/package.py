"""The module `package`."""

from __future__ import annotations

from collections.abc import Mapping

from trueup.ansible.modules import table
from trueup.ansible.modules.arguments import Str, Strings, choice, default, flag, required
from trueup.ansible.modules.module import Module
from trueup.ansible.modules.task import Task
from trueup.model.diagnostics import UnsupportedError
from trueup.model.values import Json
from trueup.resources.types.package.declaration import Package

_MANAGERS = {"Debian": "apt", "RedHat": "dnf", "Suse": "zypper", "Archlinux": "pacman", "Alpine": "apk"}


def package_manager(task: Task) -> str:
    family = task.facts["os"]["family"]
    if family == "RedHat" and not task.which("dnf"):
        return "yum"
    return _MANAGERS.get(family, "portage" if family == "Gentoo" else "unknown")


def package_named(name: str, **parameters: Json) -> Package:
    """Those of one task are installed together or not at all."""
    return Package.build(name, parameters).but(all_or_none=True)


class AnyPackage(Module):
    """Hands all its arguments to `apt`, `dnf` or `apk`, whichever the host has."""

    name = required(Strings)
    state = default(Str, "present")
    use = default(Str, "auto")
    delegates = True

    def __init__(self, task: Task, given: Mapping[str, Json]) -> None:
        use = str(given.get("use") or "auto")
        name = table.resolve(package_manager(task) if use == "auto" else use)
        if name is None or name == "package":
            raise UnsupportedError("this host's package manager is not supported")
        passed = {key: value for key, value in given.items() if key != "use"}
        self._chosen = table.load(name)(task, {**task.call.defaults.get(name, {}), **passed})

    def run(self) -> None:
        self._chosen.run()


class Apk(Module):
    """Alpine's packages."""

    name = default(Strings, [])
    state = default(choice("absent", "installed", "latest", "present", "removed"), "present")
    update_cache = flag()
    no_cache = flag()
    repository = default(Strings, [])

    def run(self) -> None:
        repositories = [f"--repository={url}" for url in self.repository]
        self.task.options["apk"] = ["--no-cache"] * self.no_cache + repositories
        if self.update_cache and not self.task.check:
            self.task.run("apk", "update").check()
        ensure = "absent" if self.state == "removed" else self.state
        self.task.converge(*(package_named(name, ensure=ensure, provider="apk") for name in self.name))
