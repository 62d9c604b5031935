"""RPM packages from files."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from trueup.host.commands import Command, Completed
from trueup.resources.triggers import PathChanged
from trueup.resources.types.package import versions
from trueup.resources.types.package.declaration import Package
from trueup.resources.types.package.manager import Installed, PackageManager, Step, required_source

_FORMAT = r"%{NAME} %|EPOCH?{%{EPOCH}:}|%{VERSION}-%{RELEASE} %{ARCH}\n"


class Rpm(PackageManager):
    name = "rpm"
    commands: ClassVar[Sequence[str]] = ("rpm",)

    def watch(self, resource: Package) -> list[PathChanged]:
        # Not the whole folder: merely reading the database writes to the other files in it.
        return [PathChanged(f"/var/lib/rpm/{name}") for name in ("Packages", "Packages.db", "rpmdb.sqlite")]

    @classmethod
    def preference(cls, facts: Mapping[str, Any]) -> int | None:
        return None

    def compare(self, left: str, right: str) -> int:
        return versions.compare_rpm(left, right)

    def take_inventory(self, command: str | None) -> Mapping[str, Installed]:
        return parse_packages(self._query("--all").check().stdout)

    def _query(self, *arguments: str, secret: bool = False) -> Completed:
        argv = ["rpm", "--query", "--nosignature", "--nodigest", "--queryformat", _FORMAT, *arguments]
        return self.context.run(Command(argv, secret=secret))

    def find(self, package: Package) -> Installed | None:
        real = super().find(package)
        if real or package.allow_virtual is False:
            return real
        providers = self._query("--whatprovides", package.name)
        return self.inventory().get(providers.stdout.split()[0]) if providers.ok else None

    def latest(self, packages: Sequence[Package]) -> Mapping[str, str]:
        return {package.title: self._version_in_source(package) for package in packages}

    def _version_in_source(self, package: Package) -> str:
        answer = self._query("--package", required_source(package, self.name), secret=bool(package.sensitive))
        return answer.check().stdout.split()[1]

    def installation(self, package: Package, installed: Installed | None) -> Step:
        action = ["--upgrade", "--oldpackage"] if installed and not package.install_only else ["--install"]
        return Step(["rpm", *action, *(package.install_options or ())], [required_source(package, self.name)])

    def removal(self, package: Package, installed: Installed) -> Step:
        exact = package.name if package.name in self.inventory() else installed.name
        return Step(["rpm", "--erase", "--allmatches", *(package.uninstall_options or ())], [exact])


def parse_packages(text: str) -> dict[str, Installed]:
    """Each package under its name, alone or with its version, release and architecture, as rpm finds it."""
    inventory: dict[str, Installed] = {}
    for name, version, architecture in (row for row in map(str.split, text.splitlines()) if len(row) == 3):
        full = f"{name}-{version.rpartition(':')[2]}"
        for key in (name, f"{name}.{architecture}", full.rpartition("-")[0], full, f"{full}.{architecture}"):
            known = inventory[key].versions if key in inventory else ()
            inventory[key] = Installed(name, sorted({*known, version}))
    return inventory
