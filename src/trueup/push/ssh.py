"""Opens sessions with the system's OpenSSH, so that all of a user's SSH settings hold."""

import contextlib
import hashlib
import os
import pwd
import re
import shlex
import sys
from collections.abc import Iterator

from trueup.ansible.connection import Connection
from trueup.host.commands import Command, run
from trueup.model.diagnostics import TrueupError
from trueup.model.target import Unreachable
from trueup.push.archives import node_runtime
from trueup.push.node.channel import OLD_PYTHON, PYTHON_ARGUMENTS, Channel, Ended, Runtime
from trueup.push.session import Session

_SSH_FAILED = 255
_PYTHONS = ("python3", *(f"python3.{minor}" for minor in range(14, 8, -1)), "/usr/libexec/platform-python")
# ssh keeps the first value that it is given, so the inventory's arguments beat these.
_OPTIONS = ("ConnectTimeout=20", "ServerAliveInterval=15", "RemoteCommand=none")
_FORWARDING = r"-[46AaCfGgKkMNnqsTtVvXxYy]*[DLRw]|(-o)?\s*(?i:(dynamic|local|remote)forward|tunnel)"
# Where ssh would ask whether to trust a host, the answer must not be the password.
_PASSWORD_OPTIONS = ("StrictHostKeyChecking=yes", "NumberOfPasswordPrompts=1")


class Sessions:
    """Opens any number of sessions, which share one copy of the node runtime."""

    def __init__(self) -> None:
        archive = node_runtime()
        self._runtime = Runtime(archive.digest, archive.content)

    def open(self, connection: Connection) -> Session:
        return Session(lambda: self._connect(connection), lambda: _end_login(connection))

    def _connect(self, connection: Connection) -> Channel:
        local = _python_command(connection.python or shlex.quote(sys.executable))
        with _environment(connection) as environment:
            channel = Channel(local if connection.local else ssh_command(connection), env=environment)
            try:
                channel.start(self._runtime)
            except Ended as error:
                raise _explain(error, connection) from None
            except BaseException:
                channel.close()
                raise
        return channel


def ssh_command(connection: Connection) -> list[str]:
    return [*_ssh(connection), "-T", "--", connection.address, _remote_command(connection.python)]


def _ssh(connection: Connection) -> list[str]:
    options = [*_OPTIONS, *(_PASSWORD_OPTIONS if connection.password else ["BatchMode=yes"])]
    # Those of ~/.ssh/config are meant for logins by hand, but this also clears those of the arguments.
    if not any(re.match(_FORWARDING, word) for word in connection.ssh_arguments):
        options.append("ClearAllForwardings=yes")
    if _keeps_login(connection):
        options.append(f"ControlPath={_socket_for(connection)}")
    return ["ssh", *connection.ssh_options, *(word for option in options for word in ("-o", option))]


def _keeps_login(connection: Connection) -> bool:
    return any("controlpersist" in word.lower() for word in connection.ssh_arguments)


def _socket_for(connection: Connection) -> str:
    """`ControlPersist` needs one, and those who write it for Ansible count on being given one."""
    home = pwd.getpwuid(os.getuid()).pw_dir  # ssh does not go by $HOME
    os.makedirs(os.path.join(home, ".ssh"), 0o700, exist_ok=True)
    # One address behind two jump hosts is two hosts, and so may be one under `-F config` in two projects.
    route = repr((connection.address, connection.ssh_options, os.getcwd()))
    return f"~/.ssh/trueup-{hashlib.sha256(route.encode()).hexdigest()[:16]}"


def _end_login(connection: Connection) -> None:
    if _keeps_login(connection):
        run(Command([*_ssh(connection), "-O", "stop", "--", connection.address]))  # fails if it has ended


def _python_command(python: str) -> list[str]:
    """It may be several words, such as `/usr/bin/env python3`."""
    return [*shlex.split(python), *PYTHON_ARGUMENTS]


def _remote_command(python: str | None) -> str:
    if python:
        return shlex.join(_python_command(python))
    script = (
        f"for p in {' '.join(_PYTHONS)}; do command -v $p >/dev/null || continue; "
        f'$p "$@"; s=$?; [ $s = {OLD_PYTHON} ] || exit $s; done; exit {OLD_PYTHON}'
    )
    return shlex.join(["/bin/sh", "-c", script, "sh", *PYTHON_ARGUMENTS])


@contextlib.contextmanager
def _environment(connection: Connection) -> Iterator[dict[str, str] | None]:
    """ssh takes a password only from a terminal or from a program."""
    if connection.password is None:
        yield None
        return
    import tempfile

    with tempfile.TemporaryDirectory(prefix="trueup-") as folder:
        program = os.path.join(folder, "askpass")
        with open(program, "w", encoding="utf-8") as file:
            file.write('#!/bin/sh\nprintf "%s\\n" "$SSH_PASSWORD"\n')
        os.chmod(program, 0o700)
        password = str(connection.password.unwrap())
        yield {**os.environ, "SSH_ASKPASS": program, "SSH_ASKPASS_REQUIRE": "force", "SSH_PASSWORD": password}


def _explain(error: Ended, connection: Connection) -> TrueupError:
    if error.status == OLD_PYTHON:
        found = f"{connection.python} is older than Python 3.9" if connection.python else None
        return TrueupError(
            found or "the host has no Python 3.9 or later", hint="ansible_python_interpreter names one"
        )
    if error.status != _SSH_FAILED:
        return TrueupError(f"Python could not start on the host: {error.message}")
    if "Host key verification failed" in error.message:
        hint = "check the host's key and add it to known_hosts, for example by logging in once with ssh"
        return Unreachable(error.message, hint=hint)
    return Unreachable(error.message)
