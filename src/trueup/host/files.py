"""Reads, replaces and removes files. A replacement is whole or does not happen."""

from __future__ import annotations

import contextlib
import errno
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from trueup.host.paths import Entry, UnsafePath, locate
from trueup.model.diagnostics import TrueupError

CHUNK_SIZE = 1 << 18
_STAGED_SUFFIX = b".trueup-new"
_NAME_LIMIT = 255
_ACCESS_ACL = "system.posix_acl_access"
# These vouch for the old bytes, so they must not pass to new ones.
_CONTENT_BOUND_ATTRIBUTES = frozenset({"security.capability", "security.ima", "security.evm"})


class Permissions(NamedTuple):
    """None keeps what the file has, or gives a new file the system's default."""

    mode: int | None = None
    uid: int | None = None
    gid: int | None = None


UNMANAGED = Permissions()


def read_file(path: str) -> bytes | None:
    """The bytes of a regular file, following only safe links. None if there is no such file."""
    try:
        with locate(path, follow=True) as entry:
            return b"".join(read_chunks(entry))
    except (FileNotFoundError, NotADirectoryError):
        return None


def replace_file(path: str, content: bytes, permissions: Permissions = UNMANAGED) -> None:
    """Creates or replaces the file at `path`, or the one that a safe link there leads to."""
    with locate(path, follow=True) as entry:
        replace(entry, [content], permissions)


def read_chunks(entry: Entry) -> Iterator[bytes]:
    descriptor = entry.open(os.O_RDONLY)
    try:
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            raise TrueupError(f"{entry.path} is not a regular file")
        while chunk := os.read(descriptor, CHUNK_SIZE):
            yield chunk
    finally:
        os.close(descriptor)


def replace(
    entry: Entry,
    chunks: Iterable[bytes],
    permissions: Permissions = UNMANAGED,
    validate: Callable[[str], None] | None = None,
    make_way: Callable[[], None] | None = None,
    *,
    durable: bool = True,
) -> None:
    """Puts a new file in the entry's place, keeping the old one's unmanaged permissions and attributes.

    `validate` gets a path to the finished file, and then `make_way` is called. Either may raise to stop it.
    Unless it is `durable`, a power cut may spoil the file until `sync` has been called.
    """
    with contextlib.ExitStack() as sweeping, _staging(entry) as staged:
        if validate:
            sweeping.enter_context(swept_if_killed(staged))
        old = entry.status()
        inherits = old is not None and stat.S_ISREG(old.st_mode)
        descriptor, named = _create(staged, 0o600 if inherits or permissions.mode is not None else 0o666)
        with open(descriptor, "wb") as file:
            file.writelines(chunks)
            file.flush()
            if inherits:
                _inherit(entry, descriptor, permissions)
            else:
                _apply(descriptor, permissions)
            if durable:
                os.fsync(descriptor)
            if make_way and not validate:
                make_way()  # while the new file has no name, so that a kill leaves nothing
            if not named:
                os.link(_path_of(descriptor), staged.name, dst_dir_fd=staged.directory, follow_symlinks=True)
        if validate:
            validate(staged.path)
            if make_way:
                make_way()
    if durable:
        _sync_directory(entry)


def overwrite(entry: Entry, chunks: Iterable[bytes], size: int) -> None:
    """Writes into the file itself, as a mount point needs. Unlike `replace`, a kill can leave a mixture."""
    with open(entry.open(os.O_WRONLY), "wb") as file:
        before = os.fstat(file.fileno()).st_size
        try:
            os.posix_fallocate(file.fileno(), 0, size or 1)  # a full disk fails here, with nothing lost
        except OSError as error:
            file.truncate(before)
            error.filename = entry.path
            raise
        file.writelines(chunks)
        file.truncate()
        os.fsync(file.fileno())


def sync(entry: Entry) -> None:
    descriptor = entry.open(os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
    _sync_directory(entry)


@contextlib.contextmanager
def swept_if_killed(entry: Entry) -> Iterator[None]:
    """Has another process remove the entry if this one dies within the block."""
    import subprocess

    script = 'read -r finished || /bin/rm -f -- "$0"'
    with subprocess.Popen(
        ["/bin/sh", "-c", script, entry.name],
        stdin=subprocess.PIPE,
        cwd=_path_of(entry.directory),
        start_new_session=True,
    ) as sweeper:
        try:
            yield
        finally:
            sweeper.communicate(b"\n")


def make_link(entry: Entry, target: str, permissions: Permissions = UNMANAGED) -> None:
    """Creates a symlink, or puts one in the place of a file or link, with no moment when neither exists."""
    with _staging(entry) as staged:
        os.symlink(target, staged.name, dir_fd=staged.directory)
        set_permissions(staged, permissions)
    _sync_directory(entry)


def make_hard_link(entry: Entry, source: Entry) -> None:
    """What is there stays if the link cannot be made, as across file systems."""
    with _staging(entry) as staged:
        folders = {"src_dir_fd": source.directory, "dst_dir_fd": staged.directory}
        os.link(source.name, staged.name, **folders, follow_symlinks=False)
    _sync_directory(entry)


def make_directory(entry: Entry, permissions: Permissions = UNMANAGED) -> None:
    os.mkdir(entry.name, 0o777 if permissions.mode is None else permissions.mode, dir_fd=entry.directory)
    set_permissions(entry, permissions)


def set_permissions(entry: Entry, permissions: Permissions) -> None:
    """Changes the entry itself, never what it links to. A link has an owner but no mode."""
    with pinned(entry) as path:
        status = os.stat(path)
        _refuse_planted_hard_link(entry, status)
        _apply(path, permissions._replace(mode=None) if stat.S_ISLNK(status.st_mode) else permissions)


@contextlib.contextmanager
def pinned(entry: Entry) -> Iterator[str]:
    """A path that means whatever is at the entry now, even a link, whatever is put there afterwards."""
    handle = entry.open(os.O_PATH)
    try:
        yield _path_of(handle)
    finally:
        os.close(handle)


def copy(source: Entry, destination: Entry) -> None:
    """Copies a file, a link or a whole tree, with owners and modes. It never merges into a directory."""
    status = source.status()
    if status is None:
        return
    permissions = Permissions(stat.S_IMODE(status.st_mode), status.st_uid, status.st_gid)
    if stat.S_ISLNK(status.st_mode):
        make_link(destination, source.link_target(), permissions)
    elif stat.S_ISREG(status.st_mode):
        replace(destination, read_chunks(source), permissions)
    elif stat.S_ISDIR(status.st_mode):
        make_directory(destination, Permissions(0o700))
        with _opened_directory(destination) as directory:
            for child in _children(source):
                copy(child, Entry(directory, child.name, f"{destination.path}/{child.name}"))
        set_permissions(destination, permissions)


def remove(entry: Entry, before_unlink: Callable[[Entry], None] | None = None) -> None:
    """Removes a file, a link or a whole tree. Links are removed, not followed."""
    status = entry.status()
    if status is None:
        return
    if not stat.S_ISDIR(status.st_mode):
        if before_unlink:
            before_unlink(entry)
        os.unlink(entry.name, dir_fd=entry.directory)
        return
    for child in _children(entry):
        remove(child, before_unlink)
    os.rmdir(entry.name, dir_fd=entry.directory)


def _children(entry: Entry) -> Iterator[Entry]:
    with _opened_directory(entry) as directory:
        for name in os.listdir(directory):
            yield Entry(directory, name, f"{entry.path}/{name}")


@contextlib.contextmanager
def _opened_directory(entry: Entry) -> Iterator[int]:
    directory = entry.open(os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield directory
    finally:
        os.close(directory)


@contextlib.contextmanager
def _staging(entry: Entry) -> Iterator[Entry]:
    """A hidden neighbour, renamed over the entry if the block succeeds and removed if not.

    Its name is fixed, so whatever a killed run left there is cleared by the run that retries.
    """
    name = os.fsdecode(
        b"." + os.fsencode(entry.name)[: _NAME_LIMIT - len(_STAGED_SUFFIX) - 1] + _STAGED_SUFFIX
    )
    staged = Entry(entry.directory, name, os.path.join(os.path.dirname(entry.path), name))
    _discard(staged)
    try:
        yield staged
        os.rename(staged.name, entry.name, src_dir_fd=entry.directory, dst_dir_fd=entry.directory)
    except BaseException as error:
        _discard(staged)
        if isinstance(error, OSError) and error.filename in (None, ".", staged.name, staged.path):
            error.filename, error.filename2 = entry.path, None
        raise


def _discard(staged: Entry) -> None:
    if staged.status():
        os.unlink(staged.name, dir_fd=staged.directory)


def _create(staged: Entry, mode: int) -> tuple[int, bool]:
    """A file to write, and whether it has a name yet. One without a name vanishes if we are killed."""
    try:
        return os.open(".", os.O_TMPFILE | os.O_WRONLY, mode, dir_fd=staged.directory), False
    except OSError as error:
        if error.errno not in (errno.EOPNOTSUPP, errno.EISDIR):
            raise
    return staged.open(os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), True


def _inherit(old: Entry, new: int, permissions: Permissions) -> None:
    with pinned(old) as path:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise UnsafePath(f"{old.path} was swapped for something else while it was being replaced")
        _copy_extended_attributes(path, new)
    kept = Permissions(stat.S_IMODE(status.st_mode), status.st_uid, status.st_gid)
    if permissions.uid not in (None, kept.uid) or permissions.gid not in (None, kept.gid):
        kept = kept._replace(
            mode=stat.S_IMODE(status.st_mode) & ~(stat.S_ISUID | stat.S_ISGID)
        )  # as chown does
    _apply(new, Permissions(*(was if wanted is None else wanted for wanted, was in zip(permissions, kept))))


def _copy_extended_attributes(old: str, new: int) -> None:
    """ACLs and SELinux labels are extended attributes too."""
    try:
        names = set(os.listxattr(old)) - _CONTENT_BOUND_ATTRIBUTES
    except OSError as error:
        if error.errno == errno.EOPNOTSUPP:
            return
        raise
    if _ACCESS_ACL not in names and _ACCESS_ACL in os.listxattr(new):
        os.removexattr(new, _ACCESS_ACL)  # it came from the directory's default, and would widen access
    for name in names:
        os.setxattr(new, name, os.getxattr(old, name))


def _apply(file: int | str, permissions: Permissions) -> None:
    mode, uid, gid = permissions
    if uid is not None or gid is not None:
        os.chown(file, -1 if uid is None else uid, -1 if gid is None else gid)
    if mode is not None:  # after chown, which clears the set-id bits
        os.chmod(file, mode)


def _refuse_planted_hard_link(entry: Entry, status: os.stat_result) -> None:
    if status.st_nlink < 2 or stat.S_ISDIR(status.st_mode):
        return
    if os.fstat(entry.directory).st_uid not in (0, os.geteuid(), status.st_uid):
        raise UnsafePath(f"refusing to change {entry.path}: it is a hard link in another user's directory")


def _path_of(descriptor: int) -> str:
    """A path that means exactly the open file, for calls that take no O_PATH descriptor."""
    return f"/proc/self/fd/{descriptor}"


def _sync_directory(entry: Entry) -> None:
    with contextlib.suppress(PermissionError):  # a directory may be writable without being readable
        directory = os.open(".", os.O_RDONLY, dir_fd=entry.directory)
        try:
            os.fsync(directory)
        finally:
            os.close(directory)
