"""Runs a program, without a shell, within a time limit."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from trueup.model.diagnostics import TrueupError

DEFAULT_TIMEOUT = 300.0
SYSTEM_PATH = ("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin")
_QUOTED_OUTPUT_LIMIT = 4000


class CommandError(TrueupError):
    """A program could not start, ran out of time, or failed."""


class CommandNotFound(CommandError):
    pass


class CommandTimeout(CommandError):
    pass


class Command(NamedTuple):
    argv: Sequence[str]
    timeout: float | None = DEFAULT_TIMEOUT  # None waits for ever
    user: str | int | None = None
    group: str | int | None = None
    env: Mapping[str, str | None] | None = None  # over this process's environment; None unsets a name
    cwd: str | None = None
    umask: int | None = None
    stdin: bytes = b""
    merge_output: bool = False  # stderr goes to stdout, in the order written
    keep_locale: bool = False  # otherwise the C locale, so that the output can be parsed
    secret: bool = False  # neither the command nor its output may appear in an error

    def __str__(self) -> str:
        import shlex

        return "[command redacted]" if self.secret else f"`{shlex.join(self.argv)}`"

    def __repr__(self) -> str:
        return str(self)


class Completed(NamedTuple):
    command: Command
    status: int  # negative if a signal ended it
    stdout_bytes: bytes = b""
    stderr_bytes: bytes = b""

    @property
    def ok(self) -> bool:
        return self.status == 0

    @property
    def stdout(self) -> str:
        return self.stdout_bytes.decode(errors="surrogateescape")

    @property
    def stderr(self) -> str:
        return self.stderr_bytes.decode(errors="surrogateescape")

    @property
    def ending(self) -> str:
        return f"was ended by signal {-self.status}" if self.status < 0 else f"exited with {self.status}"

    @property
    def complaint(self) -> str:
        """The command, how it ended and the last of what it said, for a person."""
        said = "" if self.command.secret else (self.stderr.strip() or self.stdout.strip())
        return f"{self.command} {self.ending}" + (f": {said[-_QUOTED_OUTPUT_LIMIT:]}" if said else "")

    def check(self) -> Completed:
        if not self.ok:
            raise CommandError(self.complaint)
        return self


def search_path(variables: Mapping[str, str]) -> list[str]:
    """The folders of their PATH, and then the system's usual ones, which cron and sudo leave out."""
    return list(dict.fromkeys(filter(None, [*variables.get("PATH", "").split(":"), *SYSTEM_PATH])))


def without_settings(variables: Mapping[str, str]) -> dict[str, str]:
    """For other people's code: trueup's own variables may hold a token or a database's password."""
    return {name: value for name, value in variables.items() if not name.startswith("TRUEUP_")}


def which(program: str, path: Sequence[str] | None = None) -> str | None:
    """Where a program is: on `path`, or else on PATH and in the system's usual directories."""
    if "/" in program:
        candidates = [program]
    else:
        directories = search_path(os.environ) if path is None else path
        candidates = [os.path.join(directory, program) for directory in directories if directory]
    return next((file for file in candidates if os.access(file, os.X_OK) and os.path.isfile(file)), None)


def run(command: Command) -> Completed:
    """Any exit status is a result. Raises CommandError if the program cannot start or runs out of time."""
    from trueup.host.processes import run_process  # `subprocess` is slow to import, and many runs need none

    return run_process(command)
