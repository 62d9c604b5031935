"""Takes root away from a worker, so that module code can read neither the CA's key nor the database."""

from __future__ import annotations

import ctypes
import os
import pwd
import stat
from collections.abc import Iterable, Sequence
from pathlib import Path

from trueup.model.diagnostics import TrueupError

_CLONE_NEWNS = 0x20000
_MS_BIND, _MS_REC, _MS_SLAVE = 0x1000, 0x4000, 0x80000
_PR_SET_NO_NEW_PRIVS = 38


class Covers:
    """The closed folders that were covered with empty ones. What they held looks absent, and is not."""

    def __init__(self, covered: Iterable[str], shown: Iterable[str]) -> None:
        """Of the two, the one nearest above a path decides."""
        self._hides = dict.fromkeys(map(os.path.realpath, covered), True)
        self._hides |= dict.fromkeys(map(os.path.realpath, shown), False)

    def hide(self, path: str) -> bool:
        if "\0" in path:
            return False
        path = os.path.realpath(path)
        while path not in self._hides and path != "/":
            path = os.path.dirname(path)
        return self._hides.get(path, False)


def choose_user(name: str | None) -> pwd.struct_passwd | None:
    """Who workers become; None if they stay as the server is."""
    if os.geteuid() != 0:
        if name not in (None, _name_of(os.geteuid())):
            raise TrueupError(f"only root can run compiles as {name}")
        return None
    for candidate in [name] if name else ["trueup", "nobody"]:
        try:
            user = pwd.getpwnam(candidate)
        except KeyError:
            continue
        return user if user.pw_uid else None
    raise TrueupError(
        f"there is no user {name or 'nobody'} to run compiles", hint="name one with --worker-user"
    )


def code_paths(folders: Iterable[str], user: pwd.struct_passwd) -> list[str]:
    """The folders, but for one that is closed to the user (as `mktemp -d` makes them), what it holds."""
    return [
        path
        for folder in folders
        if os.path.isdir(folder)
        for path in ([folder] if _can_enter(folder, user) else sorted(map(str, Path(folder).iterdir())))
    ]


def enter(user: pwd.struct_passwd, needed: Sequence[str], useful: Sequence[str]) -> list[str]:
    """Becomes the user, with a way to each of the paths even where it lies below a folder such as /root.

    Returns the folders that were covered for that.
    """
    paths, covered = [*needed, *useful], []
    libc = ctypes.CDLL(None, use_errno=True)
    wanted = sorted(
        {form for path in paths if os.path.exists(path) for form in (path, os.path.realpath(path))}
    )
    hidden = [path for path in wanted if _barrier(path, user)]
    # Many containers forbid mounts. The check below then says which folder to open up.
    if (
        hidden
        and libc.unshare(_CLONE_NEWNS) == 0
        and libc.mount(None, b"/", None, _MS_REC | _MS_SLAVE, None) == 0
    ):
        covered = _make_reachable(libc, hidden, user)
    os.initgroups(user.pw_name, user.pw_gid)
    os.setgid(user.pw_gid)
    os.setuid(user.pw_uid)
    libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    for path in hidden:
        if path in needed and not os.path.exists(path):
            raise TrueupError(
                f"compiles run as {user.pw_name}, who cannot reach {path}",
                hint="move it, open the folders above it to that user, or choose another --worker-user",
            )
    return covered


def _make_reachable(libc: ctypes.CDLL, paths: Sequence[str], user: pwd.struct_passwd) -> list[str]:
    """Covers each closed folder with an empty one, for this process alone, and mounts the paths back in.

    The user gains those paths, under their own permissions, and nothing else that the folder held.
    """
    handles = {path: os.open(path, os.O_PATH) for path in paths}
    os.umask(0o022)
    covered = []
    for path, handle in handles.items():
        if barrier := _barrier(path, user):
            _mount(libc, "tmpfs", barrier, 0, b"mode=755,size=1m")
            covered.append(barrier)
        if not os.path.exists(path):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            (os.mkdir if stat.S_ISDIR(os.fstat(handle).st_mode) else os.mknod)(path)
            _mount(libc, f"/proc/self/fd/{handle}", path, _MS_BIND | _MS_REC, None)
        os.close(handle)
    return covered


def _mount(libc: ctypes.CDLL, source: str, target: str, flags: int, options: bytes | None) -> None:
    if libc.mount(os.fsencode(source), os.fsencode(target), b"tmpfs", flags, options) != 0:
        raise TrueupError(f"cannot let compiles reach {target}: {os.strerror(ctypes.get_errno())}")


def _barrier(path: str, user: pwd.struct_passwd) -> str | None:
    """The topmost folder above the path that the user cannot pass."""
    above = [str(folder) for folder in reversed(Path(path).parents) if folder.exists()]
    return next((folder for folder in above if not _can_enter(folder, user)), None)


def _can_enter(folder: str, user: pwd.struct_passwd) -> bool:
    status = os.stat(folder)
    if status.st_mode & stat.S_IXOTH:
        return True
    if status.st_uid == user.pw_uid:
        return bool(status.st_mode & stat.S_IXUSR)
    return bool(status.st_mode & stat.S_IXGRP) and status.st_gid in os.getgrouplist(user.pw_name, user.pw_gid)


def _name_of(uid: int) -> str | None:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return None
