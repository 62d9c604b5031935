"""The modules `dnf`, which is also `yum`, and `yum_repository`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import Any

from trueup.ansible.modules.arguments import (
    Argument,
    Bool,
    Path,
    Secret,
    Str,
    Strings,
    choice,
    default,
    flag,
    needless,
    optional,
    refused,
    required,
)
from trueup.ansible.modules.files.placing import PlacesFiles, put, read_text, remove
from trueup.ansible.modules.module import Module
from trueup.ansible.modules.packages.package import package_named
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Json
from trueup.resources.kinds import Kind
from trueup.resources.lines import NumberedLines
from trueup.resources.types.yumrepo.sections import normalised, parse_sections

_BY_HAND = "run dnf in a command"


class Dnf(Module):
    """RPM packages, groups and package files, with dnf or yum."""

    name = default(Strings, [], "pkg")
    state = optional(choice("absent", "installed", "latest", "present", "removed"))
    enablerepo = default(Strings, [])
    disablerepo = default(Strings, [])
    enable_plugin = default(Strings, [])
    disable_plugin = default(Strings, [])
    exclude = default(Strings, [])
    disable_excludes = optional(Str)
    conf_file = optional(Str)
    releasever = optional(Str)
    disable_gpg_check = flag()
    update_cache = flag("expire-cache")
    update_only = flag()
    autoremove = flag()
    allowerasing = flag()
    skip_broken = flag()
    nobest = flag()
    best = flag()
    security = flag()
    bugfix = flag()
    cacheonly = flag()
    install_weak_deps = default(Bool, True)
    sslverify = default(Bool, True)
    validate_certs = default(Bool, True)
    allow_downgrade = needless("A version that is named is installed, even if it is older.")
    lock_timeout = needless("dnf waits for its lock by itself.")
    use_backend = needless("The host's own is used.")
    install_repoquery = needless("repoquery is not used.")
    download_only = refused(_BY_HAND, unless=False)
    download_dir = refused(_BY_HAND)
    installroot = refused(_BY_HAND)
    list_ = refused("use package_facts")

    def run(self) -> None:
        program = "dnf" if self.task.which("dnf") or not self.task.which("yum") else "yum"
        self.task.options[program] = list(self._options())
        self.result.update(rc=0, results=[], msg="")
        if self.update_cache and not self.task.check:
            self.task.run(program, "-y", "makecache", *["--refresh"] * (program == "dnf")).check()
        removing = self.state in ("absent", "removed") or (self.state is None and self.autoremove)
        names = [name.strip() for entry in self.name for name in entry.split(",") if name.strip()]
        if (self.update_only and names and not removing) or (names == ["*"] and self.state == "latest"):
            self._transact(program, "upgrade", *(name for name in names if name != "*"))
        elif any(re.search(r"[@/*?[<>=]|\.rpm$", name) for name in names):
            self._transact(program, "remove" if removing else "install", *names)
            if self.state == "latest":
                self._transact(program, "upgrade", *names)
        else:
            ensure = "purged" if removing else self.state or "present"
            self.task.converge(*(package_named(name, ensure=ensure, provider=program) for name in names))
        if self.autoremove:
            self._transact(program, "autoremove")
        self.result["results"] = [event.message for event in self.task.events]

    def _options(self) -> Iterator[str]:
        for name in ("disablerepo", "enablerepo", "enable_plugin", "disable_plugin", "exclude"):
            yield from (f"--{name.replace('_', '')}={value}" for value in self.values[name] if value)
        settings = {
            "disableexcludes": self.disable_excludes,
            "config": self.conf_file,
            "releasever": self.releasever,
        }
        yield from (f"--{name}={value}" for name, value in settings.items() if value)
        for name in ("allowerasing", "skip_broken", "best", "nobest", "security", "bugfix", "cacheonly"):
            yield from [f"--{name.replace('_', '-')}"] * self.values[name]
        yield from ["--nogpgcheck"] * self.disable_gpg_check
        yield from ["--setopt=install_weak_deps=False"] * (not self.install_weak_deps)
        yield from ["--setopt=sslverify=False"] * (not (self.sslverify and self.validate_certs))

    def _transact(self, program: str, action: str, *names: str) -> None:
        """For changes that only dnf can foresee, so it is asked first."""
        if any(name.startswith("-") for name in names):
            raise TrueupError("a package's name cannot start with '-'")
        plan = self.task.run(program, "--assumeno", action, *names)
        if "Transaction Summary" in plan.stdout + plan.stderr:
            self.task.execute(" ".join([action, *names]), program, "-y", action, *names)
        else:
            plan.check()


def _joined(separator: str) -> Kind[str]:
    return Kind("text, or a list", lambda value: separator.join(Strings.parse(value)))


_Switch = Kind("a boolean", lambda value: str(int(Bool.parse(value))))
_SWITCHES = """
    async countme enabled enablegroups gpgcheck keepalive module_hotfixes protect repo_gpgcheck s3_enabled
    skip_if_unavailable ssl_check_cert_permissions"""
_TEXTS = """
    bandwidth cost deltarpm_metadata_percentage deltarpm_percentage failovermethod gpgcakey http_caching
    include ip_resolve keepcache metadata_expire metadata_expire_filter metalink mirrorlist
    mirrorlist_expire priority proxy proxy_username retries throttle timeout ui_repoid_vars username"""
# Each is written to the file under its own name.
_SETTINGS: dict[str, Argument[Any]] = {
    **{name: optional(_Switch) for name in _SWITCHES.split()},
    **{name: optional(Str) for name in _TEXTS.split()},
    "baseurl": optional(_joined("\n")),
    "gpgkey": optional(_joined("\n")),
    "exclude": optional(_joined(" "), "excludepkgs"),
    "includepkgs": optional(_joined(" ")),
    "password": optional(Secret),
    "proxy_password": optional(Secret),
    "sslcacert": optional(Str, "ca_cert"),
    "sslclientcert": optional(Str, "client_cert"),
    "sslclientkey": optional(Str, "client_key"),
    "sslverify": optional(_Switch, "validate_certs"),
}


class YumRepository(PlacesFiles, more=_SETTINGS):
    """A section of a `.repo` file. As in Ansible, a change drops its other settings, and all comments."""

    name = required(Str)
    description = optional(Str)
    state = default(choice("absent", "present"), "present")
    file = optional(Str)
    reposdir = default(Path, "/etc/yum.repos.d")

    def run(self) -> None:
        path = os.path.join(self.reposdir, f"{self.file or self.name}.repo")
        self.result.update(repo=self.name, state=self.state)
        lines = NumberedLines((read_text(self.task, path) or "").encode(errors="surrogateescape"))
        sections = {name: section.settings for name, section in parse_sections(lines).items()}
        wanted = self._settings() if self.state == "present" else None
        if wanted == sections.pop(self.name, None):
            self.task.converge(self.access.file(path, follow=True))
            return
        sections.update({self.name: wanted} if wanted else {})
        if sections:
            text = "".join(_section(name, settings) for name, settings in sections.items())
            secret = any("password" in key for settings in sections.values() for key in settings)
            put(self.task, path, text.encode(errors="surrogateescape"), self.access, secret=secret)
        else:
            remove(self.task, path)

    def _settings(self) -> dict[str, Json]:
        self.need_one_of("description")
        self.need_one_of("baseurl", "metalink", "mirrorlist")
        settings = {"name": self.description, **{name: self.values[name] for name in _SETTINGS}}
        return {name: normalised(value) for name, value in sorted(settings.items()) if value is not None}


def _section(name: str, settings: dict[str, str]) -> str:
    lines = (f"{key} = {value}".replace("\n", "\n\t") for key, value in settings.items())
    return "\n".join([f"[{name}]", *lines, "", ""])
