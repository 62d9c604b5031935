"""Modules for a host's name, time zone, locales and SELinux switches."""

from __future__ import annotations

import os
import re
import socket

from trueup.ansible.modules.arguments import (
    Bool,
    Str,
    Strings,
    choice,
    default,
    flag,
    optional,
    refused,
    required,
)
from trueup.ansible.modules.files.placing import ANY_ACCESS, put_text, read_text
from trueup.ansible.modules.module import Module
from trueup.ansible.modules.system.service import service_manager
from trueup.facts.machine import Machine
from trueup.model.diagnostics import TrueupError
from trueup.resources.triggers import PathChanged
from trueup.resources.types.selboolean import Selboolean

_ZONES = "/usr/share/zoneinfo"


class Hostname(Module):
    """The host's name, now and after a reboot."""

    name = required(Str)
    use = optional(choice("systemd", "debian", "redhat", "alpine", "generic"))

    def run(self) -> None:
        name = self.name
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise TrueupError(f"{name!r} cannot be the name of a host")
        if {os.uname().nodename, (read_text(self.task, "/etc/hostname") or "").strip()} != {name}:
            if service_manager() == "systemd" and self.task.run("hostnamectl", "status").ok:
                self.task.execute(f"named {name}", "hostnamectl", "set-hostname", name)
            else:
                put_text(self.task, "/etc/hostname", f"{name}\n")
                self.task.execute(f"named {name}", "hostname", name)
        fqdn = socket.getfqdn()
        facts = {
            "hostname": name.partition(".")[0],
            "nodename": name,
            "fqdn": fqdn,
            "domain": fqdn.partition(".")[2],
        }
        self.result.update(name=name, ansible_facts={f"ansible_{key}": value for key, value in facts.items()})


class Timezone(Module):
    """The host's time zone."""

    name = required(Str)
    hwclock = refused("use timedatectl in a command", "rtc")

    def run(self) -> None:
        zone = f"{_ZONES}/{self.name}"
        if ".." in self.name or not os.path.isfile(zone):
            raise TrueupError(f"there is no time zone {self.name} in {_ZONES}")
        self.task.watch(PathChanged("/etc/localtime"))
        if os.path.islink("/etc/localtime") and os.readlink("/etc/localtime").endswith(
            f"zoneinfo/{self.name}"
        ):
            return
        if service_manager() == "systemd" and self.task.run("timedatectl", "show").ok:
            self.task.execute(f"time zone set to {self.name}", "timedatectl", "set-timezone", "--", self.name)
            return
        self.task.converge(ANY_ACCESS.file("/etc/localtime", ensure="link", target=zone))
        if os.path.exists("/etc/timezone"):
            put_text(self.task, "/etc/timezone", f"{self.name}\n")


class LocaleGen(Module):
    """Locales that Debian's locale-gen compiles."""

    name = required(Strings)
    state = default(choice("absent", "present"), "present")

    def run(self) -> None:
        listing = read_text(self.task, "/etc/locale.gen")
        if listing is None:
            raise TrueupError("/etc/locale.gen does not exist", hint="install the package locales")
        self.result.update(name=self.name, mechanism="glibc", ubuntu_mode=False)
        compiled = set(map(_plain, self.task.run("locale", "-a").check().stdout.split()))
        missing = [name for name in self.name if _plain(name) not in compiled]
        if unknown := set(missing).difference(Machine().text("/usr/share/i18n/SUPPORTED").split()):
            raise TrueupError(f"there is no locale {', '.join(sorted(unknown))}")
        if missing if self.state == "present" else missing != self.name:
            names, sign = "|".join(map(re.escape, self.name)), "" if self.state == "present" else "# "
            put_text(self.task, "/etc/locale.gen", re.sub(rf"(?m)^#?[ \t]*(?=(?:{names}) )", sign, listing))
            self.task.execute("locales compiled", "locale-gen")


def _plain(locale: str) -> str:
    """`locale -a` spells UTF-8 as utf8."""
    return locale.lower().replace("-", "")


class SelinuxSwitch(Module):
    """A boolean of the SELinux policy."""

    name = required(Str)
    state = required(Bool)
    persistent = flag()
    ignore_selinux_state = refused("SELinux must be running", unless=False)

    def run(self) -> None:
        self.result.update(name=self.name, state=self.state, persistent=self.persistent)
        self.task.converge(Selboolean.build(self.name, {"value": self.state, "persistent": self.persistent}))
