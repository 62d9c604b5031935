"""Remembers who changed each watched path, as far as the kernel tells."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import reduce

from trueup.model.report import Culprit
from trueup.watch.kernel import CLOSE_WRITE, DirectoryId, Fanotify
from trueup.watch.processes import describe_process

# An event or description that is older than this may name a pid that has since been given to another.
FRESH_SECONDS = 1.0
_MAX_PATHS = 10_000


class Witness:
    """Without root, or on an old kernel, it sees nothing."""

    def __init__(self, matters: Callable[[str], bool], *, enabled: bool) -> None:
        self._matters = matters
        self._ids: dict[str, DirectoryId] = {}
        self._directories: dict[DirectoryId, set[str]] = {}  # several, if links lead to the same one
        self._described: dict[int, Culprit] = {}
        self._described_at = 0.0
        self._seen: dict[str, Culprit | None] = {}  # oldest first; None if there were several
        self._fanotify: Fanotify | None = None
        if enabled and os.geteuid() == 0:  # the kernel tells other users no pids
            with suppress(OSError):
                self._fanotify = Fanotify()
        self.descriptors = [self._fanotify.descriptor] if self._fanotify else []

    def observe(self, directory: str, mask: int) -> None:
        if self._fanotify:
            with suppress(OSError):  # not every file system can
                # Opening a file for writing, and closing it, is not yet changing it.
                self._ids[directory] = self._fanotify.add(directory, mask & ~CLOSE_WRITE)
                self._directories.setdefault(self._ids[directory], set()).add(directory)

    def release(self, directory: str) -> None:
        """It was removed or renamed, so what happens in it no longer happens under that name."""
        if identity := self._ids.pop(directory, None):
            self._directories[identity].discard(directory)
            if not self._directories[identity]:
                del self._directories[identity]

    def observe_nothing(self) -> None:
        if self._fanotify:
            self._fanotify.remove_all()
        self._ids, self._directories = {}, {}

    def listen(self, *, fresh: bool = True) -> None:
        """Take in what has happened. Unless the events are `fresh`, their processes stay unknown."""
        if time.monotonic() > self._described_at + FRESH_SECONDS:
            self._described, self._described_at = {}, time.monotonic()
        for pid, directory, name in self._fanotify.events() if self._fanotify else ():
            if pid == os.getpid():
                continue
            # Also for a path that does not matter: it may be the temporary file of one that does.
            culprit = self._describe(pid) if fresh and pid else Culprit(pid)
            for folder in self._directories.get(directory, ()):
                path = folder if name == "." else os.path.join(folder, name)
                if self._matters(path):
                    self._seen[path] = _one_of(self._seen.pop(path, culprit), culprit)
        while len(self._seen) > _MAX_PATHS:
            del self._seen[next(iter(self._seen))]

    def culprit(self, paths: Iterable[str]) -> Culprit | None:
        seen = [self._seen[path] for path in paths if path in self._seen]
        return reduce(_one_of, seen) if seen else None

    def forget(self, paths: Iterable[str] | None = None) -> None:
        for path in list(self._seen) if paths is None else paths:
            self._seen.pop(path, None)

    def _describe(self, pid: int) -> Culprit:
        culprit = self._described.get(pid)
        if culprit is None:
            culprit = self._described[pid] = describe_process(pid)
        return culprit


def _one_of(earlier: Culprit | None, later: Culprit | None) -> Culprit | None:
    """Which of two processes did the harm cannot be told, so one is named only if both are one person's."""
    if earlier is None or later is None:
        return None
    if earlier.pid == later.pid:
        return later if later.program else earlier
    return later if later.login and later.login == earlier.login else None
