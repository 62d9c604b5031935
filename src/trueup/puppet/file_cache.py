"""Files, and what was made from them, kept from one compile to the next until they change."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Callable, Iterator
from hashlib import blake2b
from typing import Any, Literal

from trueup.model.diagnostics import LimitError, TrueupError

MAX_FILE_BYTES = 64 * 1024 * 1024

# A file this young may be written again without its timestamps moving, so they prove nothing yet.
_SETTLING_NS = 2_000_000_000

Kind = Literal["file", "directory"]


class Snapshot:
    """One version of a file."""

    __slots__ = ("content", "digest", "products", "signature")

    def __init__(self, content: bytes) -> None:
        self.content = content
        self.digest = blake2b(content, digest_size=16).hexdigest()
        self.signature: tuple[int, ...] | None = None
        self.products: dict[object, Any] = {}  # by the function that made each


class FileCache:
    """Answers questions about files. Nothing below an `immutable` folder is looked at twice."""

    def __init__(self, immutable: str | None = None, is_hidden: Callable[[str], bool] | None = None) -> None:
        self._is_hidden = is_hidden
        self._immutable = os.path.join(immutable, "") if immutable else None
        self._snapshots: dict[str, Snapshot] = {}
        self._kinds: dict[str, Kind | None] = {}
        self._globs: dict[str, tuple[str, ...]] = {}

    def is_immutable(self, path: str) -> bool:
        return self._immutable is not None and path.startswith(self._immutable) and "/../" not in path

    def snapshot(self, path: str) -> Snapshot | None:
        """The present version of a regular file, or None if there is none."""
        known = self._snapshots.get(path)
        if self.is_immutable(path) and (known or self.kind(path) != "file"):
            return known
        status = self._status(path)
        if status is None or not stat.S_ISREG(status.st_mode):
            self._snapshots.pop(path, None)
            return None
        signature = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if known and known.signature == signature:
            return known
        settled = time.time_ns() - status.st_ctime_ns > _SETTLING_NS
        content = _read(path, status.st_size)
        if known is None or known.content != content:
            known = self._snapshots[path] = Snapshot(content)
        known.signature = signature if settled else None
        return known

    def kind(self, path: str) -> Kind | None:
        if path in self._kinds:
            return self._kinds[path]
        status = self._status(path)
        kind: Kind | None = (
            None if status is None else "directory" if stat.S_ISDIR(status.st_mode) else "file"
        )
        if self.is_immutable(path):
            self._kinds[path] = kind
        return kind

    def glob(self, pattern: str) -> tuple[str, ...]:
        """The sorted matches of a pattern, in which `**/` crosses folders."""
        if pattern in self._globs:
            return self._globs[pattern]
        self._require_in_sight(pattern)
        matches = tuple(sorted(set(_matches(pattern))))
        if self.is_immutable(pattern):
            self._globs[pattern] = matches
        return matches

    def listing(self, folder: str) -> tuple[str, ...]:
        """The sorted names in a folder; none if it is absent."""
        self._require_in_sight(folder)
        try:
            return tuple(sorted(os.listdir(folder)))
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return ()
        except OSError as error:
            raise TrueupError(f"cannot list {folder}: {error.strerror}") from error

    def _status(self, path: str) -> os.stat_result | None:
        try:
            return os.stat(path)
        except PermissionError as error:
            raise TrueupError(f"cannot read {path}: {error.strerror}") from error
        except (OSError, ValueError):
            self._require_in_sight(path)
            return None

    def _require_in_sight(self, path: str) -> None:
        if self._is_hidden and self._is_hidden(path):
            raise TrueupError(
                f"cannot read {path}: Permission denied",
                hint="move it into the code's folder, or open the folders above it to the --worker-user",
            )


def _matches(pattern: str) -> Iterator[str]:
    """As in Ruby, `**/` follows no link. Python's does, and so would load files that Puppet leaves alone."""
    import glob

    start, crosses, rest = pattern.partition("/**/")
    _require_open_folders(start)
    if not crosses:
        yield from glob.iglob(pattern)
        return
    for top in glob.iglob(f"{start}/"):
        for folder, inner, _ in os.walk(top, onerror=_refuse_if_closed):
            inner[:] = [name for name in inner if not name.startswith(".")]
            yield from _matches(f"{glob.escape(folder.rstrip('/'))}/{rest}")


def _require_open_folders(pattern: str) -> None:
    """`glob` takes a folder that it may not read for an empty one, and a catalog would lack what is there."""
    import glob

    parts = pattern.split("/")
    for end in range(1, len(parts)):
        needed = os.R_OK | os.X_OK if glob.has_magic(parts[end]) else os.X_OK
        for folder in glob.iglob("/".join(parts[:end]) + "/"):
            if not os.access(folder, needed):
                raise _closed(folder)


def _refuse_if_closed(error: OSError) -> None:
    if isinstance(error, PermissionError):
        raise _closed(error.filename) from error


def _closed(folder: str) -> TrueupError:
    return TrueupError(f"cannot list {os.path.normpath(folder)}: Permission denied")


def _read(path: str, size: int) -> bytes:
    if size > MAX_FILE_BYTES:
        raise LimitError(f"{path} is larger than the {MAX_FILE_BYTES >> 20} MiB that a compile may read")
    try:
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except OSError as error:
        raise TrueupError(f"cannot read {path}: {error.strerror}") from error
