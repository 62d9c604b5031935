"""Ruby's gems."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from trueup.host.commands import Command
from trueup.model.diagnostics import TrueupError
from trueup.resources.types.package import versions
from trueup.resources.types.package.declaration import Package
from trueup.resources.types.package.manager import Installed, PackageManager, Step


class Gem(PackageManager):
    name = "gem"
    lacks = PackageManager.lacks - {"command"}

    @classmethod
    def preference(cls, facts: Mapping[str, Any]) -> int | None:
        return None

    def compare(self, left: str, right: str) -> int:
        return versions.compare_gem(left, right)

    def take_inventory(self, command: str | None) -> Mapping[str, Installed]:
        if not self.context.which(command or "gem"):
            return {}  # the run may be about to install Ruby
        return parse_list(self.context.run(Command([command or "gem", "list", "--local"])).check().stdout)

    def latest(self, packages: Sequence[Package]) -> Mapping[str, str]:
        return {package.title: self._newest(package) for package in packages}

    def _newest(self, package: Package) -> str:
        if file := _file(package):
            return self._version_in(file, package)
        argv = [package.command or "gem", "list", "--remote", *_repository(package), "--exact", package.name]
        listed = parse_list(self.context.run(Command(argv, secret=bool(package.sensitive))).check().stdout)
        if package.name not in listed:
            raise TrueupError(f"no gem {package.name} is on offer")
        return listed[package.name].versions[0]

    def _version_in(self, file: str, package: Package) -> str:
        argv = [package.command or "gem", "specification", file, "version"]
        answer = self.context.run(Command(argv, secret=bool(package.sensitive))).check().stdout
        if found := re.search(r"""(?m)^version: ['"]?([\w.]+)""", answer):
            return found[1]
        raise TrueupError(f"cannot learn the version of {package.name} in its 'source'")

    def batches(self, resource: Package) -> bool:
        return False  # gem has no transactions, and takes only one --version

    def installation(self, package: Package, installed: Installed | None) -> Step:
        command = [package.command or "gem", "install", "--no-document", *_repository(package)]
        if package.version:
            clauses = (f"{sign} {version}".strip() for sign, version in versions.clauses(package.version))
            command.append(f"--version={', '.join(clauses)}")
        # Options come last, since they may end in `--` and arguments for an extension's build.
        return Step(command, [_file(package) or package.name, *(package.install_options or ())])

    def removal(self, package: Package, installed: Installed) -> Step:
        command = [package.command or "gem", "uninstall", "--executables", "--all"]
        return Step(command, [installed.name, *(package.uninstall_options or ())])


def _file(package: Package) -> str | None:
    path = (package.source or "").removeprefix("file://")
    return path if path and "://" not in path else None


def _repository(package: Package) -> list[str]:
    return [f"--source={package.source}"] if package.source and not _file(package) else []


def parse_list(text: str) -> dict[str, Installed]:
    """Lines such as `json (2.9.1 x86_64-linux, default: 2.7.2)`."""
    rows = re.findall(r"(?m)^(\S+) \((.+)\)$", text.replace("default: ", ""))
    return {
        name: Installed(name, [entry.split()[0] for entry in listed.split(", ")]) for name, listed in rows
    }
