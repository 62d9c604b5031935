"""The module `package_facts`."""

from __future__ import annotations

from collections.abc import Iterator

from trueup.ansible.modules.arguments import choice, default, list_of
from trueup.ansible.modules.module import Module
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Json

_DPKG_FORMAT = r"${db:Status-Status}\t${Package}\t${Version}\t${Architecture}\t${Section}\n"
_RPM_FORMAT = r"%{NAME}\t%{VERSION}\t%{RELEASE}\t%{EPOCH}\t%{ARCH}\n"


class PackageFacts(Module):
    """Gives the installed packages, as the fact `packages`. For apt, `origin` is left empty."""

    manager = default(list_of(choice("auto", "apt", "rpm", "dnf", "dnf5", "yum", "zypper")), ["auto"])
    strategy = default(choice("first", "all"), "first")

    def run(self) -> None:
        readers = {"dpkg-query": self._debian_packages, "rpm": self._rpm_packages}
        programs = {"auto": list(readers), "apt": ["dpkg-query"]}
        wanted = dict.fromkeys(program for name in self.manager for program in programs.get(name, ["rpm"]))
        packages: dict[str, list[Json]] = {}
        for program in filter(self.task.which, wanted):
            for package in () if packages and self.strategy == "first" else readers[program]():
                packages.setdefault(package["name"], []).append(package)
        if not packages:
            raise TrueupError(f"this host has no packages of {', '.join(self.manager)}")
        self.result["ansible_facts"] = {"packages": packages}

    def _rows(self, *argv: str) -> Iterator[list[str]]:
        return (line.split("\t") for line in self.task.run(*argv).check().stdout.splitlines())

    def _debian_packages(self) -> Iterator[Json]:
        for state, name, version, arch, section in self._rows("dpkg-query", "-W", "-f", _DPKG_FORMAT):
            if state not in ("not-installed", "config-files"):
                yield {
                    "name": name,
                    "version": version,
                    "arch": arch,
                    "category": section,
                    "origin": "",
                    "source": "apt",
                }

    def _rpm_packages(self) -> Iterator[Json]:
        for name, version, release, epoch, arch in self._rows("rpm", "-qa", "--queryformat", _RPM_FORMAT):
            yield {
                "name": name,
                "version": version,
                "release": release,
                "epoch": int(epoch) if epoch.isdigit() else None,
                "arch": None if arch == "(none)" else arch,
                "source": "rpm",
            }
