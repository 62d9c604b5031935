"""Alpine's packages. Reading starts no program."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from trueup.host.commands import Command
from trueup.host.files import read_file
from trueup.resources.triggers import PathChanged
from trueup.resources.types.package import versions
from trueup.resources.types.package.declaration import Package
from trueup.resources.types.package.manager import Installed, PackageManager, Step

_LOCK_WAIT = ("--wait", "300")


class Apk(PackageManager):
    name = "apk"
    commands = ("apk",)

    database = "/lib/apk/db/installed"

    def watch(self, resource: Package) -> list[PathChanged]:
        return [PathChanged("/lib/apk/db/installed")]

    @classmethod
    def preference(cls, facts: Mapping[str, Any]) -> int | None:
        return 1

    def compare(self, left: str, right: str) -> int:
        # apk's order is rpm's, once its prerelease suffixes are written in rpm's way.
        left, right = (re.sub("_(?=alpha|beta|pre|rc)", "~", version) for version in (left, right))
        return versions.compare_rpm(left, right)

    def take_inventory(self, command: str | None) -> Mapping[str, Installed]:
        text = (read_file(self.database) or b"").decode(errors="replace")
        return {
            name: Installed(name, [version]) for name, version in re.findall(r"(?m)^P:(.+)\nV:(.+)", text)
        }

    def latest(self, packages: Sequence[Package]) -> Mapping[str, str]:
        offered = self._offered([package.name for package in packages])
        newest = {p.title: versions.newest(offered.get(p.name, ()), self.compare) for p in packages}
        return {title: version for title, version in newest.items() if version}

    def _offered(self, names: Sequence[str]) -> dict[str, list[str]]:
        text = self.context.run(Command(["apk", "policy", *names])).check().stdout
        sections = re.findall(r"(?m)^(\S+) policy:\n((?: .*\n?)*)", text)
        return {name: re.findall(r"(?m)^  (\S+):$", section) for name, section in sections}

    def installation(self, package: Package, installed: Installed | None) -> Step:
        operand = package.source or package.name
        if package.version and not package.source:
            operand += "=" + self.choose(package, self._offered([package.name]).get(package.name, ()))
        upgrade = ["--upgrade"] if package.ensure == "latest" else []
        return Step(["apk", *_LOCK_WAIT, "add", *upgrade, *(package.install_options or ())], [operand])

    def removal(self, package: Package, installed: Installed) -> Step:
        purge = ["--purge"] if package.ensure == "purged" else []
        return Step(["apk", *_LOCK_WAIT, "del", *purge, *(package.uninstall_options or ())], [installed.name])
