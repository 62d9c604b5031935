"""The host as users' Ruby sees it: changed only through `trueup.host`, and only when the engine writes."""

from __future__ import annotations

import errno
import functools
import os
import stat
from collections.abc import Callable
from typing import Any, TypeVar

from trueup.host import commands, files
from trueup.host.paths import Entry, locate
from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.ruby.world import Command, Finished, World

T = TypeVar("T")
Account = tuple[str | int | None, str | int | None]  # a user and a group
Chore = Callable[[], None]

# The libraries that only a node's Ruby has, and the constants that load them. They need ruby_network.py.
NODE_LIBRARY = os.path.join(os.path.dirname(__file__), "lib")
NODE_AUTOLOADS = {"Net": "net/http", "OpenURI": "open-uri", "TCPSocket": "trueup/tcp_socket"}

_WRITING_TIME_LIMIT = 3600.0  # a clone or a download may well outlast the limit of other commands
_KERNEL_FOLDERS = ("/proc/", "/sys/", "/dev/")
_DEFAULT_MODE = 0o666


class _Draft:
    """The new content of a file that Ruby has open. It takes the file's place whole, or not at all."""

    def __init__(self, permissions: files.Permissions, chores: list[Chore] | None = None) -> None:
        self.chores = chores  # where it goes instead, if it was written while reading
        self.content = bytearray()
        self.permissions = permissions
        self.is_saved = False


class NodeWorld(World):
    def __init__(
        self,
        log: Callable[[str, str], None],
        rewrite: Callable[[str, bytes, files.Permissions], None],
    ) -> None:
        self._log = log
        self._rewrite = rewrite
        self._drafts: dict[str, _Draft] = {}
        self._scratch: set[str] = set()  # what Ruby has itself put in the temporary folder
        self.may_write = False
        # Some providers tidy up as they read, as vcsrepo gives what it fetched to the owner. Given this list,
        # a new owner, mode or content for an existing file is put off rather than refused.
        self.chores: list[Chore] | None = None
        self.hides_commands = False
        self.account: Account = (None, None)

    def permit(self, action: str, subject: str) -> None:
        if subject == os.devnull or action == "umask":
            return
        if self.account != (None, None):
            raise UnsupportedError(f"Ruby code cannot change files as another user ({action} {subject})")
        if not (self._is_scratch(subject) or self.may_write):
            raise TrueupError(
                f"Ruby code may not change files while the host is only being read ({action} {subject})"
            )

    def withholds(self, action: str, subject: str) -> bool:
        """Whether a change is to be left out, and to seem to succeed."""
        return False

    def observe(self, kind: str, subject: str, read: Callable[[], T]) -> T:
        if kind == "listdir" or any(_is_same_file(path, subject) for path in self._drafts):
            self.save()
        return read()

    def environment(self) -> dict[str, str]:
        return {**commands.without_settings(os.environ), "PATH": ":".join(commands.search_path(os.environ))}

    def output(self, stream: str, data: bytes) -> None:
        if text := data.decode(errors="surrogateescape").rstrip("\n"):
            self._log("notice" if stream == "stdout" else "warning", text)

    def write(self, path: str, data: bytes, flags: int, mode: int = _DEFAULT_MODE, offset: int = 0) -> None:
        if flags & os.O_TRUNC and self._puts_off(path) and os.path.isfile(path):
            self._drafts[path] = _Draft(files.UNMANAGED, self.chores)
        elif flags & os.O_TRUNC or path not in self._drafts:
            self.permit("write", path)
            if path.endswith("/"):
                raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
            self.close(path)
            with _locate(path, follow=not flags & (os.O_NOFOLLOW | os.O_EXCL)) as entry:
                if not (flags & os.O_TRUNC and self._is_replaceable(path, entry, flags)):
                    _write_in_place(entry, data, flags, mode, offset)
                    return
                is_special = mode != _DEFAULT_MODE and entry.status() is None
            self._drafts[path] = _Draft(files.Permissions(mode & ~self.umask(None) if is_special else None))
        draft = self._drafts[path]
        start = len(draft.content) if flags & os.O_APPEND else offset
        draft.content += bytes(max(0, start - len(draft.content)))
        draft.content[start : start + len(data)] = data
        draft.is_saved = False

    def close(self, path: str) -> None:
        if draft := self._drafts.pop(path, None):
            self._save(path, draft)

    def sync(self, path: str) -> None:
        self.save()
        super().sync(path)

    def save(self) -> None:
        """Lets the host see what has been written to the files that are still open."""
        for path, draft in list(self._drafts.items()):
            self._save(path, draft)
            if draft.chores is None:  # others may now write to the file too, so the rest is written in place
                del self._drafts[path]

    def close_all(self) -> None:
        for path in list(self._drafts):
            self.close(path)

    def change(self, action: str, path: str, *args: Any) -> None:
        if self.chores is not None and action in ("chmod", "chown", "lchown") and self._puts_off(path):
            if not _has_permissions(action, path, *args):
                self.chores.append(functools.partial(self.change, action, path, *args))
            return
        self.permit(action, path)
        if action in ("rename", "link"):
            self.permit(action, args[0])
        self.save()
        if action in ("rename", "unlink", "truncate"):
            self._drafts.pop(path, None)
        follow = action in ("chmod", "chown", "utime", "truncate")
        with _locate(path, follow=follow or (action == "lchown" and path.endswith("/"))) as entry:
            _change(action, entry, *args)

    def run(self, command: Command) -> Finished:
        self.save()
        limit = _WRITING_TIME_LIMIT if self.may_write else commands.DEFAULT_TIMEOUT
        is_limited_by_ruby = command.timeout is not None and command.timeout < limit
        try:
            done = commands.run(
                commands.Command(
                    command.arguments,
                    max(command.timeout or 0, 0.001) if is_limited_by_ruby else limit,
                    *self.account,
                    env={**dict.fromkeys(os.environ), **command.environment},
                    cwd=command.directory,
                    stdin=command.stdin,
                    merge_output=command.merge_stderr,
                    keep_locale=True,
                    secret=self.hides_commands,
                )
            )
        except commands.CommandNotFound:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT)) from None
        except commands.CommandTimeout:
            if is_limited_by_ruby:
                raise TimeoutError from None
            raise
        return Finished(done.status, done.stdout_bytes, done.stderr_bytes)

    def _save(self, path: str, draft: _Draft) -> None:
        if draft.is_saved:
            return
        draft.is_saved = True
        rewrite = functools.partial(self._rewrite, path, bytes(draft.content), draft.permissions)
        draft.permissions = files.UNMANAGED
        if draft.chores is None:
            rewrite()
        elif files.read_file(path) != bytes(draft.content):
            draft.chores.append(rewrite)

    def _puts_off(self, path: str) -> bool:
        return self.chores is not None and not (self.may_write or self._is_scratch(path))

    def _is_scratch(self, path: str) -> bool:
        """Whether it is, or lies in, something new in the temporary folder. Links out of there are not."""
        folder = os.path.realpath(os.environ.get("TMPDIR") or "/tmp")
        real = os.path.realpath(path)
        if not real.startswith(folder + "/"):
            return False
        top = os.path.join(folder, real[len(folder) + 1 :].partition("/")[0])
        if top == real and not os.path.lexists(top):
            self._scratch.add(top)
        return top in self._scratch

    def _is_replaceable(self, path: str, entry: Entry, flags: int) -> bool:
        """A new file cannot stand in for a device, a kernel setting, a mount point or a hard link."""
        if flags & os.O_EXCL or entry.path.startswith(_KERNEL_FOLDERS) or self._is_scratch(path):
            return False
        if not os.access(".", os.W_OK, dir_fd=entry.directory):
            return False
        status = entry.status()
        if status is None:
            return bool(flags & os.O_CREAT)
        is_alone = status.st_nlink == 1 and status.st_dev == os.fstat(entry.directory).st_dev
        return stat.S_ISREG(status.st_mode) and is_alone


def _locate(path: str, *, follow: bool = False) -> Entry:
    """As the kernel reads a path: an empty one names nothing, and one with a final slash only a directory."""
    if not path or (follow and path.endswith("/")):
        os.stat(path)
    entry = locate(path, follow=follow)
    if path.endswith("/") and not follow:
        entry.name += "/"
    return entry


def _is_same_file(path: str, subject: str) -> bool:
    return subject.startswith("/") and os.path.realpath(path) == os.path.realpath(subject)


def _write_in_place(entry: Entry, data: bytes, flags: int, mode: int, offset: int) -> None:
    with open(entry.open(os.O_WRONLY | flags, mode), "wb") as file:
        if offset and file.seekable():
            file.seek(offset)
        file.write(data)


def _has_permissions(action: str, path: str, *wanted: int) -> bool:
    status = os.stat(path, follow_symlinks=action != "lchown")
    actual = (stat.S_IMODE(status.st_mode),) if action == "chmod" else (status.st_uid, status.st_gid)
    return all(value in (-1, has) for value, has in zip(wanted, actual, strict=True))


def _change(action: str, entry: Entry, *args: Any) -> None:
    if action == "chmod":
        files.set_permissions(entry, files.Permissions(args[0]))
    elif action in ("chown", "lchown"):
        files.set_permissions(entry, files.Permissions(None, *args))
    elif action in ("utime", "truncate"):
        with files.pinned(entry) as path:
            getattr(os, action)(path, *args)
    elif action == "symlink":
        os.symlink(args[0], entry.name, dir_fd=entry.directory)
    elif action in ("rename", "link"):
        with _locate(args[0]) as other:
            old, new = (entry, other) if action == "rename" else (other, entry)
            getattr(os, action)(old.name, new.name, src_dir_fd=old.directory, dst_dir_fd=new.directory)
    else:
        getattr(os, action)(entry.name, *args, dir_fd=entry.directory)
