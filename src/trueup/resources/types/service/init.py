"""Services with init scripts, on hosts without systemd."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from glob import escape, glob
from typing import Any

from trueup.host.commands import Command
from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.resources.types.service.base import Base
from trueup.resources.types.service.declaration import Service

_SCRIPTS = "/etc/init.d"
# Asking these for their status would run them, or they are libraries.
_NOT_SERVICES = (
    "boot",
    "functions",
    "halt",
    "killall",
    "rc",
    "rcS",
    "reboot",
    "sendsigs",
    "shutdown",
    "single",
)


class Init(Base):
    name = "init"

    @classmethod
    def preference(cls, facts: Mapping[str, Any]) -> int | None:
        return 1 if os.path.isdir(_SCRIPTS) else None

    def usual_command(self, service: Service, action: str) -> Sequence[str] | None:
        if not {"status": service.hasstatus, "restart": service.hasrestart}.get(action, True):
            return None
        script = _script(service)
        if script is None and action in ("start", "restart"):
            raise TrueupError(f"there is no init script for {service.name}")
        return [script, action] if script else ["false"] if action == "status" else None

    def instances(self) -> Iterable[Service]:
        names = sorted(os.listdir(_SCRIPTS)) if os.path.isdir(_SCRIPTS) else []
        return self.read_all(
            name
            for name in names
            if not name.endswith(".sh") and name not in _NOT_SERVICES and _is_script(name)
        )

    def is_enabled(self, service: Service) -> bool:
        return bool(glob(f"/etc/rc[2-5].d/S[0-9][0-9]{escape(service.name)}"))

    def set_enabled(self, service: Service) -> None:
        if service.enable == "mask":
            raise UnsupportedError("only systemd can mask a service")
        if service.name.startswith("-"):
            raise TrueupError("a service's name cannot start with '-'")
        for argv in self.boot_commands(service.name, service.enable == "true"):
            self.context.run(Command(argv)).check()

    def boot_commands(self, name: str, enable: bool) -> Iterable[Sequence[str]]:
        raise NotImplementedError


class Debian(Init):
    name = "debian"
    commands = ("update-rc.d",)
    lacks = frozenset()

    @classmethod
    def preference(cls, facts: Mapping[str, Any]) -> int | None:
        return 2

    def boot_commands(self, name: str, enable: bool) -> Iterable[Sequence[str]]:
        return [["update-rc.d", name, action] for action in ("defaults", "enable" if enable else "disable")]


class RedHat(Init):
    name = "redhat"
    commands = ("chkconfig",)
    lacks = frozenset()

    @classmethod
    def preference(cls, facts: Mapping[str, Any]) -> int | None:
        return 2

    def boot_commands(self, name: str, enable: bool) -> Iterable[Sequence[str]]:
        return [["chkconfig", "--add", name], ["chkconfig", name, "on" if enable else "off"]]


class OpenRc(Init):
    name = "openrc"
    commands = ("rc-update",)
    lacks = frozenset()

    @classmethod
    def preference(cls, facts: Mapping[str, Any]) -> int | None:
        return 3

    def is_enabled(self, service: Service) -> bool:
        return bool(glob(f"/etc/runlevels/*/{escape(service.name)}"))

    def boot_commands(self, name: str, enable: bool) -> Iterable[Sequence[str]]:
        return [["rc-update", "add", name, "default"] if enable else ["rc-update", "--all", "del", name]]


def _script(service: Service) -> str | None:
    folders = [folder for entry in service.path or [_SCRIPTS] for folder in entry.split(":")]
    paths = (f"{folder}/{service.name}{suffix}" for suffix in ("", ".sh") for folder in folders)
    return next(filter(os.path.isfile, paths), None)


def _is_script(name: str) -> bool:
    return os.path.isfile(f"{_SCRIPTS}/{name}") and os.access(f"{_SCRIPTS}/{name}", os.X_OK)
