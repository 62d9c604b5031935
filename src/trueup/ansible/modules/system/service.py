"""The modules `service` and `systemd`."""

from __future__ import annotations

import os
import re
import shlex
import time
from collections.abc import Mapping

from trueup.ansible.modules.arguments import Bool, Int, Str, choice, default, flag, optional, required
from trueup.ansible.modules.module import Module
from trueup.ansible.modules.task import Task
from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.model.values import Json
from trueup.resources.types.service.declaration import Service

_State = choice("reloaded", "restarted", "started", "stopped")
_RUNNING = ("active", "activating")
_HALF_ENABLED = ("enabled-runtime", "indirect")  # the type leaves these alone, as Puppet does


def service_manager() -> str:
    if os.path.isdir("/run/systemd/system"):
        return "systemd"
    if os.path.exists("/sbin/openrc"):
        return "openrc"
    return "sysvinit" if os.path.isdir("/etc/init.d") else "service"


class SystemdUnit(Module):
    """Starts, stops, enables and masks a unit. One whose file has changed is read again before it starts."""

    name = optional(Str, "service", "unit")
    state = optional(_State)
    enabled = optional(Bool)
    masked = optional(Bool)
    force = flag()
    daemon_reload = flag("daemon-reload")
    daemon_reexec = flag("daemon-reexec")
    scope = default(choice("system", "user", "global"), "system")
    no_block = flag()

    def run(self) -> None:
        switches = {
            f"--{self.scope}": self.scope != "system",
            "--no-block": self.no_block,
            "--force": self.force,
        }
        self.task.options["systemctl"] = [switch for switch, wanted in switches.items() if wanted]
        if self.scope == "user" and "XDG_RUNTIME_DIR" not in self.task.environment:
            self.task.variables["XDG_RUNTIME_DIR"] = f"/run/user/{os.geteuid()}"
        if (self.state, self.enabled, self.masked) != (None, None, None):
            self.need_one_of("name")
        self.result.update(name=self.name, status={})
        for action, wanted in (("daemon-reload", self.daemon_reload), ("daemon-reexec", self.daemon_reexec)):
            if wanted and not self.task.check:  # Ansible does not count it as a change
                self.task.run("systemctl", action).check()
        if self.name:
            self._manage(self.name)

    def _manage(self, name: str) -> None:
        if re.search(r"[*?[]", name):
            raise TrueupError(f"{name} is a pattern, not the name of a unit")
        shown = self.task.run("systemctl", "show", "--", name).stdout
        status = self.result["status"] = dict(re.findall(r"(?m)^(\w+)=(.*)$", shown))
        service = Service.build(name, {"provider": "systemd"})
        masked = status.get("LoadState") == "masked"
        if self.masked is not None and self.masked != masked:
            action = "mask" if self.masked else "unmask"
            self.task.execute(f"{name}: {action}ed", "systemctl", action, "--", name)
            masked = self.masked
        if self.state is None and self.enabled is None:
            return
        if status.get("LoadState") == "not-found" and not self._is_new(name):
            # Playbooks test for these words.
            raise TrueupError(f"Could not find the requested service {name}: host")
        if masked and (self.enabled or self.state not in (None, "stopped")) and not self.task.check:
            raise TrueupError(f"the unit {name} is masked")
        if self.enabled is not None:
            self.result["enabled"] = self.enabled
            if self.enabled and status.get("UnitFileState") in _HALF_ENABLED:
                self.task.execute(f"{name}: enabled", "systemctl", "enable", "--", name)
            self.task.converge(service.but(enable=str(self.enabled).lower()))
        if self.state:
            self._reach(service, self.state, status.get("ActiveState"))

    def _is_new(self, name: str) -> bool:
        """An init script that systemd has not seen yet."""
        return self.scope == "system" and os.path.exists(f"/etc/init.d/{name}")

    def _reach(self, service: Service, state: str, activity: str | None) -> None:
        self.result["state"] = "stopped" if state == "stopped" else "started"
        self.task.watch_resources(service)
        running, name = activity in _RUNNING, service.name
        if state == "stopped":
            if running or activity in ("deactivating", "reloading"):
                self.task.execute(f"{name}: stopped", "systemctl", "stop", "--", name)
        elif not running:
            self.task.converge(service.but(ensure="running"))
        elif state != "started":
            self.task.execute(f"{name}: {state}", "systemctl", state.removesuffix("ed"), "--", name)


class AnyService(Module):
    """Manages a service with the host's init system. Under systemd, it takes the arguments of `systemd`."""

    name = required(Str)
    state = optional(_State)
    enabled = optional(Bool)
    pattern = optional(Str)
    sleep = default(Int, 0)
    arguments = default(Str, "", "args")
    runlevel = default(choice("default"), "default")
    use = default(Str, "auto")
    delegates = True

    def __init__(self, task: Task, given: Mapping[str, Json]) -> None:
        use = str(given.get("use") or "auto").rpartition(".")[2].removesuffix("_service")
        use = service_manager() if use in ("auto", "service") else use
        if use not in ("systemd", "sysvinit", "openrc", "service"):
            raise UnsupportedError(f"the service manager {use} is not supported")
        self._unit = None
        if use == "systemd":
            own = self.declared.keys() - SystemdUnit.declared.keys() | {"args"}
            for name in sorted(own & given.keys() - {"use"}):
                task.warn(f"'{name}' has no effect with systemd")
            passed = {name: value for name, value in given.items() if name not in own}
            self._unit = SystemdUnit(task, {**task.call.defaults.get("systemd", {}), **passed})
        else:
            super().__init__(task, given)

    def run(self) -> None:
        if self._unit:
            self._unit.run()
            return
        self.need_one_of("state", "enabled")
        self.result["name"] = self.name
        script = f"/etc/init.d/{self.name}"
        if not os.path.exists(script):
            raise TrueupError(f"Could not find the requested service {self.name}: ")
        pattern = self.pattern and re.escape(self.pattern)
        service = Service.build(self.name, {"pattern": pattern, "hasstatus": not pattern})
        if self.arguments:
            service = service.but(
                **{each: f"{shlex.quote(script)} {each} {self.arguments}" for each in ("start", "stop")}
            )
        if self.enabled is not None:
            self.result["enabled"] = self.enabled
            self.task.converge(service.but(enable=str(self.enabled).lower()))
        if self.state:
            self._reach(service, self.state, script)

    def _reach(self, service: Service, state: str, script: str) -> None:
        self.result["state"] = "stopped" if state == "stopped" else "started"
        if state in ("stopped", "restarted") and self.task.converge(service.but(ensure="stopped")):
            time.sleep(0 if self.task.check or state == "stopped" else self.sleep)
        if (
            state != "stopped"
            and not self.task.converge(service.but(ensure="running"))
            and state == "reloaded"
        ):
            self.task.execute(f"{self.name}: reloaded", script, "reload", *shlex.split(self.arguments))
