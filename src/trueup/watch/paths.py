"""Watches paths, whether or not they exist, through the directories that lead to them."""

import errno
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from trueup.resources.triggers import PathChanged
from trueup.watch import kernel
from trueup.watch.witness import Witness

_WRITES = kernel.MODIFY | kernel.CLOSE_WRITE
_EVERYTHING = kernel.ENTRIES | kernel.ATTRIB | _WRITES


class Sighting(NamedTuple):
    trigger: PathChanged
    path: str  # where it happened: the trigger's path, one above it, or one in its tree
    gone: bool = False


class PathWatch:
    def __init__(self, warn: Callable[[str], None], *, witnessed: bool = True) -> None:
        self._warn = warn
        self._inotify = kernel.Inotify()
        self.witness = Witness(self._matters, enabled=witnessed)
        self.descriptors = [*self.witness.descriptors, self._inotify.descriptor]
        self._triggers: dict[str, list[PathChanged]] = {}
        self._children: dict[str, set[str]] = {}  # of each directory: the paths in it that lead to a trigger
        self._masks: dict[str, int] = {}
        self._trees: set[str] = set()
        self._watches: dict[str, int] = {}
        self._directories: dict[int, set[str]] = {}  # several, if links lead to the same one
        self._exhausted = False

    def watch(self, triggers: Iterable[PathChanged]) -> None:
        """In place of what was watched before. What stays is watched without a gap."""
        self._triggers, self._children, self._masks, self._trees = {}, {}, {}, set()
        for trigger in triggers:
            for path in {os.path.normpath(trigger.path), os.path.realpath(trigger.path)}:
                self._add(path, trigger)
        self._arm_afresh()

    def sightings(self) -> Iterator[Sighting]:
        for watch, mask, name in self._inotify.events():
            if mask & kernel.OVERFLOW:
                self._arm_afresh()
                yield from self._under("/", "/", gone=False)
            for directory in list(self._directories.get(watch, ())):
                if mask & kernel.UNMOUNT:
                    yield from self._replaced(directory, gone=True)
                elif mask & kernel.IGNORED:
                    self._release(directory)
                elif name:
                    yield from self._on_entry(os.path.join(directory, name), mask)

    def close(self) -> None:
        for descriptor in self.descriptors:
            os.close(descriptor)

    def _add(self, path: str, trigger: PathChanged) -> None:
        self._triggers.setdefault(path, []).append(trigger)
        if trigger.recursive:
            self._trees.add(path)
        mask = _EVERYTHING if trigger.content else _EVERYTHING & ~_WRITES
        for parent in _parents(path):
            self._children.setdefault(parent, set()).add(path)
            self._masks[parent] = self._masks.get(parent, 0) | mask
            path, mask = parent, kernel.ENTRIES

    def _on_entry(self, path: str, mask: int) -> Iterator[Sighting]:
        gone, trees = bool(mask & kernel.GONE), self._tree_triggers(path)
        if mask & kernel.ENTRIES and (
            path in self._children or path in self._trees or (trees and mask & kernel.IS_DIRECTORY)
        ):
            yield from self._replaced(path, gone=gone)
        for trigger in (*self._triggers.get(path, ()), *trees):
            if trigger.content or not mask & _WRITES:
                yield Sighting(trigger, path, gone)

    def _replaced(self, directory: str, *, gone: bool) -> Iterator[Sighting]:
        """The name now means another directory, or none, so all that is under it may be different."""
        for path in [path for path in self._watches if f"{path}/".startswith(f"{directory}/")]:
            self._release(path)
        self._arm(directory)
        return self._under(directory, directory, gone=gone)

    def _under(self, path: str, origin: str, *, gone: bool) -> Iterator[Sighting]:
        yield from (Sighting(trigger, origin, gone) for trigger in self._triggers.get(path, ()))
        for child in self._children.get(path, ()):
            yield from self._under(child, origin, gone=gone)

    def _arm_afresh(self) -> None:
        before = set(self._directories)
        self._watches, self._directories, self._exhausted = {}, {}, False
        self.witness.observe_nothing()
        self._arm("/")
        for watch in before - self._directories.keys():
            self._inotify.remove(watch)

    def _arm(self, top: str) -> None:
        waiting = [top]
        while waiting:
            directory = waiting.pop()
            trees = [t for t in self._triggers.get(directory, ()) if t.recursive] + self._tree_triggers(
                directory
            )
            mask = self._masks.get(directory, 0)
            if trees:
                mask |= _EVERYTHING if any(trigger.content for trigger in trees) else _EVERYTHING & ~_WRITES
            # The watch comes before the listing, so that nothing can slip in between.
            if mask and self._add_watch(directory, mask):
                waiting += {
                    *self._children.get(directory, ()),
                    *(_subdirectories(directory) if trees else ()),
                }

    def _add_watch(self, directory: str, mask: int) -> bool:
        try:
            watch = self._inotify.add(directory, mask)
        except OSError as error:
            if error.errno == errno.ENOSPC and not self._exhausted:
                self._exhausted = True
                self._warn("fs.inotify.max_user_watches is used up, so some drift waits for the interval run")
            return error.errno == errno.EACCES  # one that may not be listed may still be passed through
        self._watches[directory] = watch
        self._directories.setdefault(watch, set()).add(directory)
        self.witness.observe(directory, mask)
        return True

    def _release(self, directory: str) -> None:
        self.witness.release(directory)
        watch = self._watches.pop(directory, None)
        if watch is not None:
            self._directories[watch].discard(directory)
            if not self._directories[watch]:
                del self._directories[watch]
                self._inotify.remove(watch)

    def _tree_triggers(self, path: str) -> list[PathChanged]:
        """Those of the trees that hold the path."""
        roots = self._trees.intersection(_parents(path)) if self._trees else ()
        return [trigger for root in roots for trigger in self._triggers[root] if trigger.recursive]

    def _matters(self, path: str) -> bool:
        return path in self._triggers or path in self._children or bool(self._tree_triggers(path))


def _parents(path: str) -> Iterator[str]:
    while path != (parent := os.path.dirname(path)):
        yield parent
        path = parent


def _subdirectories(directory: str) -> list[str]:
    with suppress(OSError), os.scandir(directory) as entries:
        return [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]
    return []
