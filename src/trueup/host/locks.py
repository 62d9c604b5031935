"""A lock between processes. The kernel frees it when its holder dies, so it is never stale."""

from __future__ import annotations

import contextlib
import fcntl
import os
import struct
import time
from collections.abc import Iterator

from trueup.model.diagnostics import TrueupError

_RETRY_SECONDS = 0.05
_FLOCK = "hhqqi"  # struct flock: type, whence, start, length, pid


class LockBusy(TrueupError):
    """Another living process holds the lock."""


@contextlib.contextmanager
def locked(path: str, *, wait: float = 0.0, what: str = "another process") -> Iterator[None]:
    """Holds the lock at `path`, waiting up to `wait` seconds for it. Child programs do not inherit it."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    try:
        deadline = time.monotonic() + wait
        while not _try_lock(descriptor):
            if time.monotonic() >= deadline:
                holder = os.pread(descriptor, 32, 0).decode(errors="replace").strip()
                raise LockBusy(f"{what} (pid {holder or 'unknown'}) holds the lock {path}")
            time.sleep(_RETRY_SECONDS)
        with contextlib.suppress(OSError):  # the pid is a courtesy, and a full disk must not stop a run
            os.pwrite(descriptor, b"%-10d\n" % os.getpid(), 0)
        yield
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def posix_lock_holder(path: str) -> int | None:
    """Asks without taking the lock, which could make another program fail."""
    try:
        with open(path, "rb", buffering=0) as file:
            answer = fcntl.fcntl(
                file, fcntl.F_GETLK, struct.pack(_FLOCK, fcntl.F_WRLCK, 0, 0, 0, 0) + bytes(8)
            )
    except (FileNotFoundError, PermissionError):
        return None
    kind, *_, holder = struct.unpack_from(_FLOCK, answer)
    return None if kind == fcntl.F_UNLCK else int(holder)
