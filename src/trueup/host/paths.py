"""Reaches a file through directory descriptors, so that nobody can redirect root with a symlink.

A path is resolved one name at a time, and what was reached stays open: a later rename or swap cannot
change which directory is meant. A link owned by root, or by the user we run as, is followed. A link owned
by anyone else is followed only to something that the same user owns.
"""

from __future__ import annotations

import errno
import os
import stat

from trueup.host import accounts
from trueup.model.diagnostics import TrueupError

_MAX_LINKS = 40  # the kernel's own limit
_HANDLE = os.O_PATH | os.O_NOFOLLOW


class UnsafePath(TrueupError):
    """Following the path would let one user decide what happens to another's files."""


class Entry:
    """A name in an open directory. It need not exist. Close it, or use it in a `with` block."""

    __slots__ = ("directory", "name", "path")

    def __init__(self, directory: int, name: str, path: str) -> None:
        self.directory = directory  # an O_PATH descriptor, for `dir_fd=`
        self.name = name
        self.path = path

    def __enter__(self) -> Entry:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        os.close(self.directory)

    def status(self) -> os.stat_result | None:
        """Of the entry itself, even if it is a link. None if there is nothing by that name."""
        try:
            return os.stat(self.name, dir_fd=self.directory, follow_symlinks=False)
        except FileNotFoundError:
            return None

    def open(self, flags: int, mode: int = 0o600) -> int:
        """Never follows a link, and never waits on a pipe that was put in a file's place."""
        try:
            return os.open(self.name, flags | os.O_NOFOLLOW | os.O_NONBLOCK, mode, dir_fd=self.directory)
        except OSError as error:
            error.filename = self.path
            raise

    def link_target(self) -> str:
        return os.readlink(self.name, dir_fd=self.directory)


def locate(path: str, *, follow: bool = False) -> Entry:
    """The entry that `path` names; with `follow`, what it leads to if it is a link.

    Raises FileNotFoundError or NotADirectoryError if its directory is missing, and UnsafePath.
    """
    try:
        return _Walk().to_entry(None, path if path.startswith("/") else os.path.abspath(path), follow)
    except OSError as error:
        error.filename = os.path.dirname(path)
        raise


class Cursor:
    """Locates one path after another, keeping the directory open for as long as it stays the same."""

    def __init__(self) -> None:
        self._entry: Entry | None = None
        self._parent: str | None = None

    def move_to(self, path: str, *, follow: bool = False) -> Entry:
        """As `locate`, but the entry is the cursor's own, and good until the next move."""
        parent, _, name = path.rpartition("/")
        if self._entry and name and parent == self._parent and not follow:
            return Entry(self._entry.directory, name, path)
        self.close()
        self._entry = locate(path, follow=follow)
        self._parent = None if follow else parent
        return self._entry

    def close(self) -> None:
        if self._entry:
            self._entry.close()
        self._entry = None


class _Walk:
    """One resolution of a path, which counts the links that it follows."""

    def __init__(self) -> None:
        self._links = 0

    def to_entry(self, start: Entry | None, path: str, follow: bool) -> Entry:
        """A relative `path` starts from the directory that holds `start`."""
        *directories, last = [name for name in path.split("/") if name] or ["."]
        if start is None or path.startswith("/"):
            entry = Entry(os.open("/", _HANDLE), "", "")
        else:
            entry = Entry(os.dup(start.directory), "", start.path.rpartition("/")[0])
        try:
            for name in directories:
                entry.name, entry.path = name, f"{entry.path}/{name}"
                inner = self._open_directory(entry)
                entry.close()
                entry.directory = inner
            entry.name, entry.path = last, f"{entry.path}/{last}"
            target = self._follow(entry) if follow else None
        except BaseException:
            entry.close()
            raise
        if target is None:
            return entry
        entry.close()
        return target

    def _open_directory(self, entry: Entry) -> int:
        try:
            return entry.open(_HANDLE | os.O_DIRECTORY)
        except NotADirectoryError:
            target = self._follow(entry)
            if target is None:
                raise
        with target:
            return target.open(_HANDLE | os.O_DIRECTORY)

    def _follow(self, entry: Entry) -> Entry | None:
        """None if the entry is not a link."""
        link = _read_link(entry)
        if link is None:
            return None
        self._links += 1
        if self._links > _MAX_LINKS:
            raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))
        owner, destination = link
        target = self.to_entry(entry, destination, follow=True)
        try:
            if owner not in (0, os.geteuid()):
                _require_owner(target, owner, entry.path)
        except BaseException:
            target.close()
            raise
        return target


def _read_link(entry: Entry) -> tuple[int, str] | None:
    """The owner and the text of one and the same link."""
    try:
        handle = entry.open(_HANDLE)
    except FileNotFoundError:
        return None
    try:
        status = os.fstat(handle)
        return (status.st_uid, os.readlink("", dir_fd=handle)) if stat.S_ISLNK(status.st_mode) else None
    finally:
        os.close(handle)


def _require_owner(target: Entry, owner: int, link_path: str) -> None:
    status = target.status() or os.fstat(target.directory)
    if status.st_uid != owner:
        user = accounts.user_name(owner)
        raise UnsafePath(
            f"refusing to follow {link_path}: the link belongs to {user}, but {target.path} does not"
        )
