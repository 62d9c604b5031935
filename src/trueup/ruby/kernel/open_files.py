"""Files that Ruby code has open. They hold no descriptor, so they must be told when their names change."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from weakref import WeakSet

from trueup.ruby.kernel.streams import Stream
from trueup.ruby.kernel.system_errors import system_call
from trueup.ruby.runtime import Runtime


class FileStream(Stream):
    """Each write goes to the World at once, by the file's name."""

    class_name = "File"
    name = ""  # as the Ruby code gave it
    flags = 0  # that each write repeats
    was_writable = False
    _path = ""
    _content: bytes | None = None
    _is_removed = False  # then `_content` is all that is left of it

    def attach(self, rt: Runtime, path: str) -> None:
        self._path, self._content, self._is_removed = path, None, False
        rt.state.setdefault(FileStream, WeakSet()).add(self)

    def path(self, rt: Runtime) -> str:
        if self._is_removed:
            raise rt.unsupported(f"this use of a file that was removed while open ({self.name})")
        return self._path

    def content(self, rt: Runtime) -> bytes:
        if self._content is None:
            with system_call(rt, self.name, "io_fread"):
                self._content = rt.world.read(self.path(rt))
        return self._content

    def part(self, rt: Runtime, length: int) -> bytes:
        if self._content is not None:
            return super().part(rt, length)
        rt.reserve(length)
        with system_call(rt, self.name, "io_fread"):
            return rt.world.read_part(self.path(rt), self.position, length)

    def store(self, rt: Runtime, data: bytes) -> None:
        offset = 0 if self.flags & os.O_APPEND else self.position
        with system_call(rt, self.name, "io_write"):
            rt.world.write(self.path(rt), data, self.flags, offset=offset)
        self.position += len(data)
        self.forget()

    def finish(self, rt: Runtime) -> None:
        if self.was_writable and not self._is_removed:
            with system_call(rt, self.name, "fptr_finalize_flush"):
                rt.world.close(self._path)

    def forget(self) -> None:
        if not self._is_removed:
            self._content = None


def _open_at(rt: Runtime, path: str) -> list[tuple[FileStream, str]]:
    """The open files at or below a path, each with the rest of its own."""
    path = os.path.normpath(path)
    return [
        (file, own.removeprefix(path))
        for file in rt.state.get(FileStream, ())
        if not (file.is_closed or file._is_removed)
        and f"{(own := os.path.normpath(file._path))}/".startswith(f"{path}/")
    ]


@contextmanager
def removing(rt: Runtime, path: str) -> Iterator[None]:
    """Whoever has the file open can read on, and never reaches another file that takes its name."""
    files = [file for file, rest in _open_at(rt, path) if not rest]
    content = None
    with suppress(OSError):
        if any(file.is_readable for file in files) and stat.S_ISREG(rt.world.stat(path).st_mode):
            content = rt.world.read(path)
    yield
    for file in files:
        file._content, file._is_removed = content, True


@contextmanager
def renaming(rt: Runtime, old: str, new: str) -> Iterator[None]:
    moved = _open_at(rt, old)
    with removing(rt, new):
        yield
    for file, rest in moved:
        file.attach(rt, new + rest)
