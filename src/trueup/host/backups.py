"""Keeps the content of files that are replaced or removed, so that it can be restored.

Each version is one file, readable only by its owner: a line of JSON, then the bytes. Its name is a digest
of the path and the bytes, so a version that comes back is stored once.
"""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import stat
from collections.abc import Iterator
from typing import NamedTuple

from trueup.host import files
from trueup.host.paths import Entry, locate
from trueup.model.diagnostics import FormatError, TrueupError
from trueup.model.documents import Document

FORMAT = 1
FILE_LIMIT = 16 << 20
TOTAL_LIMIT = 256 << 20
_ID_LENGTH = 16
_BLOCK = 4096  # the least that a file takes on disk


class Backup(NamedTuple):
    id: str
    path: str
    time: float
    size: int
    permissions: files.Permissions


class Backups:
    """A larger file than `file_limit` is not kept. Past `total_limit`, the oldest versions go."""

    def __init__(self, state_dir: str, file_limit: int = FILE_LIMIT, total_limit: int = TOTAL_LIMIT) -> None:
        self._directory = os.path.join(state_dir, "backups")
        self._file_limit = file_limit
        self._total_limit = total_limit
        self._sizes: dict[str, int] | None = None  # oldest first
        self._total = 0
        self._unsynced: list[str] | None = None
        self.latest: str | None = None  # the id of the version that was kept last

    def keep(self, entry: Entry) -> str | None:
        """Stores what a regular file holds now, and returns the version's id."""
        status = entry.status()
        if status is None or not stat.S_ISREG(status.st_mode) or status.st_size > self._file_limit:
            return None
        chunks = list(itertools.islice(files.read_chunks(entry), self._file_limit // files.CHUNK_SIZE + 1))
        content = b"".join(chunks)
        name = _id_of(entry.path, content)
        owner = {"mode": stat.S_IMODE(status.st_mode), "uid": status.st_uid, "gid": status.st_gid}
        header = json.dumps({"format": FORMAT, "path": entry.path, **owner}).encode() + b"\n"
        os.makedirs(self._directory, 0o700, exist_ok=True)
        self._make_room(name, len(header) + len(content))
        with locate(os.path.join(self._directory, name)) as kept:
            files.replace(kept, [header, content], files.Permissions(0o600), durable=self._unsynced is None)
        if self._unsynced is not None:
            self._unsynced.append(name)
        self.latest = name
        return name

    @contextlib.contextmanager
    def synced_afterwards(self) -> Iterator[None]:
        """What is kept within the block survives a kill at once, and a power cut after the block."""
        unsynced: list[str] = []
        self._unsynced = unsynced
        try:
            yield
        finally:
            self._unsynced = None
            for name in unsynced:
                with contextlib.suppress(OSError), locate(os.path.join(self._directory, name)) as kept:
                    files.sync(kept)

    def versions(self, path: str | None = None) -> list[Backup]:
        """Of one file or of all, oldest first."""
        backups = filter(None, (self._describe(name) for name, _ in self._stored()))
        return [backup for backup in backups if path in (None, backup.path)]

    def find(self, wanted: str) -> Backup:
        """The version with this id, or the newest version of this path."""
        path = os.path.abspath(wanted)
        matches = [backup for backup in self.versions() if wanted == backup.id or path == backup.path]
        if not matches:
            raise TrueupError(
                f"no content is kept for {wanted}", hint="`trueup filebucket list` shows what is"
            )
        return matches[-1]

    def content(self, backup: Backup) -> bytes:
        with open(os.path.join(self._directory, backup.id), "rb") as file:
            file.readline()
            content = file.read()
        if _id_of(backup.path, content) != backup.id:
            raise FormatError(f"the backup {backup.id} of {backup.path} is damaged")
        return content

    def restore(self, backup: Backup, destination: str) -> None:
        """Writes a version back with its owner and mode. What that replaces is kept in turn."""
        content = self.content(backup)
        with locate(destination) as entry:
            self.keep(entry)
            files.replace(entry, [content], backup.permissions)

    def _describe(self, name: str) -> Backup | None:
        """None for one that is damaged, which must not hide the others."""
        location = os.path.join(self._directory, name)
        with open(location, "rb") as file:
            line, status = file.readline(), os.fstat(file.fileno())
        try:
            header = Document(json.loads(line), location)
            if header.required("format", int) <= FORMAT:
                permissions = files.Permissions(
                    *(header.required(key, int) for key in ("mode", "uid", "gid"))
                )
                path = header.required("path", str)
                return Backup(name, path, status.st_mtime, status.st_size - len(line), permissions)
        except (ValueError, FormatError):
            return None
        raise FormatError(f"the backup {location} was written by a newer trueup")

    def _stored(self) -> Iterator[tuple[str, int]]:
        if not os.path.isdir(self._directory):
            return
        with os.scandir(self._directory) as scan:
            stored = [entry for entry in scan if not entry.name.startswith(".")]
        for entry in sorted(stored, key=lambda entry: entry.stat().st_mtime_ns):
            yield entry.name, max(entry.stat().st_size, _BLOCK)

    def _make_room(self, name: str, size: int) -> None:
        if self._sizes is None:
            self._sizes = dict(self._stored())
            self._total = sum(self._sizes.values())
        size = max(size, _BLOCK)
        self._total += size - self._sizes.pop(name, 0)
        while self._sizes and self._total > self._total_limit:
            oldest = next(iter(self._sizes))
            self._total -= self._sizes.pop(oldest)
            with locate(os.path.join(self._directory, oldest)) as entry:
                files.remove(entry)
        self._sizes[name] = size


def _id_of(path: str, content: bytes) -> str:
    import hashlib

    return hashlib.sha256(os.fsencode(path) + b"\0" + content).hexdigest()[:_ID_LENGTH]
