"""The resource `package`, and those for one package manager each."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import ClassVar

from trueup.chef.cookbooks import gems
from trueup.chef.declarations import Prop, spelled
from trueup.chef.resources.adapter import Access, Adapter, flag, listed, words_of
from trueup.host.commands import Command
from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.resources.types.package import declaration, versions

_DEBIAN = ("apt", "dpkg")
_FROM_FILES = ("dpkg", "rpm")
_ONLY_FOR = {
    "default_release": ("apt",),
    "overwrite_config_files": _DEBIAN,
    "response_file": _DEBIAN,
    "arch": ("dnf", "yum"),
}
_BUILD_TOOLS = {
    ("debian",): "autoconf binutils-doc bison build-essential flex gettext ncurses-dev",
    ("rhel", "fedora", "amazon"): "autoconf bison flex gcc gcc-c++ gettext make m4 ncurses-devel patch",
}


class Package(Adapter):
    """Software from the host's package manager: apt, dnf, yum or apk."""

    default_action = "install"
    manager: ClassVar[str | None] = None

    package_name = Prop("String Array", "One name, or several for one transaction.", name_property=True)
    version = Prop("String Array", "The version of each. Only dnf and yum take one such as `>= 1.2`.")
    options = Prop("String Array", "More arguments for the package manager.")
    source = Prop("String Array", "The file to install each from.")
    environment = Prop("Hash", "More environment variables for the package manager.", default={})
    allow_downgrade = flag("Whether a newer package gives way to `version`.", default=True)
    default_release = Prop("String", "For apt: the release to take it from.")
    overwrite_config_files = flag("For apt and dpkg: whether an upgrade replaces edited files.")
    response_file = Prop("String", "For apt and dpkg: a template or file of the cookbook, for debconf.")
    response_file_variables = Prop("Hash", "That template's variables.", default={})
    arch = Prop("String Array", "For dnf and yum: the architecture of each.")
    anchor_package_regex = flag("No effect: a name is never taken for a pattern.")
    flush_cache = Prop("", "No effect: what is installed is read again after each change.")
    timeout = Prop("String Integer", "No effect: a transaction gets an hour, since ending one does harm.")

    def action_install(self) -> None:
        """Installs it, unless any version, or the one named, is there."""
        self._install(self._wanted("present"))

    def action_upgrade(self) -> None:
        """Installs the newest version on offer, or the one named."""
        self._install([self._from_release(package) for package in self._wanted("latest")])

    def action_remove(self) -> None:
        """Removes it. With a `version`, only if that is the one installed."""
        self._remove("absent")

    def action_purge(self) -> None:
        """Removes it with its configuration."""
        self._remove("purged")

    def action_lock(self) -> None:
        """For apt and dpkg: holds it back from upgrades."""
        self._mark("hold")

    def action_unlock(self) -> None:
        """For apt and dpkg: lets it be upgraded."""
        self._mark("none")

    def action_reconfig(self) -> None:
        """For apt and dpkg: configures it again, if `response_file` has changed."""
        names = [each.name for each in self._wanted("present") if self._installed(each)]
        if names and self.response_file and self._write_answers():
            load = Command(["debconf-set-selections", self._answers_path()], secret=True)
            self.job.perform("answers loaded", lambda: self.start(load).check())
            argv = ["dpkg-reconfigure", "--frontend=noninteractive", *names]
            self.change("reconfigured", *argv, env=self._variables())

    def action_flush_cache(self) -> None:
        """Forgets what is installed."""
        self.job.driver.host_changed()

    def _manager(self) -> str:
        chosen = self.manager or self.job.provider
        manager = chosen or self.job.driver.provider(declaration.Package.build(self.job.name, {})).name
        for name, managers in _ONLY_FOR.items():
            if self.job.value(name) and manager not in managers:
                raise UnsupportedError(f"'{name}' is for {' and '.join(managers)}, not {manager}")
        return manager

    def _wanted(self, state: str) -> list[declaration.Package]:
        manager, words = self._manager(), words_of(self.options)
        release = [f"--target-release={self.default_release}"] if self.default_release else []
        replaces = self.overwrite_config_files or any("--force-confnew" in word for word in words)
        common = {
            "provider": manager,
            "install_options": words + release,
            "uninstall_options": words,
            "configfiles": "replace" if replaces else "keep",
        }
        variables = self._variables()
        described = (self._describe(manager, *row) for row in self._rows())
        return [
            declaration.Package.build(name, {**common, "ensure": version or state, "source": source}).but(
                all_or_none=True, variables=variables
            )
            for name, version, source in described
        ]

    def _variables(self) -> dict[str, str]:
        return {name: spelled(value) for name, value in (self.environment or {}).items()}

    def _rows(self) -> list[tuple[str, ...]]:
        """Each package's name, version, source and architecture."""
        given = self.package_name
        names = [name for name in given.split(", ") if name] if isinstance(given, str) else given
        arches = listed(self.arch) * (len(names) if isinstance(self.arch, str) else 1)
        columns = {"version": listed(self.version), "source": listed(self.source), "arch": arches}
        for label, column in columns.items():
            if column and len(column) != len(names):
                raise TrueupError(f"'{label}' must have one entry for each of the {len(names)} packages")
        return [tuple(map(spelled, row)) for row in zip_longest(names, *columns.values())]

    def _describe(
        self, manager: str, name: str, version: str, source: str, arch: str
    ) -> tuple[str, str, str | None]:
        if not source and manager in _FROM_FILES and (os.path.isfile(name) or "/" in name):
            source = name
        if source and (os.path.isfile(source) or "://" in source):
            name, held = self._package_in(source, manager)
            version = version or ("" if manager in _DEBIAN else held)
        elif manager not in _DEBIAN and (bound := re.fullmatch(r"(\S+) +([<>=]+ *\S+)", name)):
            name, version = bound.groups()
        version = re.sub(r"^= *|(?<=[<>=]) +", "", version)
        return f"{name}.{arch}" if arch else name, version, source or None

    def _package_in(self, file: str, manager: str) -> list[str]:
        if manager in _DEBIAN:
            query = ["dpkg-deb", "--show", "--showformat=${Package} ${Version}"]
        else:
            query = ["rpm", "--query", "--package", "--queryformat", "%{NAME} %{VERSION}-%{RELEASE}"]
        return self.ask(*query, "--", file).check().stdout.split()

    def _from_release(self, package: declaration.Package) -> declaration.Package:
        if package.version or not self.default_release:
            return package
        from trueup.resources.types.package.apt import parse_policy

        policy = self.ask("apt-cache", "-t", self.default_release, "policy", "--", package.name).check()
        return package.but(ensure=parse_policy(policy.stdout).get(package.name, "latest"))

    def _installed(self, package: declaration.Package) -> Sequence[str]:
        found: Sequence[str] = self.job.read(package.but(ensure="present")).values["versions"]
        return found

    def _install(self, packages: list[declaration.Package]) -> None:
        if self.allow_downgrade is False:
            packages = [each.but(ensure="present") if self._is_newer(each) else each for each in packages]
        if self.response_file and not all(map(self._needs_no_answers, packages)):
            self._write_answers()
            packages = [each.but(responsefile=self._answers_path()) for each in packages]
        self.job.converge(packages)

    def _needs_no_answers(self, package: declaration.Package) -> bool:
        """Writing them for a package that stays as it is would hide their change from `:reconfig`."""
        wanted, compare = package.version, _compare(package)
        return any(
            not wanted or versions.satisfies(each, wanted, compare) for each in self._installed(package)
        )

    def _is_newer(self, package: declaration.Package) -> bool:
        wanted = package.version
        if not wanted or versions.is_range(wanted):
            return False
        return any(_compare(package)(each, wanted) > 0 for each in self._installed(package))

    def _remove(self, state: str) -> None:
        """Only `purged` has dnf take along what depends on the package, as Chef does."""
        gone = []
        for package in self._wanted("present"):
            installed, wanted = self._installed(package), package.version
            if not wanted or any(versions.satisfies(each, wanted, _compare(package)) for each in installed):
                thorough = installed and (state == "purged" or package.provider in ("dnf", "yum"))
                gone.append(package.but(ensure="purged" if thorough else "absent", source=None))
        self.job.converge(gone)

    def _mark(self, mark: str) -> None:
        packages = self._wanted("present")
        if any(each.provider not in _DEBIAN for each in packages):
            raise UnsupportedError("only apt and dpkg can lock a package")
        missing = [each.name for each in packages if not self._installed(each)]
        if missing and mark == "hold":
            raise TrueupError(f"{missing[0]} is not installed, so it cannot be locked")
        self.job.converge([each.but(ensure=None, mark=mark) for each in packages if each.name not in missing])

    def _answers_path(self) -> str:
        name = re.sub(r"[^\w.+-]", "_", self.job.name)[:200]
        return os.path.join(self.job.rt.settings.state_dir, f"{name}.seed")

    def _write_answers(self) -> bool:
        from trueup.chef.resources import search, templates
        from trueup.host.files import read_file

        if template := search.find(self.job, "templates", self.response_file):
            answers = templates.render(self.job, template, self.job.ruby_value("response_file_variables"))
        else:
            answers = read_file(search.require(self.job, "files", self.response_file)) or b""
        file = Access(0o600).file(self._answers_path(), ensure="file", content=answers)
        file.sensitive = frozenset({"content"})  # they are often passwords
        return self.job.converge([file], watch=False)


def _compare(package: declaration.Package) -> versions.Compare:
    return versions.compare_debian if package.provider in _DEBIAN else versions.compare_rpm


class AptPackage(Package):
    """A `package` from apt."""

    manager = "apt"


class DpkgPackage(Package):
    """A `package` from a .deb file, which is `source` or else the name."""

    manager = "dpkg"


class DnfPackage(Package):
    """A `package` from dnf."""

    manager = "dnf"


class YumPackage(Package):
    """A `package` from yum."""

    manager = "yum"


class RpmPackage(Package):
    """A `package` from an .rpm file, which is `source` or else the name."""

    manager = "rpm"


def _for_installing() -> Prop:
    return Prop("", "No effect: nothing is installed.")


class GemPackage(Adapter):
    """A gem of one of the host's own Rubies. For recipes to `require` it, add a `chef_gem`."""

    default_action = "install"

    package_name = Prop("String", "The gem.", name_property=True)
    version = Prop("String", "A version, or a requirement such as `>= 1.2`.")
    source = Prop("String", "A .gem file, or the URL of a repository to use in place of the usual ones.")
    include_default_source = flag("Whether the usual repositories are used as well.")
    clear_sources = flag("If false, the same.", default=True)
    gem_binary = Prop("String", "The `gem` program. By default the one on PATH.")
    options = Prop("String Array", "More arguments for it.")
    timeout = Package.timeout

    def action_install(self) -> None:
        """Installs it, unless any version, or one that fits, is there."""
        self._converge(self.version or "present")

    def action_upgrade(self) -> None:
        """Installs the newest version on offer, or the one named."""
        self._converge(self.version or "latest")

    def action_remove(self) -> None:
        """Removes all its versions."""
        if self.version:
            raise UnsupportedError("removing only one version of a gem is not supported")
        self._converge("absent")

    action_purge = action_remove

    def _converge(self, state: str) -> None:
        words, source = words_of(self.options), self.source
        is_only_source = "://" in (source or "") and self.clear_sources and not self.include_default_source
        sources = ["--clear-sources", f"--source={source}"] if is_only_source else []
        wanted = {"provider": "gem", "ensure": state, "source": source, "command": self.gem_binary}
        wanted.update(install_options=sources + words, uninstall_options=words)
        self.job.converge([declaration.Package.build(self.package_name, wanted)])


class ChefGem(Adapter):
    """A gem for recipes to `require`. trueup installs none: it must be on the host, and be pure Ruby."""

    default_action = "install"
    unsupported_actions = dict.fromkeys(("upgrade", "remove", "purge"), "trueup changes no gems of its own")

    package_name = Prop("String", "The gem.", name_property=True)
    version = GemPackage.version
    source = _for_installing()
    include_default_source = _for_installing()
    clear_sources = _for_installing()
    gem_binary = _for_installing()
    options = _for_installing()
    timeout = _for_installing()

    def action_install(self) -> None:
        """Lets `require` find it, and fails if no version that fits is there."""
        if not gems.activate(self.job.rt, self.package_name, listed(self.version)):
            wanted = " ".join([self.package_name, *listed(self.version)])
            raise UnsupportedError(
                f"the gem {wanted} is not on this host, and trueup installs no gems for recipes",
                hint="if it is pure Ruby, install it with `gem_package` first, or name its home in GEM_PATH",
            )


class BuildEssential(Adapter):
    """The compiler and the tools that building C programs takes, on Debian's and Red Hat's families."""

    default_action = "install"

    raise_if_unsupported = flag("Whether another system is an error, and not a warning.")

    def action_install(self) -> None:
        """Installs them."""
        names = next((names for families, names in _BUILD_TOOLS.items() if self.is_in_family(*families)), "")
        if not names:
            if self.raise_if_unsupported:
                raise UnsupportedError("build_essential does not know this system's packages")
            self.job.rt.log("warning", "build_essential does not know this system's packages")
        self.job.converge([declaration.Package.build(name, {}) for name in names.split()])

    def action_upgrade(self) -> None:
        """Does nothing, as in Chef on Linux."""
