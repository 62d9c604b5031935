"""Runs the commands of `exec` resources."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from trueup.host.commands import Command, CommandError, CommandNotFound, Completed, which
from trueup.resources.provider import Change, Failure, Provider
from trueup.resources.types.exec.declaration import CommandLine, Exec, program_of

_NOT_FOUND_STATUS = 127
_LOGGED_OUTPUT_LIMIT = 100_000


class Posix(Provider[Exec]):
    """Checks that the first word is a program before it runs a command."""

    name = "posix"

    def read(self, wanted: Sequence[Exec]) -> Iterator[Exec]:
        for resource in wanted:
            due = not resource.refreshonly and self._guards_allow(resource)
            yield resource.found(returns="notrun" if due else resource.returns)

    def describe(self, change: Change[Exec], name: str) -> str:
        return "ran the command"

    def write(self, changes: Sequence[Change[Exec]]) -> Sequence[Failure]:
        for change in changes:
            self._execute(change.wanted)
        return ()

    def refresh(self, resource: Exec) -> None:
        if not self._guards_allow(resource):
            return
        if resource.refresh is None:
            self._execute(resource)
        elif not (result := self._run(resource, resource.refresh)).ok:
            self.context.log("warning", result.complaint, resource)  # Puppet does not count this as a failure

    def _guards_allow(self, resource: Exec) -> bool:
        return not (
            any(os.path.exists(path) for path in resource.creates or ())
            or any(self._run(resource, guard).ok for guard in resource.unless or ())
            or any(not self._run(resource, guard).ok for guard in resource.onlyif or ())
        )

    def _execute(self, resource: Exec) -> None:
        accepted = resource.returns or [0]
        result = self._run(resource, resource.command)
        for _ in range(resource.tries - 1):
            if result.status in accepted:
                break
            time.sleep(resource.try_sleep)
            result = self._run(resource, resource.command)
        failed = result.status not in accepted
        if result.stdout and resource.logoutput in ("true", "on_failure" if failed else "true"):
            output = "[output redacted]" if resource.sensitive else result.stdout[-_LOGGED_OUTPUT_LIMIT:]
            self.context.log("notice", output.rstrip("\n"), resource)
        if failed:
            raise CommandError(f"{result.command} {result.ending}, not {' or '.join(map(str, accepted))}")

    def _run(self, resource: Exec, line: CommandLine) -> Completed:
        self._require_program(resource, line)
        environment: dict[str, str | None] = dict.fromkeys(("HOME", "USER", "LOGNAME"))
        if resource.path is not None:
            environment["PATH"] = ":".join(resource.path)
        for setting in resource.environment or ():
            name, _, value = setting.partition("=")
            environment[name] = value
        command = Command(
            ("/bin/sh", "-c", line) if isinstance(line, str) else line,
            timeout=resource.timeout or None,
            user=resource.user,
            group=resource.group,
            env=environment,
            cwd=resource.cwd,
            umask=resource.umask,
            merge_output=True,
            keep_locale=True,
            secret=bool(resource.sensitive),
        )
        result = self.context.run(command)
        if result.status == _NOT_FOUND_STATUS:
            raise CommandNotFound(result.complaint)
        return result

    def _require_program(self, resource: Exec, line: CommandLine) -> None:
        program = program_of(line)
        relative = "/" in program and resource.cwd
        if not which(os.path.join(resource.cwd or "", program) if relative else program, resource.path or ()):
            shown = "[command redacted]" if resource.sensitive else f"'{program}'"
            raise CommandNotFound(f"{shown} was not found, or is not an executable file")


class Shell(Posix):
    """Takes any shell code, such as a loop or a built-in command."""

    name = "shell"

    @classmethod
    def preference(cls, facts: Mapping[str, Any]) -> None:
        return None

    def _require_program(self, resource: Exec, line: CommandLine) -> None:
        """The shell decides what the words mean."""
