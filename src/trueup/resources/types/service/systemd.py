"""Services under systemd. One question to systemctl covers all of a run's units."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from trueup.facts.deadline import Attempt
from trueup.host.commands import Command, CommandError, Completed
from trueup.model.diagnostics import TrueupError
from trueup.resources.provider import Failure
from trueup.resources.triggers import UnitChanged
from trueup.resources.types.service.base import Base
from trueup.resources.types.service.declaration import Service

if TYPE_CHECKING:
    from trueup.resources.context import Context

_RUNNING = ("active", "reloading", "refreshing")
# Neither `systemctl enable` nor `disable` moves a unit out of these, so it is never out of sync.
_FIXED = ("static", "indirect", "generated", "transient", "enabled-runtime")
_ENABLED = ("enabled", "enabled-runtime", "alias", "static", "generated", "transient")


class Systemd(Base):
    name = "systemd"
    commands = ("systemctl",)
    lacks = frozenset()

    def watch(self, resource: Service) -> list[UnitChanged]:
        return [UnitChanged(resource.name)]

    @classmethod
    def preference(cls, facts: Mapping[str, Any]) -> int | None:
        return 4

    @classmethod
    def unsuitable(cls, context: Context) -> str | None:
        booted = os.path.isdir("/run/systemd/system")
        return super().unsuitable(context) if booted else "this host was not booted with systemd"

    def usual_command(self, service: Service, action: str) -> Sequence[str]:
        return ["systemctl", "is-active" if action == "status" else action, "--", service.name]

    def reads_ahead(self, resource: Service) -> bool:
        return not resource.status and not re.search(r"[*?[]", resource.name)  # a glob has many answers

    def read(self, wanted: Sequence[Service]) -> Iterable[Service | Failure]:
        names = [service.name for service in wanted]
        boots = Attempt(lambda: self._ask("is-enabled", names))  # meanwhile, since each takes 10 ms
        for service, activity, boot in zip(wanted, self._ask("is-active", names), boots.result()):
            if isinstance(activity, Completed) and activity.stderr.strip():
                yield Failure(service, activity.complaint)
                continue
            running = self.is_running(service) if service.status else activity in _RUNNING
            masked = boot in ("masked", "masked-runtime")
            enable = "mask" if masked else "true" if boot in _ENABLED else "false"
            yield service.found(
                ensure="running" if running else "stopped", enable=enable, fixed=boot in _FIXED
            )

    def _ask(self, question: str, names: Sequence[str]) -> list[str | Completed]:
        """One word for each unit, or the command that gave none.

        systemctl stops at some bad names, and answers for init scripts out of turn. Where the words
        may not line up with the names, each half is asked on its own.
        """
        done = self._systemctl(question, "--", *names)
        words = done.stdout.split()
        if len(names) == 1:
            return [next((word for word in words if word in _RUNNING), words[0]) if words else done]
        in_turn = question == "is-active" or len(set(words)) == 1 or not any(map(_has_init_script, names))
        if len(words) == len(names) and in_turn:
            return list(words)
        return self._ask(question, names[: len(names) // 2]) + self._ask(question, names[len(names) // 2 :])

    def in_sync(self, name: str, wanted: Service, current: Service) -> bool:
        if name == "enable" and wanted.enable != "mask" and current.values["fixed"]:
            return True
        if (
            name == "enable"
            and current.enable == "mask"
            and (wanted.enable == "false" or _keeps_mask(wanted))
        ):
            return True
        return super().in_sync(name, wanted, current)

    def control(self, service: Service, action: str) -> bool:
        if action == "start":
            self._unmask(service)
        if action != "stop":
            self._reload_if_stale(service)
        try:
            return super().control(service, action)
        except CommandError as error:
            raise CommandError(error.message + self._recent_log(service)) from error

    def set_enabled(self, service: Service) -> None:
        if service.enable == "true":
            self._unmask(service)
            self._systemctl("enable", "--", service.name).check()
        elif service.enable == "false":
            self._systemctl("disable", "--", service.name).check()
        else:
            self._systemctl(
                "disable", "--", service.name
            )  # fails if there is no such unit, which may be masked
            self._systemctl("mask", "--", service.name).check()

    def _reload_if_stale(self, service: Service) -> None:
        shown = self._systemctl(
            "show", "--property=LoadState,NeedDaemonReload", "--", service.name
        ).stdout.split()
        if "NeedDaemonReload=yes" in shown or "LoadState=not-found" in shown:
            self._systemctl("daemon-reload").check()

    def _unmask(self, service: Service) -> None:
        if not _keeps_mask(service) and self._ask("is-enabled", [service.name]) == ["masked"]:
            self._systemctl("unmask", "--", service.name).check()

    def _recent_log(self, service: Service) -> str:
        argv = [
            "journalctl",
            "--quiet",
            "--no-pager",
            "--lines=10",
            "--since=-5min",
            f"--unit={service.name}",
        ]
        try:
            log = "" if service.sensitive else self.context.run(Command(argv, timeout=10)).stdout.strip()
        except TrueupError:
            return ""
        return f"\n{log}" if log else ""

    def instances(self) -> Iterable[Service]:
        listing = self._systemctl("list-unit-files", "--type=service", "--no-legend", "--full").check()
        rows = (line.split() for line in listing.stdout.splitlines())
        return self.read_all(row[0] for row in rows if row and "@." not in row[0] and row[1] != "alias")

    def _systemctl(self, *arguments: str) -> Completed:
        return self.context.run(Command(["systemctl", *arguments]))


def _keeps_mask(service: Service) -> bool:
    """In other dialects, starting or enabling a unit does not unmask it."""
    return service.enable == "mask" or bool(service.values.get("keeps_mask"))


def _has_init_script(name: str) -> bool:
    return os.path.exists(f"/etc/init.d/{name.removesuffix('.service')}")
