"""Remembers who last changed each watched path, as far as the kernel tells."""

import os
import time
from collections.abc import Callable
from contextlib import suppress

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
        self._directories: dict[DirectoryId, set[str]] = {}
        self._described: dict[int, Culprit] = {}
        self._described_at = 0.0
        self.seen: dict[str, Culprit] = {}  # oldest first
        self._fanotify: Fanotify | None = None
        if enabled and os.geteuid() == 0:  # the kernel tells other users no pids
            with suppress(OSError):
                self._fanotify = Fanotify()
        self.descriptors = [self._fanotify.descriptor] if self._fanotify else []

    def observe(self, directory: str, mask: int) -> None:
        if self._fanotify:
            with suppress(OSError):  # not every file system can
                # Opening a file for writing, and closing it, is not yet changing it.
                self._directories.setdefault(self._fanotify.add(directory, mask & ~CLOSE_WRITE), set()).add(
                    directory
                )

    def observe_nothing(self) -> None:
        if self._fanotify:
            self._fanotify.remove_all()
        self._directories.clear()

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
                    self.seen.pop(path, None)
                    self.seen[path] = culprit
        while len(self.seen) > _MAX_PATHS:
            del self.seen[next(iter(self.seen))]

    def _describe(self, pid: int) -> Culprit:
        culprit = self._described.get(pid)
        if culprit is None:
            culprit = self._described[pid] = describe_process(pid)
        return culprit
