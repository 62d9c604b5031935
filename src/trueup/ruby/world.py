"""Everything outside the interpreter that Ruby code can see or change."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import IO, TYPE_CHECKING, NamedTuple, TypeVar

from trueup.model.diagnostics import LimitError, UnsupportedError

if TYPE_CHECKING:
    from grp import struct_group
    from pwd import struct_passwd

T = TypeVar("T")

_MEBIBYTE = 1 << 20
_LARGEST_FILE_IN_MEBIBYTES = 256


class Command(NamedTuple):
    arguments: Sequence[str]  # a shell command is already ["/bin/sh", "-c", text]
    environment: Mapping[str, str]  # all of it
    directory: str
    stdin: bytes = b""
    merge_stderr: bool = False
    timeout: float | None = None  # past it, `run` raises TimeoutError


class Finished(NamedTuple):
    status: int  # negative for a signal
    stdout: bytes
    stderr: bytes


class World:
    """This machine. Paths are absolute, and failures are OSErrors, which Ruby code sees as Errno exceptions.

    Every read passes through `observe`, and every change and command through `permit`. Override those two to
    record or refuse, and any other method to answer differently.
    """

    def observe(self, kind: str, subject: str, read: Callable[[], T]) -> T:
        """`kind` is the name of the reading method, and `subject` its path or name, or ""."""
        return read()

    def permit(self, action: str, subject: str) -> None:
        """Raises a TrueupError to refuse. `action` is the name of the changing method."""

    def read(self, path: str) -> bytes:
        return self.observe("read", path, lambda: _read_file(path))

    def read_part(self, path: str, offset: int, length: int) -> bytes:
        return self.observe("read_part", path, lambda: _read_part(path, offset, length))

    def stat(self, path: str) -> os.stat_result:
        return self.observe("stat", path, lambda: os.stat(path))

    def lstat(self, path: str) -> os.stat_result:
        return self.observe("lstat", path, lambda: os.lstat(path))

    def mode(self, status: os.stat_result) -> int:
        """For code that wants a file's permissions, and not only its type."""
        return status.st_mode

    def access(self, path: str, mode: int) -> bool:
        return self.observe("access", path, lambda: os.access(path, mode))

    def listdir(self, path: str) -> list[str]:
        return self.observe("listdir", path, lambda: sorted(os.listdir(path)))

    def readlink(self, path: str) -> str:
        return self.observe("readlink", path, lambda: os.readlink(path))

    def realpath(self, path: str) -> str:
        return self.observe("realpath", path, lambda: _real_path(path))

    def directory(self) -> str:
        """Where Ruby code starts. Its `Dir.chdir` moves only its own interpreter."""
        return self.observe("directory", "", os.getcwd)

    def environment(self) -> dict[str, str]:
        """Read once. Ruby code's changes to ENV stay in its interpreter and the commands that it runs."""
        return self.observe("environment", "", lambda: dict(os.environ))

    def now(self) -> int:
        """Nanoseconds since the epoch."""
        return self.observe("now", "", time.time_ns)

    def utc_offset(self, seconds: int) -> tuple[int, str]:
        """The local zone's offset and abbreviation at a time."""
        local = self.observe("utc_offset", "", lambda: time.localtime(seconds))
        return local.tm_gmtoff, local.tm_zone

    def random_bytes(self, count: int) -> bytes:
        return self.observe("random_bytes", "", lambda: os.urandom(count))

    def uname(self) -> os.uname_result:
        return self.observe("uname", "", os.uname)

    def processors(self) -> int:
        return self.observe("processors", "", lambda: os.cpu_count() or 1)

    def identity(self, name: str) -> int:
        """`name` is one of pid, ppid, uid, euid, gid and egid."""
        identifier: int = self.observe("identity", name, getattr(os, f"get{name}"))
        return identifier

    def user(self, key: str | int) -> struct_passwd:
        """KeyError if there is none."""
        import pwd

        return self.observe(
            "user", str(key), lambda: pwd.getpwnam(key) if isinstance(key, str) else pwd.getpwuid(key)
        )

    def group(self, key: str | int) -> struct_group:
        import grp

        return self.observe(
            "group", str(key), lambda: grp.getgrnam(key) if isinstance(key, str) else grp.getgrgid(key)
        )

    def users(self) -> list[struct_passwd]:
        import pwd

        return self.observe("users", "", pwd.getpwall)

    def groups(self) -> list[struct_group]:
        import grp

        return self.observe("groups", "", grp.getgrall)

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def output(self, stream: str, data: bytes) -> None:
        """What Ruby code prints to "stdout" or "stderr". Both go to stderr: stdout is the command's own."""
        sys.stderr.write(data.decode("utf-8", "replace"))

    def write(self, path: str, data: bytes, flags: int, mode: int = 0o666, offset: int = 0) -> None:
        """Opens the file with these further `os.O_*` flags, writes at the offset, and closes it."""
        self.permit("write", path)
        with open(os.open(path, os.O_WRONLY | flags, mode), "wb") as file:
            if offset:
                file.seek(offset)
            file.write(data)

    def change(self, action: str, path: str, *args: object) -> None:
        """Calls the `os` function `action` on the path: mkdir, rmdir, unlink, rename, chmod, chown, lchown,
        utime or truncate. For symlink and link, `path` is the new name and the argument the old one."""
        self.permit(action, path)
        getattr(os, action)(*((*args, path) if action in ("symlink", "link") else (path, *args)))

    def remove_after(self, owner: object, path: str) -> None:
        """Removes a temporary file that `write` made, once its owner is gone or the process ends."""
        import weakref

        weakref.finalize(owner, _remove_if_there, path)

    def close(self, path: str) -> None:
        """Ruby code has closed a file that it had opened for writing."""

    def sync(self, path: str) -> None:
        with open(path, "rb") as file:
            os.fsync(file.fileno())

    def umask(self, mask: int | None) -> int:
        """The mask in force, which the given one then replaces for the whole process."""
        if mask is not None:
            self.permit("umask", "")
        earlier = os.umask(0o077)
        os.umask(earlier if mask is None else mask)
        return earlier

    def run(self, command: Command) -> Finished:
        import subprocess
        from tempfile import TemporaryFile

        self.permit("run", command.arguments[0])
        # Files, not pipes: a daemon that the command leaves behind would hold a pipe open.
        with TemporaryFile() as stdout, TemporaryFile() as stderr:
            try:
                status = subprocess.run(
                    command.arguments,
                    env=command.environment,
                    cwd=command.directory,
                    input=command.stdin,
                    stdout=stdout,
                    stderr=stdout if command.merge_stderr else stderr,
                    timeout=command.timeout,
                    check=False,
                ).returncode
            except subprocess.TimeoutExpired:
                raise TimeoutError from None
            stdout.seek(0)
            stderr.seek(0)
            return Finished(
                status, _bounded(stdout, "a command's output"), _bounded(stderr, "a command's output")
            )


class ReadOnlyWorld(World):
    """This machine, for code that may look but neither change it nor run commands."""

    def permit(self, action: str, subject: str) -> None:
        raise UnsupportedError(
            f"Ruby code may not change the machine or run commands here ({action} {subject})"
        )


def _read_file(path: str) -> bytes:
    with open(path, "rb") as file:
        return _bounded(file, path)


def _real_path(path: str) -> str:
    os.stat(path)  # Python alone would take an empty path for the working directory
    return os.path.realpath(path, strict=True)


def _bounded(file: IO[bytes], name: str) -> bytes:
    data = b"".join(islice(iter(lambda: file.read(_MEBIBYTE), b""), _LARGEST_FILE_IN_MEBIBYTES))
    if file.read(1):
        raise LimitError(f"{name} passes the limit of {_LARGEST_FILE_IN_MEBIBYTES} MiB for Ruby code to read")
    return data


def _remove_if_there(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)


def _read_part(path: str, offset: int, length: int) -> bytes:
    with open(path, "rb") as file:
        if offset and file.seekable():
            file.seek(offset)
        return file.read(length)
