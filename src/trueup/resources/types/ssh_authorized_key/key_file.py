"""Reads and writes a user's key file without giving that user anything of root's.

The user controls every name on the way to the file, and may change them at any moment. So rather than
check the path and then write, trueup writes as the user, and the kernel refuses whatever they could not do.
"""

from __future__ import annotations

import os
import pwd
import stat
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

from trueup.host import files
from trueup.host.backups import Backups
from trueup.host.paths import locate
from trueup.model.diagnostics import LimitError, TrueupError

_MAX_BYTES = 16 << 20


class KeyFile(NamedTuple):
    path: str
    owner: pwd.struct_passwd | None
    drop_privileges: bool

    def read(self) -> bytes:
        if self.owner is None or _only_root_controls(self.path):
            return _read(self.path)
        try:
            return _read(self.path, required_uid=self.owner.pw_uid)
        except PermissionError:  # it is not the user's own file, or NFS keeps root out
            return _as_user(self.owner, partial(_read, self.path))

    def read_roots_own(self) -> bytes | None:
        """None unless the file is root's, and no link of either kind. The user may yet have moved it here."""
        with suppress(OSError), locate(self.path) as entry, open(entry.open(os.O_RDONLY), "rb") as file:
            status = os.fstat(file.fileno())
            is_plain = stat.S_ISREG(status.st_mode) and status.st_nlink == 1
            if is_plain and status.st_uid == 0 and status.st_size <= _MAX_BYTES:
                return file.read(status.st_size)
        return None

    def write(self, content: bytes, backups: Backups) -> None:
        if self.owner is None:
            raise TrueupError(f"{self.path} cannot be written without a 'user'")
        as_root = self._is_written_as_root(self.owner)
        with suppress(FileNotFoundError, PermissionError), locate(self.path, follow=True) as entry:
            backups.keep(entry)
        write = partial(_write, self.path, content, self.owner)
        if as_root:
            write()
        else:
            _as_user(self.owner, write)

    def _is_written_as_root(self, owner: pwd.struct_passwd) -> bool:
        if _only_root_controls(self.path):
            # A user may own the file and not its directory, where a replacement has to be made.
            owns_it = os.path.exists(self.path) and os.stat(self.path).st_uid == owner.pw_uid
            return owns_it or not self.drop_privileges
        if not self.drop_privileges:
            raise TrueupError(
                f"'drop_privileges' is false, but not only root controls the way to {self.path}"
            )
        return False


def _read(path: str, required_uid: int | None = None) -> bytes:
    try:
        with locate(path, follow=True) as entry:
            descriptor = entry.open(os.O_RDONLY)
    except FileNotFoundError:
        return b""
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise TrueupError(f"{path} is not a regular file")
        if required_uid not in (None, status.st_uid):
            raise PermissionError(path)
        if status.st_size > _MAX_BYTES:
            raise LimitError(f"{path} is larger than {_MAX_BYTES >> 20} MiB")
        with open(descriptor, "rb", closefd=False) as file:
            return file.read(status.st_size)
    finally:
        os.close(descriptor)


def _write(path: str, content: bytes, owner: pwd.struct_passwd) -> None:
    with suppress(FileExistsError):
        os.mkdir(os.path.dirname(path), 0o700)
    files.replace_file(path, content, files.Permissions(0o600, owner.pw_uid, owner.pw_gid))


def _only_root_controls(path: str) -> bool:
    """Whether root alone can change what the path leads to. A path with a link in it does not qualify."""
    with suppress(OSError):
        return not os.path.islink(path) and all(
            stat.S_ISDIR(status.st_mode) and status.st_uid == 0 and not status.st_mode & 0o022
            for status in map(os.lstat, PurePath(path).parents)
        )
    return False


def _as_user(user: pwd.struct_passwd, action: Callable[[], bytes | None]) -> bytes:
    """In a child, because changing this process's identity waits for every thread, even one that hangs."""
    if os.geteuid() != 0 or user.pw_uid == 0:
        return action() or b""
    groups = os.getgrouplist(user.pw_name, user.pw_gid)
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        status = 1
        try:
            with open(writing, "wb") as pipe:
                succeeded, answer = _attempt(user, groups, action)
                pipe.write(answer)
            status = 0 if succeeded else 1
        finally:
            os._exit(status)
    os.close(writing)
    with open(reading, "rb") as answers:
        answer = answers.read()
    if os.waitpid(child, 0)[1] != 0:
        raise TrueupError(
            f"as the user {user.pw_name}: {answer.decode(errors='replace') or 'it was interrupted'}"
        )
    return answer


def _attempt(
    user: pwd.struct_passwd, groups: list[int], action: Callable[[], bytes | None]
) -> tuple[bool, bytes]:
    try:
        # Only the effective ids change, so the user can neither signal nor trace the child.
        os.setgroups(groups)
        os.setegid(user.pw_gid)
        os.seteuid(user.pw_uid)
        return True, action() or b""
    except (OSError, TrueupError) as error:
        return False, str(error).encode(errors="replace")
