"""Python packages."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from trueup.host.commands import Command
from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.resources.types.package import versions
from trueup.resources.types.package.declaration import Package
from trueup.resources.types.package.manager import Installed, PackageManager, Step

_VERSION_CONTROL = ("git+", "hg+", "svn+", "bzr+")
_NO_SUCH_VERSION = "999999!0"


class Pip(PackageManager):
    name = "pip"
    lacks = PackageManager.lacks - {"command"}

    programs: Sequence[str] = ("pip", "pip3")

    @classmethod
    def preference(cls, facts: Mapping[str, Any]) -> int | None:
        return None

    def _pip(self, command: str | None, *arguments: str) -> list[str]:
        program = command or next(filter(self.context.which, self.programs), self.programs[0])
        return [program, "--disable-pip-version-check", *arguments]

    def compare(self, left: str, right: str) -> int:
        return versions.compare_pip(left, right)

    def take_inventory(self, command: str | None) -> Mapping[str, Installed]:
        argv = self._pip(command, "list", "--format=freeze")
        if not self.context.which(argv[0]):
            return {}  # the run may be about to install pip
        rows = re.findall(r"(?m)^([^=\s]+)===?(\S+)$", self.context.run(Command(argv)).check().stdout)
        return {_canonical(name): Installed(name, [version]) for name, version in rows}

    def find(self, package: Package) -> Installed | None:
        if package.source and package.ensure == "latest":
            raise UnsupportedError(
                "pip cannot tell the latest version of a 'source': set 'ensure' to a version or a commit"
            )
        installed = self.inventory(package.command).get(_canonical(package.name))
        if installed and not self.can_verify(package):
            frozen = self.context.run(Command(self._pip(package.command, "freeze"))).check().stdout
            commits = re.findall(rf"(?mi)^{re.escape(installed.name)} @ \S+@(\w+)", frozen)
            return installed._replace(versions=[*installed.versions, *commits])
        return installed

    def can_verify(self, package: Package) -> bool:
        """Not where `ensure` names a branch, a tag or a commit."""
        return not (package.version and (package.source or "").startswith(_VERSION_CONTROL))

    def latest(self, packages: Sequence[Package]) -> Mapping[str, str]:
        newest = {p.title: versions.newest(self._offered(p), self.compare) for p in packages}
        return {title: version for title, version in newest.items() if version}

    def _offered(self, package: Package) -> list[str]:
        """Asks for a version that cannot exist: only `install` takes all the options that choose an index."""
        options = package.install_options or []
        argv = self._pip(package.command, "install", *options, f"{package.name}=={_NO_SUCH_VERSION}")
        done = self.context.run(Command(argv, secret=bool(package.sensitive)))
        listed = re.search(r"from versions: (?!none)([^)]+)\)", done.stderr)
        if not listed:
            raise TrueupError(f"cannot learn the versions of {package.name}: {done.complaint}")
        return [v for v in listed[1].split(", ") if "--pre" in options or not re.search(r"[abc]|dev", v)]

    def installation(self, package: Package, installed: Installed | None) -> Step:
        upgrade = ["--upgrade"] if package.ensure == "latest" else []
        command = self._pip(package.command, "install", "--quiet", *upgrade, *(package.install_options or ()))
        return Step(command, [_requirement(package)])

    def removal(self, package: Package, installed: Installed) -> Step:
        options = package.uninstall_options or ()
        return Step(self._pip(package.command, "uninstall", "--yes", "--quiet", *options), [installed.name])


class Pip2(Pip):
    name = "pip2"
    programs = ("pip2",)


class Pip3(Pip):
    name = "pip3"
    programs = ("pip3",)


def _canonical(name: str) -> str:
    """As PEP 503 has it, and without extras."""
    return re.sub(r"[-_.]+", "-", name.partition("[")[0]).lower()


def _requirement(package: Package) -> str:
    if package.source and package.source.startswith(_VERSION_CONTROL):
        return f"{package.source}{'@' + package.version if package.version else ''}#egg={package.name}"
    clauses = versions.clauses(package.version or "")
    spellings = {"": "==", "=": "==", "~>": "~="}
    return package.source or package.name + ",".join(spellings.get(sign, sign) + v for sign, v in clauses)
