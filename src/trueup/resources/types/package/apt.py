"""Debian packages from repositories. A run that changes nothing starts apt only for `ensure => latest`."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

from trueup.host.commands import Command, Completed
from trueup.host.files import read_file
from trueup.model.diagnostics import TrueupError
from trueup.resources.types.package import dpkg_database, versions
from trueup.resources.types.package.declaration import Package
from trueup.resources.types.package.dpkg import Dpkg, conffile_option
from trueup.resources.types.package.manager import Installed, Step

# Else apt takes a name that it does not know for a regular expression.
_LITERAL_NAMES = ("-o", "APT::Cmd::Pattern-Only=true")
# apt reads more into other words: a final "-" means remove, and "?" or "~" starts a pattern.
_NAME = r"[A-Za-z0-9][A-Za-z0-9+._-]*(:[a-z0-9-]+)?(?<!-)"


class Apt(Dpkg):
    name = "apt"
    commands = ("apt-get", "apt-cache", "dpkg")

    @classmethod
    def preference(cls, facts: Mapping[str, Any]) -> int | None:
        return 3 if facts.get("os", {}).get("family") == "Debian" else 1

    def accepts_virtual(self, package: Package) -> bool:
        if package.allow_virtual is not None or package.ensure != "present":
            return bool(package.allow_virtual)
        # With no real package of that name, apt would only choose the same provider again on every run.
        return package.name not in self._candidates([package.name])

    def latest(self, packages: Sequence[Package]) -> Mapping[str, str]:
        names = {package.title: self._real_name(package) for package in packages if not package.source}
        candidates = self._candidates(list(names.values())) if names else {}
        offered = {title: candidates[name] for title, name in names.items() if name in candidates}
        return {**offered, **super().latest([package for package in packages if package.source])}

    def _real_name(self, package: Package) -> str:
        installed = self.find(package)
        return installed.name if installed else package.name

    def _candidates(self, names: Sequence[str]) -> dict[str, str]:
        return parse_policy(self._ask("policy", names))

    def _ask(self, question: str, names: Sequence[str]) -> str:
        return (
            self.context.run(Command(["apt-cache", *_LITERAL_NAMES, question, "--", *names])).check().stdout
        )

    def installation(self, package: Package, installed: Installed | None) -> Step:
        if not package.allowcdrom and re.search(
            rb"(?m)^[^#\n]*cdrom:", read_file("/etc/apt/sources.list") or b""
        ):
            raise TrueupError(
                "/etc/apt/sources.list names a CD-ROM, which apt would wait for; see 'allowcdrom'"
            )
        options = ["-o", f"DPkg::Options::={conffile_option(package)}"]
        if package.version:
            options.append("--allow-downgrades")
        if installed and installed.held and (package.version or package.mark):
            options.append("--allow-change-held-packages")
        command = self._apt_get(*options, *(package.install_options or ()), "install")
        return Step(command, [self._operand(package, installed)])

    def _operand(self, package: Package, installed: Installed | None) -> str:
        if package.source:
            return os.path.abspath(package.source)
        name = installed.name if installed else package.name
        if not re.fullmatch(_NAME, name):
            raise TrueupError(f"{name!r} is not the name of a Debian package")
        if not package.version:
            return name
        if versions.is_range(package.version):
            return f"{name}={self.choose(package, parse_madison(self._ask('madison', [name])))}"
        if package.version.endswith(("-", "+")) and package.version not in self._ask("madison", [name]):
            raise TrueupError(f"no version {package.version} of {name} is on offer")
        return f"{name}={package.version}"

    def removal(self, package: Package, installed: Installed) -> Step:
        if not installed.versions and installed.name in self.inventory():
            return super().removal(package, installed)  # only its configuration is left
        options = ["--allow-change-held-packages"] if installed.held else []
        action = "purge" if package.ensure == "purged" else "remove"
        return Step(self._apt_get(*options, *(package.uninstall_options or ()), action), [installed.name])

    def _apt_get(self, *arguments: str) -> list[str]:
        return [
            "apt-get",
            "-q",
            "-y",
            *_LITERAL_NAMES,
            "-o",
            f"DPkg::Lock::Timeout={self.lock_wait}",
            *arguments,
        ]

    def execute(self, argv: Sequence[str], secret: bool, stdin: bytes = b"") -> Completed:
        dpkg_database.wait_for_locks(["/var/cache/apt/archives/lock"], self.lock_wait)
        return super().execute(argv, secret, stdin)


def parse_policy(text: str) -> dict[str, str]:
    """The version that apt would install, for each package that has one."""
    return dict(re.findall(r"(?m)^(\S+):\n.*\n +Candidate: (?!\(none\))(\S+)", text))


def parse_madison(text: str) -> list[str]:
    return re.findall(r"(?m)^[^|]*\| *(\S+) *\|.* Packages$", text)
