"""Debian packages from files. Reading starts no program."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar

from trueup.host.commands import Command, Completed, search_path
from trueup.model.diagnostics import TrueupError
from trueup.resources.provider import Change, Failure
from trueup.resources.triggers import PathChanged
from trueup.resources.types.package import dpkg_database, versions
from trueup.resources.types.package.declaration import Package
from trueup.resources.types.package.manager import (
    TRANSACTION_TIMEOUT,
    Installed,
    PackageManager,
    Step,
    required_source,
)

_NO_QUESTIONS = {
    "DEBIAN_FRONTEND": "noninteractive",
    "APT_LISTBUGS_FRONTEND": "none",
    "APT_LISTCHANGES_FRONTEND": "none",
}
_VIRTUAL = "virtual "  # before a name in the inventory; no real name has a space


class Dpkg(PackageManager):
    name = "dpkg"
    commands: ClassVar[Sequence[str]] = ("dpkg",)
    lacks = PackageManager.lacks - {"mark"}

    admin_dir = "/var/lib/dpkg"
    lock_wait = 300

    def watch(self, resource: Package) -> list[PathChanged]:
        return [PathChanged("/var/lib/dpkg/status")]

    @classmethod
    def preference(cls, facts: Mapping[str, Any]) -> int | None:
        return None

    def compare(self, left: str, right: str) -> int:
        return versions.compare_debian(left, right)

    def take_inventory(self, command: str | None) -> Mapping[str, Installed]:
        records = dpkg_database.read_records(self.admin_dir)
        native = next((record.architecture for record in records if record.name == "dpkg"), None)
        inventory: dict[str, Installed] = {}
        for record in records:
            qualified = f"{record.name}:{record.architecture}"
            foreign = native is not None and record.architecture not in (native, "all")
            entry = inventory[qualified] = Installed(
                qualified if foreign else record.name,
                [record.version] if record.installed else [],
                record.selection == "hold",
            )
            if not foreign or record.name not in inventory:
                inventory[record.name] = entry
            if record.provides and record.installed:
                inventory.update((_VIRTUAL + name, entry) for name in record.virtual_names)
        return inventory

    def find(self, package: Package) -> Installed | None:
        real, virtual = super().find(package), self.inventory().get(_VIRTUAL + package.name)
        return virtual if virtual and not (real and real.versions) and self.accepts_virtual(package) else real

    def accepts_virtual(self, package: Package) -> bool:
        return bool(package.allow_virtual)

    def latest(self, packages: Sequence[Package]) -> Mapping[str, str]:
        return {package.title: self._version_in(required_source(package, self.name)) for package in packages}

    def _version_in(self, file: str) -> str:
        return self.context.run(Command(["dpkg-deb", "--field", file, "Version"])).check().stdout.strip()

    def installation(self, package: Package, installed: Installed | None) -> Step:
        command = ["dpkg", conffile_option(package), *(package.install_options or ()), "--install"]
        return Step(command, [required_source(package, self.name)])

    def removal(self, package: Package, installed: Installed) -> Step:
        action = "--purge" if package.ensure == "purged" else "--remove"
        return Step(["dpkg", *(package.uninstall_options or ()), action], [installed.name])

    def execute(self, argv: Sequence[str], secret: bool, stdin: bytes = b"") -> Completed:
        locks = (os.path.join(self.admin_dir, name) for name in ("lock-frontend", "lock"))
        dpkg_database.wait_for_locks(locks, self.lock_wait)
        # dpkg needs the sbin folders, which cron's PATH lacks.
        env = {**_NO_QUESTIONS, "PATH": ":".join(search_path(os.environ))}
        return self.context.run(
            Command(argv, TRANSACTION_TIMEOUT, env=env, stdin=stdin, merge_output=True, secret=secret)
        )

    def write(self, changes: Sequence[Change[Package]]) -> Iterable[Failure]:
        failures = list(self._preseed(change.wanted for change in changes if "ensure" in change))
        unprepared = [failure.resource for failure in failures]
        failures += super().write([change for change in changes if change.wanted not in unprepared])
        failed = [failure.resource for failure in failures]
        return [*failures, *self._mark([change for change in changes if change.wanted not in failed])]

    def _preseed(self, packages: Iterable[Package]) -> Iterator[Failure]:
        for package in packages:
            if package.responsefile and os.path.exists(package.responsefile):
                try:  # its complaints quote the answers, which are often passwords
                    self.execute(
                        ["debconf-set-selections", os.path.abspath(package.responsefile)], True
                    ).check()
                except TrueupError as error:
                    yield Failure(package, f"cannot load {package.responsefile}: {error.message}")
            elif package.responsefile:
                self.context.log("warning", f"there is no responsefile {package.responsefile}", package)

    def _mark(self, changes: Sequence[Change[Package]]) -> Iterable[Failure]:
        """Installing drops a hold, so one that is not managed is put back too."""
        selections = {}
        for change in changes:
            mark, installed = change.wanted.mark or change.current.mark, self.find(change.wanted)
            if mark and installed and installed.versions and installed.held != (mark == "hold"):
                selections[change.wanted] = f"{installed.name} {'hold' if mark == 'hold' else 'install'}\n"
        try:
            if selections:
                self.execute(
                    ["dpkg", "--set-selections"], False, "".join(selections.values()).encode()
                ).check()
        except TrueupError as error:
            return [Failure(package, error.message, "mark") for package in selections]
        return ()


def conffile_option(package: Package) -> str:
    return "--force-confold" if package.configfiles == "keep" else "--force-confnew"
