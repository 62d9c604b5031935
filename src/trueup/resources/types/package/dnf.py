"""RPM packages from repositories."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from trueup.host.commands import Command
from trueup.model.diagnostics import TrueupError
from trueup.resources.types.package import versions
from trueup.resources.types.package.declaration import Package
from trueup.resources.types.package.manager import TRANSACTION_TIMEOUT, Installed, Step
from trueup.resources.types.package.rpm import Rpm

_UPDATES_EXIST = 100
_REPOSITORY_OPTIONS = ("--enablerepo=", "--disablerepo=", "--disableexcludes=", "--repo=", "--setopt=")
_ARCHITECTURE = r"\.(noarch|i[3-6]86|x86_64|aarch64|armv7hl|ppc64(le)?|s390x?|riscv64)$"


class Dnf(Rpm):
    name = "dnf"
    commands = ("dnf", "rpm")

    @classmethod
    def preference(cls, facts: Mapping[str, Any]) -> int | None:
        return 2

    def latest(self, packages: Sequence[Package]) -> Mapping[str, str]:
        option_sets = {_repository_options(package) for package in packages if not package.source}
        updates = {options: self._list("check-update", *options) for options in option_sets}
        newest = dict(super().latest([package for package in packages if package.source]))
        for package in packages:
            if not package.source and (installed := self.find(package)):
                listed = updates[_repository_options(package)]
                if best := versions.newest(
                    listed.get(package.name) or listed.get(installed.name, ()), self.compare
                ):
                    newest[package.title] = best
        return newest

    def _list(self, *arguments: str) -> dict[str, list[str]]:
        done = self.context.run(Command([self.name, "-q", "-y", *arguments], TRANSACTION_TIMEOUT))
        return parse_listing((done if done.status == _UPDATES_EXIST else done.check()).stdout)

    def installation(self, package: Package, installed: Installed | None) -> Step:
        version = package.version
        if version and versions.is_range(version) and not package.source:
            offered = self._list("list", "--showduplicates", *_repository_options(package), package.name)
            version = self.choose(package, offered.get(package.name, ()))
        action = "install"
        if installed and not package.install_only:
            is_older = version and all(self.compare(present, version) > 0 for present in installed.versions)
            action = "downgrade" if is_older else "upgrade"
        # Without these, a name that is not on offer may be passed over with a successful exit.
        strict = ["--setopt=strict=1"] if self.name == "dnf" else ["--setopt=skip_missing_names_on_install=0"]
        command = [self.name, "-y", *strict, *(package.install_options or ()), action]
        return Step(command, [package.source or _specification(package.name, version)])

    def removal(self, package: Package, installed: Installed) -> Step:
        if package.ensure == "absent":  # which, as in Puppet, fails rather than take dependents along
            return super().removal(package, installed)
        exact = package.name if package.name in self.inventory() else installed.name
        return Step([self.name, "-y", *(package.uninstall_options or ()), "remove"], [exact])


class Yum(Dnf):
    name = "yum"
    commands = ("yum", "rpm")

    @classmethod
    def preference(cls, facts: Mapping[str, Any]) -> int | None:
        return 1


def _repository_options(package: Package) -> tuple[str, ...]:
    joined = re.sub(
        r"(--(?:enablerepo|disablerepo|disableexcludes))\0", r"\1=", "\0".join(package.install_options or ())
    )
    return tuple(option for option in joined.split("\0") if option.startswith(_REPOSITORY_OPTIONS))


def _specification(name: str, version: str | None) -> str:
    if not version:
        return name
    if re.search(r"\s", version):
        raise TrueupError(f"{version!r} is not a version")
    architecture = re.search(_ARCHITECTURE, name)
    return (
        f"{name[: architecture.start()]}-{version}{architecture[0]}" if architecture else f"{name}-{version}"
    )


def parse_listing(text: str) -> dict[str, list[str]]:
    """Versions by name and by name.arch. A long name pushes the rest of its row onto the next line."""
    rows = re.findall(r"(?m)^(\S+)\.(\w+)\s+(\S+-\S+)\s", re.split(r"(?m)^Obsoleting", text)[0])
    listed: dict[str, list[str]] = {}
    for name, architecture, version in rows:
        for key in (name, f"{name}.{architecture}") if architecture != "src" else ():
            listed.setdefault(key, []).append(version)
    return listed
