"""Reads and writes a user's key file with no more rights than that user has.

The user controls every name on the way to the file, and may change them at any moment. So rather than
check the path, trueup takes on the user's identity, and the kernel refuses whatever they could not do.
"""

from __future__ import annotations

import os
import pwd
import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from itertools import islice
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
        rights = (
            nullcontext() if self.owner is None or _only_root_controls(self.path) else _acting_as(self.owner)
        )
        try:
            with rights, locate(self.path, follow=True) as entry:
                content = b"".join(islice(files.read_chunks(entry), _MAX_BYTES // files.CHUNK_SIZE + 1))
        except FileNotFoundError:
            return b""
        if len(content) > _MAX_BYTES:
            raise LimitError(f"{self.path} is larger than {_MAX_BYTES >> 20} MiB")
        return content

    def write(self, content: bytes, backups: Backups) -> None:
        if self.owner is None:
            raise TrueupError(f"{self.path} cannot be written without a 'user'")
        permissions = files.Permissions(0o600, self.owner.pw_uid, self.owner.pw_gid)
        with self._rights_to_write(self.owner):
            with suppress(FileExistsError):
                os.mkdir(os.path.dirname(self.path), 0o700)
            entry = locate(self.path, follow=True)
        with entry:
            backups.keep(entry)
            with self._rights_to_write(self.owner):
                files.replace(entry, [content], permissions)

    def _rights_to_write(self, owner: pwd.struct_passwd) -> AbstractContextManager[None]:
        if _only_root_controls(self.path):
            # A user may own the file and not its directory, where a replacement has to be made.
            owns_it = os.path.exists(self.path) and os.stat(self.path).st_uid == owner.pw_uid
            if owns_it or not self.drop_privileges:
                return nullcontext()
        elif not self.drop_privileges:
            raise TrueupError(
                f"'drop_privileges' is false, but not only root controls the way to {self.path}"
            )
        return _acting_as(owner)


def _only_root_controls(path: str) -> bool:
    """Whether root alone can change what the path leads to. A path with a link in it does not qualify."""
    try:
        directories = [os.lstat(directory) for directory in PurePath(path).parents]
    except OSError:
        return False
    return not os.path.islink(path) and all(
        stat.S_ISDIR(status.st_mode) and status.st_uid == 0 and not status.st_mode & 0o022
        for status in directories
    )


@contextmanager
def _acting_as(user: pwd.struct_passwd) -> Iterator[None]:
    if os.geteuid() != 0 or user.pw_uid == 0:
        yield
        return
    gid, groups = os.getegid(), os.getgroups()
    try:
        os.initgroups(user.pw_name, user.pw_gid)
        os.setegid(user.pw_gid)
        os.seteuid(user.pw_uid)
        yield
    finally:
        os.seteuid(0)
        os.setegid(gid)
        os.setgroups(groups)
