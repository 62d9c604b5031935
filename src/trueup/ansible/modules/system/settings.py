"""Modules for a host's name, time zone, locales and SELinux switches."""

from __future__ import annotations

import os
import socket

from trueup.ansible.modules.arguments import (
    Bool,
    Str,
    Strings,
    choice,
    default,
    flag,
    needless,
    refused,
    required,
)
from trueup.ansible.modules.module import Module
from trueup.model.diagnostics import TrueupError
from trueup.resources.types import machine
from trueup.resources.types.compiled_locale import LISTING, CompiledLocale
from trueup.resources.types.selboolean import Selboolean


class Hostname(Module):
    """The host's name, now and after a reboot."""

    name = required(Str)
    use = needless("The host's own way is used.")

    def run(self) -> None:
        name = self.name
        self.task.converge(machine.Hostname.of(name))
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
        machine.zone_file(self.name)  # an unknown zone fails in check mode too
        self.task.converge(machine.TimeZone.of(self.name))


class LocaleGen(Module):
    """Locales that Debian's locale-gen compiles."""

    name = required(Strings)
    state = default(choice("absent", "present"), "present")

    def run(self) -> None:
        if not os.path.exists(LISTING):
            raise TrueupError(f"{LISTING} does not exist", hint="install the package locales")
        self.result.update(name=self.name, mechanism="glibc", ubuntu_mode=False)
        self.task.converge(*(CompiledLocale.build(name, {"ensure": self.state}) for name in self.name))


class SelinuxSwitch(Module):
    """A boolean of the SELinux policy."""

    name = required(Str)
    state = required(Bool)
    persistent = flag()
    ignore_selinux_state = refused("SELinux must be running", unless=False)

    def run(self) -> None:
        self.result.update(name=self.name, state=self.state, persistent=self.persistent)
        self.task.converge(Selboolean.build(self.name, {"value": self.state, "persistent": self.persistent}))
