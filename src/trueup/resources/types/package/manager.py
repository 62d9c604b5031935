"""What all package providers share: comparing versions, and making many changes in few transactions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from trueup.host.commands import Command, Completed
from trueup.model.diagnostics import TrueupError
from trueup.resources.provider import Change, Failure, Provider
from trueup.resources.types.package import versions
from trueup.resources.types.package.declaration import Package

if TYPE_CHECKING:
    from trueup.resources.context import Context

# Generous, because a package manager that is killed leaves a mess.
TRANSACTION_TIMEOUT = 3600.0
_SYSTEM_PROVIDERS = (None, "apt", "dpkg", "dnf", "yum", "rpm", "apk")


class Installed(NamedTuple):
    name: str  # the real package's, where another name was asked for
    versions: Sequence[str]  # none if only its configuration remains
    held: bool | None = None


class Step(NamedTuple):
    """Neighbouring steps with the same command run as one, with all their operands."""

    command: Sequence[str]
    operands: Sequence[str]


class _Planned(NamedTuple):
    package: Package
    step: Step


class PackageManager(Provider[Package]):
    """A subclass says what is installed, what is on offer, and which command makes one change."""

    lacks = frozenset({"command", "enable_only", "flavor", "mark"})

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._inventories: dict[str | None, Mapping[str, Installed]] = {}
        self._latest: dict[str, str] = {}

    def compare(self, left: str, right: str) -> int:
        raise NotImplementedError

    def take_inventory(self, command: str | None) -> Mapping[str, Installed]:
        """What is installed, under each name that it answers to."""
        raise NotImplementedError

    def latest(self, packages: Sequence[Package]) -> Mapping[str, str]:
        """The newest version on offer of each of these installed packages, by title."""
        raise NotImplementedError

    def installation(self, package: Package, installed: Installed | None) -> Step:
        raise NotImplementedError

    def removal(self, package: Package, installed: Installed) -> Step:
        raise NotImplementedError

    def find(self, package: Package) -> Installed | None:
        return self.inventory(package.command).get(package.name)

    def can_verify(self, package: Package) -> bool:
        """Whether the version that `ensure` names is one that the inventory will show."""
        return True

    def execute(self, argv: Sequence[str], secret: bool) -> Completed:
        return self.context.run(Command(argv, TRANSACTION_TIMEOUT, merge_output=True, secret=secret))

    def inventory(self, command: str | None = None) -> Mapping[str, Installed]:
        if command not in self._inventories:
            self._inventories[command] = self.take_inventory(command)
        return self._inventories[command]

    def forget(self) -> None:
        self._inventories.clear()

    def batches(self, resource: Package) -> bool:
        # Whether a package must be removed depends on what its neighbours pull in, and the reverse.
        return not resource.is_absent()

    def read(self, wanted: Sequence[Package]) -> Iterable[Package | Failure]:
        states = [self._checked_state(package) for package in wanted]
        tracking = [
            package
            for package, state in zip(wanted, states)
            if package.ensure == "latest" and isinstance(state, Package) and not state.is_absent()
        ]
        try:
            self._latest = dict(self.latest(tracking)) if tracking else {}
        except TrueupError as error:
            return [Failure(p, error.message) if p in tracking else s for p, s in zip(wanted, states)]
        return states

    def instances(self) -> Iterable[Package]:
        """One that the catalog manages, by any name, is listed as that resource, so purging spares it."""
        declared = [each for each in self.context.neighbours.of_type("package") if isinstance(each, Package)]
        managed = {
            installed.name: package
            for package in declared
            if package.provider in _SYSTEM_PROVIDERS and (installed := self.find(package))
        }
        names = sorted({entry.name for entry in self.inventory().values() if entry.versions})
        return [
            self._state(managed.get(name) or Package(name, {"name": name, "provider": self.name}))
            for name in names
        ]

    def _checked_state(self, package: Package) -> Package | Failure:
        try:
            for word in (package.name, package.source, package.version):
                if word is not None and (word.startswith("-") or not word.isprintable()):
                    raise TrueupError(
                        "a package's name, source or version cannot start with '-' or span lines"
                    )
            return self._state(package)
        except TrueupError as error:
            return Failure(package, error.message)

    def _state(self, package: Package) -> Package:
        installed = self.find(package)
        if installed is None:
            return package.found(ensure="purged" if package.ensure == "purged" else "absent", versions=[])
        mark = None if installed.held is None else "hold" if installed.held else "none"
        return package.found(
            ensure="; ".join(installed.versions) or "absent", versions=installed.versions, mark=mark
        )

    def in_sync(self, name: str, wanted: Package, current: Package) -> bool:
        if name != "ensure":
            return super().in_sync(name, wanted, current)
        if wanted.is_absent() or current.is_absent():
            return wanted.ensure == current.ensure
        present = current.values["versions"]
        if wanted.version:
            return any(versions.satisfies(version, wanted.version, self.compare) for version in present)
        latest = self._latest.get(wanted.title) if wanted.ensure == "latest" else None
        return latest is None or any(self.compare(version, latest) >= 0 for version in present)

    def describe(self, change: Change[Package], name: str) -> str | None:
        latest = self._latest.get(change.wanted.title)
        return f"changed '{change.current.ensure}' to '{latest}'" if name == "ensure" and latest else None

    def write(self, changes: Sequence[Change[Package]]) -> Iterable[Failure]:
        planned, failures = [], []
        for package in (change.wanted for change in changes if "ensure" in change):
            try:
                planned.append(_Planned(package, self._step(package)))
            except TrueupError as error:
                failures.append(Failure(package, error.message))
        for _, transaction in groupby(planned, key=lambda entry: entry.step.command):
            failures += self._transact(list(transaction))
        return failures

    def _step(self, package: Package) -> Step:
        installed = self.find(package)
        if package.is_absent():
            return self.removal(package, installed or Installed(package.name, ()))
        return self.installation(package, installed if installed and installed.versions else None)

    def _transact(self, planned: Sequence[_Planned]) -> Iterator[Failure]:
        """If the whole fails, each half of what is still undone is tried, so a bad name fails alone."""
        packages = [entry.package for entry in planned]
        argv = [*planned[0].step.command, *(word for entry in planned for word in entry.step.operands)]
        if variables := packages[0].values.get("variables"):  # other dialects can set some
            argv = ["env", *(f"{name}={value}" for name, value in variables.items()), *argv]
        try:
            done = self.execute(argv, any(package.sensitive for package in packages))
        except TrueupError as error:
            yield from (Failure(package, error.message) for package in packages)
            return
        self.forget()
        if done.ok:
            yield from self._verify(packages)
        elif len(planned) == 1 or packages[0].values.get("all_or_none"):  # as other dialects have it
            yield from (Failure(package, done.complaint) for package in packages)
        else:
            undone = [entry for entry in planned if not self._has_converged(entry.package)]
            if not undone:
                self.context.log("warning", f"the packages are as wanted, but {done.complaint}", packages[0])
            for half in filter(None, (undone[: len(undone) // 2], undone[len(undone) // 2 :])):
                yield from self._transact(half)

    def _verify(self, packages: Sequence[Package]) -> Iterator[Failure]:
        """A package manager may succeed without doing as asked: pip leaves what is not its own."""
        for package in packages:
            if package.is_absent():
                if not (left := self._state(package)).is_absent():
                    yield Failure(package, f"{left.ensure} is still installed after its removal")
            elif package.version and self.can_verify(package) and not self._has_converged(package):
                yield Failure(
                    package, f"it is {self._state(package).ensure} after installing {package.version}"
                )

    def _has_converged(self, package: Package) -> bool:
        return self.in_sync("ensure", package, self._state(package))

    def choose(self, package: Package, offered: Iterable[str]) -> str:
        """The newest of the versions on offer that is in the package's range."""
        wanted = str(package.version)
        best = versions.newest(
            (v for v in offered if versions.satisfies(v, wanted, self.compare)), self.compare
        )
        if best is None:
            raise TrueupError(f"no version of {package.name} on offer is in the range {wanted}")
        return best


def required_source(package: Package, provider: str) -> str:
    if not package.source:
        raise TrueupError(f"the {provider} provider needs a 'source' to install from")
    return package.source
