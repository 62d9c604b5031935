"""Starts a process in a group of its own, collects what it writes, and ends the group on a timeout."""

from __future__ import annotations

import contextlib
import math
import os
import select
import signal
import subprocess
import time
from collections.abc import Iterator
from typing import IO, NamedTuple

from trueup.host import accounts
from trueup.host.commands import Command, CommandError, CommandNotFound, CommandTimeout, Completed, which

OUTPUT_LIMIT = 64 << 20  # bytes of each stream; the end is kept
_EXIT_CHECK_MILLISECONDS = 50
_GRACE_SECONDS = 1.0
_READ_SIZE = 1 << 20  # no less than a pipe can hold, so that one read empties it


class _Identity(NamedTuple):
    uid: int | None = None
    gid: int | None = None
    groups: list[int] | None = None


def run_process(command: Command) -> Completed:
    deadline = time.monotonic() + (command.timeout or math.inf)
    with _start(command) as process:
        try:
            stdout, stderr = _collect(process, deadline)
            process.wait(deadline - time.monotonic() if command.timeout else None)
        except subprocess.TimeoutExpired:
            _end_group(process)
            raise CommandTimeout(f"{command} did not finish within {command.timeout:g} s") from None
        except BaseException:
            _end_group(process)
            raise
    return Completed(command, process.returncode, stdout, stderr)


def _start(command: Command) -> subprocess.Popen[bytes]:
    if isinstance(command.argv, str):
        raise CommandError("a command is a list of a program and its arguments, not a string")
    identity, environment = _identity(command), _environment(command)
    if command.cwd is not None and not os.path.isdir(command.cwd):
        raise CommandError(f"the working directory {command.cwd} does not exist")
    own_path = bool(command.env and command.env.get("PATH"))
    program = command.argv[0]
    try:
        with _input(command.stdin) as stdin:
            return subprocess.Popen(
                command.argv,
                executable=program if own_path or "/" in program else which(program),
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if command.merge_output else subprocess.PIPE,
                cwd=command.cwd,
                env=environment,
                start_new_session=True,
                user=identity.uid,
                group=identity.gid,
                extra_groups=identity.groups,
                umask=-1 if command.umask is None else command.umask,
            )
    except FileNotFoundError:
        raise CommandNotFound(f"{command if command.secret else repr(program)} was not found") from None
    except OSError as error:
        raise CommandError(f"{command} could not start: {error.strerror}") from None
    except ValueError as error:
        raise CommandError(f"{command} could not start: {error}") from None


@contextlib.contextmanager
def _input(data: bytes) -> Iterator[IO[bytes] | int]:
    """A file in memory: unlike a pipe it cannot block us, and unlike one on disk it leaves no secret."""
    if not data:
        yield subprocess.DEVNULL
        return
    with open(os.memfd_create("stdin"), "w+b") as file:
        file.write(data)
        file.seek(0)
        yield file


def _identity(command: Command) -> _Identity:
    uid = None if command.user is None else accounts.uid_of(command.user)
    gid = None if command.group is None else accounts.gid_of(command.group)
    if os.geteuid() != 0:
        if uid not in (None, os.geteuid()) or gid not in (None, os.getegid()):
            raise CommandError("only root can run a command as another user or group")
        return _Identity()
    if uid is None:
        return _Identity(gid=gid)
    account = accounts.find_user(uid)
    if account is None:
        if gid is None:
            raise CommandError(f"no account has the uid {uid}, so a group must be given too")
        return _Identity(uid, gid, [])
    groups = os.getgrouplist(account.pw_name, account.pw_gid)
    return _Identity(uid, account.pw_gid if gid is None else gid, groups)


def _environment(command: Command) -> dict[str, str]:
    locale = {} if command.keep_locale else {"LANG": "C", "LC_ALL": "C", "LANGUAGE": None}
    merged = {**os.environ, **locale, **(command.env or {})}
    return {name: value for name, value in merged.items() if value is not None}


def _collect(process: subprocess.Popen[bytes], deadline: float) -> tuple[bytes, bytes]:
    """Reads until the process exits, not until its pipes close: a child may hold them open for ever."""
    outputs = (bytearray(), bytearray())
    pipes = {pipe.fileno(): output for pipe, output in zip((process.stdout, process.stderr), outputs) if pipe}
    poller = select.poll()
    for descriptor in pipes:
        poller.register(descriptor, select.POLLIN)
    exited = False
    while pipes and not exited:
        exited = process.poll() is not None
        if not exited and time.monotonic() > deadline:
            raise subprocess.TimeoutExpired("", 0)
        for descriptor, _ in poller.poll(0 if exited else _EXIT_CHECK_MILLISECONDS):
            if chunk := os.read(descriptor, _READ_SIZE):
                pipes[descriptor] += chunk
                del pipes[descriptor][:-OUTPUT_LIMIT]
            else:
                poller.unregister(descriptor)
                del pipes[descriptor]
    return bytes(outputs[0]), bytes(outputs[1])


def _end_group(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGTERM)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE_SECONDS)
        os.killpg(process.pid, signal.SIGKILL)
