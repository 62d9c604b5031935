"""The module `apt`."""

from __future__ import annotations

import fnmatch
import os
import re
import time
from collections.abc import Iterator

from trueup.ansible.modules.arguments import (
    Bool,
    Int,
    Path,
    Str,
    Strings,
    choice,
    default,
    flag,
    needless,
    optional,
)
from trueup.ansible.modules.module import Module
from trueup.ansible.modules.packages.package import package_named
from trueup.ansible.modules.task import Task
from trueup.facts.machine import Machine
from trueup.host.commands import Completed
from trueup.model.diagnostics import TrueupError
from trueup.resources.types.package import versions
from trueup.resources.types.package.declaration import Package

_STAMPS = ("/var/lib/apt/periodic/update-success-stamp", "/var/lib/apt/lists")
_LONGEST_PAUSE = 12


def update_lists(task: Task, attempts: int, longest_pause: int = _LONGEST_PAUSE) -> None:
    """It is no change of the host's in itself, so whoever calls this minds check mode."""
    for attempt in range(attempts - 1):
        if task.run("apt-get", "-q", "update").ok:
            return
        time.sleep(min(2**attempt, longest_pause))
    task.run("apt-get", "-q", "update").check()


def _updated_at() -> int:
    return next((int(os.stat(path).st_mtime) for path in _STAMPS if os.path.exists(path)), 0)


class Apt(Module):
    """Debian packages. The name `*` is refused but with `state=latest`, where it upgrades all.

    Packages that are named wait up to 300 s for the lock, whatever `lock_timeout` says.
    """

    package = optional(Strings, "pkg", "name")
    state = default(
        choice("absent", "build-dep", "fixed", "latest", "present", "installed", "removed"), "present"
    )
    deb = optional(Path)
    upgrade = default(choice("dist", "full", "no", "safe", "yes"), "no")
    update_cache = flag("update-cache")
    cache_valid_time = default(Int, 0)
    update_cache_retries = default(Int, 5)
    update_cache_retry_max_delay = default(Int, _LONGEST_PAUSE)
    purge = flag()
    autoremove = flag()
    autoclean = flag()
    clean = flag()
    default_release = optional(Str, "default-release")
    install_recommends = optional(Bool, "install-recommends")
    only_upgrade = flag()
    force = flag()
    fail_on_autoremove = flag()
    allow_unauthenticated = flag("allow-unauthenticated")
    allow_downgrade = flag("allow-downgrade", "allow_downgrades", "allow-downgrades")
    allow_change_held_packages = flag()
    dpkg_options = default(Str, "force-confdef,force-confold")
    lock_timeout = default(Int, 60)
    policy_rc_d = optional(Int)
    force_apt_get = needless("aptitude is never used.")
    auto_install_module_deps = needless("python3-apt is not needed.")
    exclusive = (("deb", "package", "upgrade"),)

    def run(self) -> None:
        self.task.variables.update(DEBIAN_FRONTEND="noninteractive", DEBIAN_PRIORITY="critical")
        names = [name.strip() for name in self.package or () if name.strip()]
        if self.clean:
            self.task.execute("cleaned", "apt-get", "clean")
        self._update(alone=not (names or self.deb) and self.upgrade == "no")
        self.task.options["apt-get"] = list(self._options())
        if self.default_release:
            self.task.options["apt-cache"] = ["-t", self.default_release]
        if self.policy_rc_d is None or self.task.check:
            self._act(names)
        else:
            from trueup.ansible.modules.packages.policy import start_policy

            with start_policy(self.policy_rc_d):
                self._act(names)

    def _update(self, *, alone: bool) -> None:
        before = _updated_at()
        wanted = self.update_cache or self.cache_valid_time
        due = bool(wanted) and before + self.cache_valid_time < time.time()
        if due and not self.task.check:
            update_lists(self.task, self.update_cache_retries, self.update_cache_retry_max_delay)
        updated = due and (self.task.check or _updated_at() != before)
        self.result.update(cache_updated=updated, cache_update_time=_updated_at())
        if updated and alone:
            self.result["changed"] = True

    def _options(self) -> Iterator[str]:
        for option in filter(None, self.dpkg_options.split(",")):
            yield f"-oDpkg::Options::=--{option.strip()}"
        if self.install_recommends is not None:
            yield f"-oAPT::Install-Recommends={self.install_recommends}"
        if self.default_release:
            yield f"--target-release={self.default_release}"
        switches = {
            "--allow-unauthenticated": self.allow_unauthenticated or self.force,
            "--allow-downgrades": self.allow_downgrade or self.force,
            "--allow-change-held-packages": self.allow_change_held_packages or self.force,
            "--no-remove": self.fail_on_autoremove,
            "--auto-remove": self.autoremove and self.state != "build-dep",
        }
        yield from (switch for switch, wanted in switches.items() if wanted)

    def _act(self, names: list[str]) -> None:
        if self.upgrade in ("dist", "full"):
            self._transact("upgraded", "dist-upgrade")
        elif "*" in names and (names[1:] or self.state != "latest"):
            raise TrueupError("the name '*' must stand alone, with state=latest")
        elif self.upgrade != "no" or "*" in names:
            self._transact("upgraded", "upgrade", "--with-new-pkgs")
        elif self.deb:
            self._install_file(self.deb)
        elif self.state in ("build-dep", "fixed"):
            action = ["build-dep"] if self.state == "build-dep" else ["install", "--fix-broken"]
            self._transact("installed", *action, "--", *names)
        elif names:
            self._converge([package for name in names for package in self._packages(name)])
        elif self.autoclean:
            self._transact("cleaned", "autoclean")
        elif self.autoremove:
            self._transact("removed what nothing needs", "autoremove", *["--purge"] * self.purge)

    def _transact(self, deed: str, *arguments: str) -> None:
        """For changes that only apt can foresee, so it is asked first."""
        argv = ["apt-get", "-q", "-y", f"-oDPkg::Lock::Timeout={self.lock_timeout}"]
        plan = self.task.run(*argv, "--simulate", *arguments).check()
        if re.search(r"(?m)^(Inst|Remv|Purg|Conf|Del) ", plan.stdout):
            self.task.execute(deed, *argv, *arguments)
        self._quote(self.task.last_run["apt-get"])

    def _quote(self, done: Completed) -> None:
        self.result.update(stdout=done.stdout, stderr=done.stderr)

    def _packages(self, specification: str) -> list[Package]:
        pattern, sign, version = (
            re.split("(>?=)", specification, maxsplit=1) if "=" in specification else (specification, "", "")
        )
        version, removing = sign.removeprefix("=") + version, self.state in ("absent", "removed")
        ensure = ("purged" if self.purge else "absent") if removing else version or self.state
        packages = [package_named(name, ensure=ensure, provider="apt") for name in self._names(pattern)]
        return [each for each in packages if not (removing and version) or self._is_at(each, version)]

    def _is_at(self, package: Package, version: str) -> bool:
        current = self.task.read(package).values["versions"]
        return any(versions.satisfies(each, version, versions.compare_debian) for each in current)

    def _names(self, pattern: str) -> list[str]:
        if not re.search(r"[*?[]", pattern):
            return [pattern]
        names = fnmatch.filter(self.task.run("apt-cache", "pkgnames").check().stdout.split(), pattern)
        if not names and self.state not in ("absent", "removed"):
            raise TrueupError(f"no package's name matches {pattern}")
        return sorted(names)

    def _converge(self, packages: list[Package]) -> None:
        if self.only_upgrade:
            packages = [each for each in packages if each.is_absent() or not self.task.read(each).is_absent()]
        for package in packages:
            self._require_allowed(package)
        try:
            changed = self.task.converge(*packages)
        finally:
            if "apt-get" in self.task.last_run:
                self._quote(self.task.last_run["apt-get"])
        wanted = [each.name for each in packages if not each.is_absent()]
        if changed and wanted and self.task.check:  # fails if a name is not on offer, as the real run would
            self.task.run("apt-get", "-q", "--simulate", "install", "--", *wanted).check()
        elif wanted and not self.task.check and not self.only_upgrade:
            self._mark_as_wanted(wanted)

    def _require_allowed(self, package: Package) -> None:
        """The provider moves a held or a newer package when told to. Ansible needs leave for that."""
        if self.force or not (package.version or package.is_absent()):
            return
        found, version = self.task.read(package), package.version
        current = found.values["versions"]
        if not current or (version and versions.satisfies(current[0], version, versions.compare_debian)):
            return
        if found.mark == "hold" and not self.allow_change_held_packages:
            raise TrueupError(f"{package.name} is held", hint="see allow_change_held_packages")
        older = (
            version and not versions.is_range(version) and versions.compare_debian(current[0], version) > 0
        )
        if older and not self.allow_downgrade:
            raise TrueupError(
                f"{package.name} is at {current[0]}, which is newer", hint="see allow_downgrade"
            )

    def _mark_as_wanted(self, names: list[str]) -> None:
        """So that `autoremove` spares one that had come as a dependency."""
        states = Machine().text("/var/lib/apt/extended_states")
        automatic = set(re.findall(r"Package: (\S+)\n(?:Architecture: .*\n)?Auto-Installed: 1", states))
        if marked := sorted(automatic.intersection(names)):
            self.task.run("apt-mark", "manual", *marked).check()

    def _install_file(self, source: str) -> None:
        if self.state != "present":
            raise TrueupError("'deb' needs state=present")
        if "://" not in source:
            self._converge([self._package_in(os.path.abspath(source))])
            return
        from trueup.ansible.modules.network.http import client_for
        from trueup.host.http import downloaded

        with downloaded(client_for(self.task), source, suffix=".deb") as path:
            self._converge([self._package_in(path)])

    def _package_in(self, path: str) -> Package:
        answer = self.task.run("dpkg-deb", "--show", "--showformat=${Package} ${Version}", path).check()
        name, version = answer.stdout.split()
        return package_named(name, ensure=version, source=path, provider="apt")
