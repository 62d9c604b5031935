"""Describe a process from /proc. What cannot be read stays unknown."""

import os
import shlex

from trueup.host.accounts import user_name
from trueup.model.report import Culprit

_NO_LOGIN = b"4294967295"
_MAX_ANCESTORS = 32
_MAX_READ = 1 << 17


def describe_process(pid: int) -> Culprit:
    # A writer is often gone within a millisecond, so read first and think later.
    command, status, login = _read(pid, "cmdline"), _status(pid), _read(pid, "loginuid")
    if not status:
        return Culprit(pid)
    words = os.fsdecode(command).split("\0")[:-1]
    return Culprit(
        pid,
        program=status["Name"] or "?",
        command=shlex.join(words) or None,
        user=user_name(int(status["Uid"].split()[1])),
        login=user_name(int(login)) if login not in (b"", _NO_LOGIN) else _sudo_caller(pid, status),
    )


def _sudo_caller(pid: int, status: dict[str, str]) -> str | None:
    """Without a login session. Anyone can set SUDO_USER, so it counts only as a real sudo passed it on."""
    for _ in range(_MAX_ANCESTORS):
        parent = int(status["PPid"])
        status = _status(parent)
        if not status:
            return None
        if status["Name"] == "sudo":
            real, effective = map(int, status["Uid"].split()[:2])
            if effective != 0:
                return None
            variables = dict(entry.partition(b"=")[::2] for entry in _read(pid, "environ").split(b"\0"))
            return user_name(real) if real else os.fsdecode(variables.get(b"SUDO_USER", b"")) or None
        pid = parent
    return None


def _status(pid: int) -> dict[str, str]:
    lines = (line.partition(":\t") for line in os.fsdecode(_read(pid, "status")).split("\n", 12)[:12])
    return {name: value for name, separator, value in lines if separator}


def _read(pid: int, name: str) -> bytes:
    try:
        descriptor = os.open(f"/proc/{pid}/{name}", os.O_RDONLY)
        try:
            return os.read(descriptor, _MAX_READ)
        finally:
            os.close(descriptor)
    except OSError:
        return b""
