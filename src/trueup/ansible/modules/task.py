"""One run of a module: its way to the engine, and the result that it builds."""

from __future__ import annotations

import functools
import json
import os
import sys
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

import trueup
from trueup.ansible.modules.call import ModuleCall
from trueup.engine.driver import Driver
from trueup.engine.settings import Options, Services
from trueup.facts.gather import gather
from trueup.host import commands
from trueup.host.commands import Command, Completed
from trueup.host.locations import default_state_dir
from trueup.model.diagnostics import TrueupError
from trueup.model.report import Event, LogEntry, ResourceResult
from trueup.model.values import Json
from trueup.resources.resource import Resource
from trueup.resources.triggers import Trigger

R = TypeVar("R", bound=Resource)
_CALL = "import pkgutil, sys; sys.path.append(sys.argv[1]); pkgutil.resolve_name(sys.argv[2])()"


class UploadNeeded(Exception):
    """The controller left a large file out of the call, and it is needed after all."""


class Task:
    def __init__(self, call: ModuleCall) -> None:
        self.call = call
        self.check = call.check
        self.result: dict[str, Json] = {}
        self.events: list[Event] = []
        self.triggers: list[Trigger] = []
        self.facts = gather(lambda diagnostic: self.warn(diagnostic.message), environ={})
        self.variables = dict(call.environment)  # for each program that is started
        self.options: dict[str, Sequence[str]] = {}  # for a program, by its name, whoever starts it
        self.last_run: dict[str, Completed] = {}  # by the program's name
        self._deadline = call.time_limit and time.monotonic() + call.time_limit
        self._state_dir = call.state_dir or default_state_dir()
        services = Services(self.facts, on_log=self._log, run=self._start)
        self.driver = Driver(self._state_dir, services, Options(noop=call.check, diff=call.diff))
        self.redactor = self.driver.redactor  # the engine's, so that it covers diffs too

    @property
    def changed(self) -> bool:
        return bool(self.events)

    @property
    def keeps_backups(self) -> bool:
        """A user whom a task becomes may have no home, and should get no state folder for one task."""
        return os.geteuid() == 0 or os.access(self._state_dir, os.W_OK)

    @functools.cached_property
    def environment(self) -> dict[str, str]:
        return {**os.environ, **self.variables}

    def converge(self, *resources: Resource) -> bool:
        """Whether any was out of sync. A failure of one fails the task."""
        changed = self._record(self.driver.converge(resources))
        self.watch_resources(*resources)
        return changed

    def read(self, resource: R) -> R:
        return self.driver.read(resource)

    def perform(self, deed: str, action: Callable[[], object]) -> None:
        """Makes a change that no type describes, unless in check mode."""
        self._record([self.driver.perform(self.call.name, deed, action)])

    def execute(self, deed: str, *argv: str, stdin: bytes = b"") -> None:
        """Makes a change by a program, which must succeed."""
        self.perform(deed, lambda: self.run(*argv, stdin=stdin).check())

    def run(self, *argv: str, stdin: bytes = b"", cwd: str | None = None) -> Completed:
        """Starts a program, even in check mode. As in Ansible, it has no time limit."""
        return self._start(Command(argv, None, stdin=stdin, cwd=cwd))

    def run_command(self, command: Command) -> Completed:
        return self._start(command)

    def run_in_python(self, function: str, request: Json) -> Completed:
        """Calls `module:function` of trueup's in a new process, which gets the request on its input."""
        package_folder = os.path.dirname(os.path.dirname(trueup.__file__))
        argv = [sys.executable, "-I", "-c", _CALL, package_folder, function]
        return self._start(Command(argv, None, stdin=json.dumps(request).encode(), keep_locale=True))

    def which(self, program: str) -> str | None:
        return commands.which(program, commands.search_path(self.environment))

    def watch_resources(self, *resources: Resource) -> None:
        if self.call.watch:
            self.triggers += [trigger for each in resources for trigger in self.driver.triggers(each)]

    def watch(self, trigger: Trigger) -> None:
        if self.call.watch:
            self.triggers.append(trigger)

    def warn(self, message: str) -> None:
        self.result.setdefault("warnings", []).append(message)

    def uploaded(self) -> bytes:
        import binascii

        if self.call.upload is None:
            raise TrueupError("no file came with the task")
        if self.call.upload.data is None:
            raise UploadNeeded
        return binascii.a2b_base64(self.call.upload.data)

    def _start(self, command: Command) -> Completed:
        program, *arguments = command.argv
        argv = [program, *self.options.get(program, ()), *arguments]
        if self._deadline:
            left = max(0.1, round(self._deadline - time.monotonic(), 1))
            command = command._replace(timeout=min(left, command.timeout or left))
        done = commands.run(command._replace(argv=argv, env={**self.variables, **(command.env or {})}))
        self.last_run[program] = done
        return done

    def _log(self, entry: LogEntry) -> None:
        if entry.level in ("warning", "err"):
            self.warn(f"{entry.source}: {entry.message}")

    def _record(self, results: Sequence[ResourceResult]) -> bool:
        failures: dict[str, str] = {}  # a batch that fails says the same of each resource
        for result in results:
            subject = "" if result.ref.type == "Action" else f"{result.ref.title}: "
            for event in result.events:
                words = event.message.removeprefix(subject)
                event.message = self.redactor.clean(subject + words)
                if event.status == "failure":
                    failures.setdefault(words, event.message)
                else:
                    self.events.append(event)
        if failures:
            raise TrueupError("\n".join(failures.values()))
        return any(result.events for result in results)
