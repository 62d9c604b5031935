"""The machine as Ruby code sees it during a compile: through the recorder."""

from __future__ import annotations

import errno
import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

from trueup.host.commands import without_settings
from trueup.puppet.context import Context
from trueup.puppet.rubyapi.declarations import Read
from trueup.ruby.world import World

T = TypeVar("T")

# These hold for the life of the process, as any cache of catalogs does.
_CONSTANT = frozenset({"directory", "environment", "identity", "uname", "utc_offset", "realpath"})
_REASONS = {"now": "read the clock", "random_bytes": "used randomness"}
_PERMISSIONS = "looked at a file's permissions"


class RecordedWorld(World):
    def __init__(self, scope: Context) -> None:
        self._scope = scope
        self._recorder = scope.recorder
        self._has_changed_files = False  # after which what the recorder saw may be stale
        self.reads: dict[Read, None] = {}

    def observe(self, kind: str, subject: str, read: Callable[[], T]) -> T:
        if kind in ("stat", "lstat", "access"):
            self.is_file(subject)
        elif kind == "listdir":
            self._recorder.listing(subject)
        elif kind not in _CONSTANT:
            self._recorder.volatile(_REASONS.get(kind, "asked about this machine"))
        return read()

    def permit(self, action: str, subject: str) -> None:
        self._has_changed_files = True
        self._recorder.volatile("ran a program" if action == "run" else "changed a file")

    def is_file(self, path: str) -> bool:
        self.reads[path, False] = None
        return self._recorder.kind(path) == "file"

    def read(self, path: str) -> bytes:
        if self._has_changed_files:
            return super().read(path)
        self.reads[path, True] = None
        content = self._recorder.read_file(path)
        if content is None and self._recorder.kind(path) is None:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
        return super().read(path) if content is None else content

    def stat(self, path: str) -> os.stat_result:
        return cast("os.stat_result", _WatchedStatus(super().stat(path), self._recorder.volatile))

    def lstat(self, path: str) -> os.stat_result:
        return cast("os.stat_result", _WatchedStatus(super().lstat(path), self._recorder.volatile))

    def mode(self, status: os.stat_result) -> int:
        self._recorder.volatile(_PERMISSIONS)
        return super().mode(status)

    def access(self, path: str, mode: int) -> bool:
        is_allowed = super().access(path, mode)
        # Every `require` and `open` asks whether it may read, and the read that follows is recorded.
        if self._recorder.kind(path) and not (is_allowed and mode == os.R_OK):
            self._recorder.volatile(_PERMISSIONS)
        return is_allowed

    def environment(self) -> dict[str, str]:
        return without_settings(super().environment())

    def output(self, stream: str, data: bytes) -> None:
        if text := data.decode(errors="replace").rstrip("\n"):
            self._scope.log("notice" if stream == "stdout" else "warning", text)


class _WatchedStatus:
    """The recorder knows what kind of thing a path is, but not its times, size or owner."""

    def __init__(self, status: os.stat_result, volatile: Callable[[str], None]) -> None:
        self.st_mode = status.st_mode
        self._status = status
        self._volatile = volatile

    def __getattr__(self, name: str) -> Any:
        self._volatile("looked at a file's size, owner or times")
        return getattr(self._status, name)
