"""Keeps compiled code and parsed data between processes."""

from __future__ import annotations

import contextlib
import marshal
import os
import sys
from collections.abc import Callable
from hashlib import blake2b
from typing import TypeVar, cast

T = TypeVar("T")

_FORMAT = 1
_CHECKSUM_BYTES = 16
_MOST_BYTES = 256 * 1024 * 1024
_WRITES_BETWEEN_PRUNINGS = 256
_PACKAGE_ROOT = os.path.dirname(os.path.dirname(__file__))


class DiskCache:
    """A folder of `marshal` data, named by content. Whatever goes wrong with it is only a miss.

    Entries are run as code, so none is believed unless the folder and the file belong to this user alone.
    """

    def __init__(self, folder: str | None, most_bytes: int = _MOST_BYTES) -> None:
        self._folder = folder if folder and _claim(folder) else None
        self._versions: dict[tuple[str, ...], bytes] = {}
        self._most_bytes = most_bytes
        self._writes = 0

    def get(self, makers: tuple[str, ...], source: bytes, make: Callable[[], T]) -> T:
        """What `make` returns for `source`; it must be something that `marshal` can write.

        `makers` names the folders of this package that hold the code of `make`, such as `puppet/syntax`.
        A change to any file in them starts afresh.
        """
        if self._folder is None:
            return make()
        key = blake2b(source, digest_size=20, key=self._version(makers)).hexdigest()
        path = os.path.join(self._folder, key)
        if (stored := _read(path)) is not None:
            return cast("T", marshal.loads(stored))
        product = make()
        if not self._writes % _WRITES_BETWEEN_PRUNINGS:
            with contextlib.suppress(OSError):  # another process may be at it too
                _prune(self._folder, self._most_bytes)
        self._writes += 1
        with contextlib.suppress(OSError, ValueError):
            _write(path, marshal.dumps(product))  # type: ignore[arg-type]
        return product

    def _version(self, makers: tuple[str, ...]) -> bytes:
        if makers not in self._versions:
            files = sorted(
                (entry.name, entry.stat().st_size, entry.stat().st_mtime_ns)
                for maker in makers
                for entry in os.scandir(os.path.join(_PACKAGE_ROOT, maker))
                if entry.name.endswith((".py", ".rb"))
            )
            self._versions[makers] = blake2b(repr((_FORMAT, sys.version, makers, files)).encode()).digest()
        return self._versions[makers]


def _is_private(status: os.stat_result) -> bool:
    return status.st_uid == os.geteuid() and not status.st_mode & 0o022


def _claim(folder: str) -> bool:
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        return _is_private(os.stat(folder))
    except OSError:
        return False


def _checksum(payload: bytes) -> bytes:
    return blake2b(payload, digest_size=_CHECKSUM_BYTES).digest()


def _read(path: str) -> bytes | None:
    try:
        with open(path, "rb", buffering=0) as file:
            if not _is_private(os.fstat(file.fileno())):
                return None
            data = file.readall()
    except OSError:
        return None
    payload = data[_CHECKSUM_BYTES:]
    return payload if data[:_CHECKSUM_BYTES] == _checksum(payload) else None


def _prune(folder: str, most_bytes: int) -> None:
    """Keeps the entries that were used last. Most file systems note a read once a day, which is enough."""
    with os.scandir(folder) as entries:
        files = [(entry.path, entry.stat(follow_symlinks=False)) for entry in entries]
    files.sort(key=lambda file: max(file[1].st_atime, file[1].st_mtime), reverse=True)
    for path, status in files:
        most_bytes -= status.st_size
        if most_bytes < 0:
            os.unlink(path)


def _write(path: str, payload: bytes) -> None:
    partial = f"{path}.{os.getpid()}"
    with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        file.write(_checksum(payload) + payload)
    os.replace(partial, path)
