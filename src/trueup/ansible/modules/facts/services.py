"""The module `service_facts`."""

from __future__ import annotations

from trueup.ansible.modules.module import Module
from trueup.ansible.modules.system.service import service_manager
from trueup.model.values import Json

_AMISS = ("not-found", "masked", "failed")


class ServiceFacts(Module):
    """Gives the services of systemd and the init scripts, as the fact `services`."""

    def run(self) -> None:
        services = self._init_scripts() if self.task.which("service") else {}
        if service_manager() == "systemd":
            services.update(self._units())
        if services:
            self.result["ansible_facts"] = {"services": services}
        else:
            self.result.update(skipped=True, msg="no services were found")

    def _rows(self, *argv: str) -> list[list[str]]:
        return [line.split() for line in self.task.run(*argv).stdout.splitlines() if line.strip()]

    def _init_scripts(self) -> dict[str, Json]:
        rows = [row for row in self._rows("service", "--status-all") if len(row) == 4]
        return {
            name: {"name": name, "state": "running" if sign == "+" else "stopped", "source": "sysv"}
            for _, sign, _, name in rows
        }

    def _units(self) -> dict[str, Json]:
        listing = ("--type=service", "--all", "--plain", "--no-legend", "--full")
        units = {}
        for name, load, activity, detail, *_ in self._rows("systemctl", "list-units", *listing):
            status = next((word for word in _AMISS if word in (load, activity)), activity)
            state = "running" if detail == "running" else "stopped"
            units[name] = {"name": name, "state": state, "status": status, "source": "systemd"}
        files = {name: status for name, status, *_ in self._rows("systemctl", "list-unit-files", *listing)}
        unloaded = [name for name in files if name not in units and "@." not in name]  # or aliases
        states = dict(zip(unloaded, self.task.run("systemctl", "is-active", "--", *unloaded).stdout.split()))
        for name, status in files.items():
            unit = units.setdefault(
                name, {"name": name, "state": states.get(name, "unknown"), "source": "systemd"}
            )
            if unit.get("status") not in _AMISS:
                unit["status"] = status
        return units
