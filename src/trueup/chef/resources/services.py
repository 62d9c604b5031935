"""The resources `service` and `systemd_unit`."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial

from trueup.chef.declarations import Prop, spelled
from trueup.chef.resources import verification
from trueup.chef.resources.adapter import (
    Access,
    Adapter,
    flag,
    is_supported,
    refused,
    supports_property,
    text_of,
)
from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.model.values import Value
from trueup.resources.types.service import declaration
from trueup.resources.types.service.base import Base

_COMMANDS = ("start", "stop", "status", "restart", "reload")
_USER_UNITS = "Units of a user's own systemd are not managed."


def _own_command(verb: str) -> Prop:
    return Prop("String false", f"A shell command that {verb}, in place of the init system's.")


def _not_for_systemd() -> Prop:
    return Prop("", "No effect under systemd, as in Chef. With another init system it is an error.")


class _Controlled(Adapter):
    def service(self) -> declaration.Service:
        raise NotImplementedError

    def action_enable(self) -> None:
        """Has it start at boot, unless it is masked."""
        self.job.converge([self.service().but(enable="true")])

    def action_disable(self) -> None:
        """Keeps it from starting at boot."""
        self.job.converge([self.service().but(enable="false")])

    def action_start(self) -> None:
        """Starts it, unless it is running."""
        self.job.converge([self.service().but(ensure="running")])

    def action_stop(self) -> None:
        """Stops it, if it is running."""
        self.job.converge([self.service().but(ensure="stopped")])

    def action_restart(self) -> None:
        """Restarts or starts it."""
        service = self.service()
        self.job.perform("restarted", lambda: self.init_system(service).restart(service))

    def action_reload(self) -> None:
        """Has it read its configuration again, if it is running."""
        service = self.service()
        if self.job.read(service).ensure == "running":
            self.job.perform("reloaded", lambda: self._reload(service))

    def action_mask(self) -> None:
        """Keeps systemd from ever starting it."""
        self.job.converge([self.service().but(enable="mask")])

    def action_unmask(self) -> None:
        """Undoes `:mask`."""
        service = self.service()
        if self.job.read(service).enable == "mask":
            self.change("unmasked", "systemctl", "unmask", "--", service.name)

    def init_system(self, service: declaration.Service) -> Base:
        provider = self.job.driver.provider(service)
        assert isinstance(provider, Base)
        return provider

    def _reload(self, service: declaration.Service) -> None:
        if not self.init_system(service).control(service, "reload"):
            raise UnsupportedError("this service needs a 'reload_command'")


class Service(_Controlled):
    """A long-running program. `provider` may name `Systemd`, `Debian`, `Redhat`, `Init` or `Simple`."""

    service_name = Prop("String", "The name of the unit or init script.", name_property=True)
    supports = supports_property("Whether its init script knows `status` and `restart`.")
    pattern = Prop("String", "Without systemd or a status command: what finds its process.")
    start_command = _own_command("starts it")
    stop_command = _own_command("stops it")
    status_command = _own_command("succeeds if it is running")
    restart_command = _own_command("restarts it")
    reload_command = _own_command("reloads it")
    init_command = Prop("String", "Without systemd: its init script.")
    timeout = Prop("Integer", "No effect, as in Chef on Linux.", default=900)
    enabled = flag("No effect, as in Chef: use `:enable`.")
    running = flag("No effect, as in Chef: use `:start`.")
    options = _not_for_systemd()
    parameters = _not_for_systemd()
    priority = _not_for_systemd()
    run_levels = _not_for_systemd()
    user = refused(_USER_UNITS)

    def service(self) -> declaration.Service:
        known = [name for name in _COMMANDS if is_supported(name, self.supports)]
        wanted = {
            "provider": self.job.provider,
            "pattern": self.pattern,
            "hasstatus": "status" in known,
            "hasrestart": "restart" in known,
        }
        service = declaration.Service.build(self.service_name, wanted).but(keeps_mask=True)
        commands = {} if self.init_system(service).name == "systemd" else self._script_commands(known)
        commands.update({name: own for name in _COMMANDS if (own := self.job.value(f"{name}_command"))})
        return service.but(**commands)

    def _script_commands(self, known: list[str]) -> dict[str, str]:
        for name in ("options", "parameters", "priority", "run_levels"):
            if self.job.value(name):
                raise UnsupportedError(f"'{name}' of a service is not supported")
        usable = {"start", "stop", *known}
        return {name: f"{self.init_command} {name}" for name in usable} if self.init_command else {}


def _systemctl(verb: str, doc: str) -> Callable[[SystemdUnit], None]:
    def action(self: SystemdUnit) -> None:
        self.change(f"ran systemctl {verb}", "systemctl", verb, "--", self.unit_name)

    action.__doc__ = doc
    return action


class SystemdUnit(_Controlled):
    """A unit of any kind, and its file in /etc/systemd/system."""

    unit_name = Prop("String", "Its name, with the ending.", name_property=True)
    content = Prop("String Hash", "The file's text, or its sections. A list repeats its key.")
    triggers_reload = flag("Whether systemd reads its files again after a change.", default=True)
    verify = flag("Whether `systemd-analyze verify` must accept new content.", default=True)
    user = refused(_USER_UNITS)

    def service(self) -> declaration.Service:
        return declaration.Service.build(self.unit_name, {"provider": "systemd"}).but(keeps_mask=True)

    def action_create(self) -> None:
        """Writes its file."""
        path, content = self._path(), self.content
        text = _unit_text(content) if isinstance(content, dict) else content or ""
        validator = partial(verification.check_unit, self, path) if self.verify else None
        self._reload_if(self.put(path, text, Access(0o644, 0, 0), validator))

    def action_delete(self) -> None:
        """Removes its file."""
        if os.path.exists(self._path()):
            self._reload_if(self.job.converge([Access().file(self._path(), ensure="absent")], watch=False))

    action_preset = _systemctl("preset", "Enables or disables it as the system's presets say.")
    action_revert = _systemctl("revert", "Goes back to the vendor's file.")
    action_reenable = _systemctl("reenable", "Disables it and enables it.")
    action_try_restart = _systemctl("try-restart", "Restarts it, if it is running.")
    action_reload_or_restart = _systemctl(
        "reload-or-restart", "Reloads it if it can be, or else restarts it."
    )
    action_reload_or_try_restart = _systemctl("reload-or-try-restart", "The same, if it is running.")

    def _path(self) -> str:
        return f"/etc/systemd/system/{self.unit_name}"

    def _reload_if(self, changed: bool) -> None:
        if changed and self.triggers_reload:
            self.change("systemd reloaded", "systemctl", "daemon-reload")


def _unit_text(sections: dict[str, Value]) -> str:
    blocks = []
    for section, settings in sections.items():
        if not isinstance(settings, dict):
            raise TrueupError(f"the section {section} of 'content' must be a Hash")
        lines = [
            f"{key}={spelled(each)}"
            for key, value in settings.items()
            for each in (value if isinstance(value, list) else [value])
        ]
        blocks.append(text_of(f"[{section}]", *lines))
    return "\n".join(blocks)
