"""Services that are run by plain commands, and found in the process table."""

from __future__ import annotations

import os
import re
import signal
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from trueup.host.commands import Command, Completed
from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.resources.provider import Change, Failure, Provider
from trueup.resources.types.service.declaration import Service

# Starting a database can take a while. Init systems have limits of their own, below this one.
CONTROL_TIMEOUT = 3600.0
_EXIT_WAIT_SECONDS = 30


class Base(Provider[Service]):
    """Also the base of the other providers, in all of which a resource's own commands come first."""

    name = "base"
    lacks = frozenset({"enable"})

    @classmethod
    def preference(cls, facts: Mapping[str, Any]) -> int | None:
        return 0

    def usual_command(self, service: Service, action: str) -> Sequence[str] | None:
        """The provider's way to start, stop, restart or ask the status, if it has one."""
        return _shell(service.binary) if action == "start" and service.binary else None

    def is_enabled(self, service: Service) -> bool:
        raise NotImplementedError

    def set_enabled(self, service: Service) -> None:
        raise NotImplementedError

    def read(self, wanted: Sequence[Service]) -> Iterable[Service | Failure]:
        for service in wanted:
            enable = None if "enable" in self.lacks else str(self.is_enabled(service)).lower()
            yield service.found(ensure="running" if self.is_running(service) else "stopped", enable=enable)

    def is_running(self, service: Service) -> bool:
        done = self._attempt(service, "status")
        return done.ok if done else self._find_process(service) is not None

    def write(self, changes: Sequence[Change[Service]]) -> Iterator[Failure]:
        for change in changes:
            service = change.wanted
            switch = self.start if service.ensure == "running" else self.stop
            for name, action in (("ensure", switch), ("enable", self.set_enabled)):
                try:
                    if name in change:
                        action(service)
                except (OSError, TrueupError) as error:
                    yield Failure(service, str(error), name)

    def start(self, service: Service) -> None:
        if not self.control(service, "start"):
            raise UnsupportedError("this service needs a 'start' command or a 'binary'")

    def stop(self, service: Service) -> None:
        if not self.control(service, "stop") and (pid := self._find_process(service)):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGTERM)
            _await_exit(pid)

    def absorbs_refresh(self, change: Change[Service]) -> bool:
        return "ensure" in change and change.wanted.ensure == "running"

    def refresh(self, resource: Service) -> None:
        if self.is_running(resource):
            self.restart(resource)

    def restart(self, service: Service) -> None:
        if not self.control(service, "restart"):
            self.stop(service)
            self.start(service)

    def control(self, service: Service, action: str) -> bool:
        """False if there is no command for the action."""
        done = self._attempt(service, action)
        return bool(done and done.check())

    def _attempt(self, service: Service, action: str) -> Completed | None:
        own = service.values.get(action)
        argv = _shell(own) if own else self.usual_command(service, action)
        if not argv:
            return None
        # The locale is kept because a daemon inherits it.
        secret = bool(service.sensitive)
        return self.context.run(
            Command(argv, CONTROL_TIMEOUT, merge_output=True, keep_locale=True, secret=secret)
        )

    def _find_process(self, service: Service) -> int | None:
        pattern, ruby = service.pattern or service.binary or service.name, self.context.ruby_formats
        matches = ruby.matcher(pattern) if ruby else re.compile(pattern).search
        ours = set(_lineage(os.getpid()))  # whose arguments may well hold the pattern, as with `apply -e`
        pids = sorted(int(name) for name in os.listdir("/proc") if name.isdigit())
        return next((pid for pid in pids if pid not in ours and matches(_command_line(pid))), None)

    def instances(self) -> Iterable[Service]:
        return ()

    def read_all(self, names: Iterable[str]) -> list[Service]:
        states = self.read([Service.build(name, {}) for name in names])
        return [state for state in states if isinstance(state, Service)]


def _shell(script: str) -> list[str]:
    return ["/bin/sh", "-c", script]


def _lineage(pid: int) -> Iterator[int]:
    while pid > 1:
        yield pid
        fields = _process_file(pid, "stat").rpartition(")")[2].split()
        pid = int(fields[1]) if fields else 0


def _command_line(pid: int) -> str:
    """Empty once the process has exited."""
    return _process_file(pid, "cmdline").replace("\0", " ").strip()


def _process_file(pid: int, name: str) -> str:
    try:
        with open(f"/proc/{pid}/{name}", encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def _await_exit(pid: int) -> None:
    deadline = time.monotonic() + _EXIT_WAIT_SECONDS
    while _command_line(pid):
        if time.monotonic() > deadline:
            raise TrueupError(f"process {pid} is still running {_EXIT_WAIT_SECONDS} s after SIGTERM")
        time.sleep(0.05)
