"""Runs the programs that an operator plugs in: a signing policy, a classifier, a report handler."""

from __future__ import annotations

import asyncio
import contextlib
import os
import signal
from collections.abc import Sequence
from subprocess import PIPE
from typing import NamedTuple

from trueup.host.commands import without_settings
from trueup.model.diagnostics import TrueupError

TIME_LIMIT = 30.0
_AT_ONCE = 8


class ProgramError(TrueupError):
    """The program did not start, or did not end."""


class Outcome(NamedTuple):
    status: int
    output: bytes
    complaint: str  # the end of what it wrote to standard error


class Program:
    def __init__(self, command: Sequence[str]) -> None:
        self.name = command[0]
        self._command = command
        self._turns = asyncio.Semaphore(_AT_ONCE)

    async def run(self, *arguments: str, stdin: bytes = b"") -> Outcome:
        try:
            async with asyncio.timeout(TIME_LIMIT), self._turns:
                return await self._run(arguments, stdin)
        except TimeoutError:
            raise ProgramError(f"{self.name} did not finish within {TIME_LIMIT:.0f} seconds") from None
        except OSError as error:
            raise ProgramError(f"cannot run {self.name}: {error.strerror}") from error

    async def _run(self, arguments: Sequence[str], stdin: bytes) -> Outcome:
        # A file, not a pipe, so that a program which ends without reading its input is no error.
        with open(os.memfd_create("input"), "w+b") as source:
            source.write(stdin)
            source.seek(0)
            process = await asyncio.create_subprocess_exec(
                *self._command,
                *arguments,
                stdin=source,
                stdout=PIPE,
                stderr=PIPE,
                env=without_settings(os.environ),
                start_new_session=True,
            )
        try:
            output, errors = await process.communicate()
        except asyncio.CancelledError:
            kill_group(process.pid)
            raise
        return Outcome(await process.wait(), output, errors[-500:].decode(errors="replace").strip())


def kill_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)
