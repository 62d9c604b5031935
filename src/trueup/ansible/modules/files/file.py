"""The module `file`."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator

from trueup.ansible.modules.arguments import Bool, Path, Str, choice, default, flag, optional, required
from trueup.ansible.modules.files.placing import ANY_ACCESS, PlacesFiles, absolute, make_directories, remove
from trueup.host import files
from trueup.host.paths import locate
from trueup.model.diagnostics import TrueupError
from trueup.resources.triggers import PathChanged

_TIME_FORMAT = "%Y%m%d%H%M.%S"


def kind_at(path: str) -> str:
    if os.path.islink(path):
        return "link"
    return "directory" if os.path.isdir(path) else "file" if os.path.exists(path) else "absent"


def tree(path: str) -> Iterator[str]:
    """All that is under a directory, each directory before what it holds. Links are not followed."""
    for directory, folders, others in os.walk(path):
        yield from (os.path.join(directory, name) for name in sorted(folders + others))


class FileState(PlacesFiles):
    """Makes or removes directories and links, and sets owners, modes and times.

    `recurse` changes a link that it meets, and never what the link leads to.
    """

    path = required(Path, "dest", "name")
    state = optional(choice("absent", "directory", "file", "hard", "link", "touch"))
    src = optional(Path)
    recurse = flag()
    force = flag()
    follow = default(Bool, True)
    modification_time = optional(Str)
    modification_time_format = default(Str, _TIME_FORMAT)
    access_time = optional(Str)
    access_time_format = default(Str, _TIME_FORMAT)

    def run(self) -> None:
        found = kind_at(self.path)
        state = self.state or (found if found != "absent" else "directory" if self.recurse else "file")
        self.result["dest" if state in ("link", "hard", "touch") else "path"] = self.path
        if not self.path:
            raise TrueupError("'path' is empty")
        if self.recurse and state != "directory":
            raise TrueupError("'recurse' needs state=directory")
        if self.src and state not in ("link", "hard"):
            raise TrueupError("'src' needs state=link or state=hard")
        steps = {
            "absent": self._remove,
            "directory": self._make_directory,
            "file": self._require_file,
            "hard": self._make_hard_link,
            "link": self._make_link,
            "touch": self._touch,
        }
        steps[state]()

    def _remove(self) -> None:
        self.result["state"] = "absent"
        remove(self.task, self.path, trees=True)

    def _found(self) -> str:
        return kind_at(os.path.realpath(self.path) if self.follow else self.path)

    def _require_file(self) -> None:
        if (found := self._found()) != "file":
            self.result["state"] = found
            raise TrueupError(f"{self.path} is not a file: it is {found}")
        self._adjust(self.path)

    def _make_directory(self) -> None:
        if (found := self._found()) not in ("absent", "directory"):
            raise TrueupError(f"{self.path} already exists as a {found}")
        make_directories(self.task, self.path, self.access)
        self._adjust(self.path)
        if self.recurse:
            access, parts = self.access, list(tree(self.path))
            watched = list(self.task.triggers)
            self.task.converge(*(access.file(part) for part in parts))
            self.task.triggers = watched
            self.task.watch(PathChanged(absolute(self.path), content=False, recursive=True))
            for part in parts:
                self._set_times(part, "preserve", follow=False)

    def _make_link(self) -> None:
        path, found = self.path, kind_at(self.path)
        self.result["src"] = self.src or (os.readlink(path) if found == "link" else None)
        if self.src is None and found != "link":
            raise TrueupError("a new link needs a 'src'")
        if self.src is not None:
            if not (self.force or os.path.exists(os.path.join(os.path.dirname(path), self.src))):
                raise TrueupError(f"{self.src} does not exist", hint="force=true makes the link anyway")
            if found in ("file", "directory") and not self.force:
                raise TrueupError(f"{path} is a {found}", hint="force=true replaces it")
            if found == "directory" and os.listdir(path):
                raise TrueupError(f"{path} is a directory that is not empty")
            backup = None if self.task.keeps_backups else "false"
            self.task.converge(
                ANY_ACCESS.file(path, ensure="link", target=self.src, force=True, backup=backup)
            )
        self._adjust(path)

    def _make_hard_link(self) -> None:
        if self.src is None or not os.path.exists(self.src):
            raise TrueupError("a hard link needs a 'src' that exists")
        source = self.result["src"] = self.src
        path = os.path.join(self.path, os.path.basename(source)) if os.path.isdir(self.path) else self.path
        self.result["dest"] = path
        if (found := kind_at(path)) == "directory":
            raise TrueupError(f"{path} is a directory")
        if found != "file" or not os.path.samefile(source, path):
            if found == "file" and not self.force:
                raise TrueupError(f"{path} is another file", hint="force=true replaces it")
            self.task.perform(f"{path}: linked", lambda: self._link(source, path))
        self._adjust(path)

    def _link(self, source: str, path: str) -> None:
        with locate(absolute(source), follow=True) as old, locate(absolute(path)) as new:
            if self.task.keeps_backups:
                self.task.driver.context.backups.keep(new)
            files.make_hard_link(new, old)

    def _touch(self) -> None:
        if self._found() == "absent":
            self.task.converge(self.access.file(self.path, follow=self.follow, ensure="file"))
        self._adjust(self.path, "now")

    def _adjust(self, path: str, usual_time: str = "preserve") -> None:
        if os.path.exists(path) or (os.path.islink(path) and not self.follow):
            self.task.converge(self.access.file(path, follow=self.follow))
            self._set_times(path, usual_time, follow=self.follow)

    def _set_times(self, path: str, usual: str, *, follow: bool) -> None:
        wanted = (self.access_time or usual, self.modification_time or usual)
        if wanted == ("preserve", "preserve"):
            return
        status = os.stat(path, follow_symlinks=follow)
        accessed = _moment(wanted[0], self.access_time_format, status.st_atime)
        modified = _moment(wanted[1], self.modification_time_format, status.st_mtime)
        if (accessed, modified) != (status.st_atime, status.st_mtime):
            times = None if wanted == ("now", "now") else (accessed, modified)  # which needs no ownership
            self.task.perform(f"{path}: times set", lambda: _set_times(path, times, follow))


def _moment(text: str, form: str, current: float) -> float:
    if text == "preserve":
        return current
    return time.time() if text == "now" else time.mktime(time.strptime(text, form))


def _set_times(path: str, times: tuple[float, float] | None, follow: bool) -> None:
    with locate(absolute(path), follow=follow) as entry, files.pinned(entry) as pinned:
        os.utime(pinned, times)
