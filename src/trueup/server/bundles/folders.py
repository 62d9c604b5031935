"""Listings of folders, with checksums, kept until a file behind them changes."""

from __future__ import annotations

import hashlib
import os
import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from trueup.model.bundles import MAX_FILE_BYTES, Listed
from trueup.server import documents
from trueup.server.errors import CodeError
from trueup.server.stamps import Stamps

MAX_FILES = 20_000  # in one part
_MAX_KEPT_FILES = 200_000
_MAY_HOLD_HIDDEN = frozenset({"files", "templates"})


class Part(NamedTuple):
    folder: str
    files: Sequence[Listed]
    checksum: str  # of its listing
    problem: str | None = None  # why it cannot be had. Only the nodes that need it fail

    @classmethod
    def of(cls, folder: str, files: Sequence[Listed]) -> Part:
        return cls(folder, files, hashlib.sha256(documents.encode(files)).hexdigest())

    def content(self, file: Listed) -> bytes | None:
        """None unless it is still what was listed, so a link that is swapped in leads nowhere."""
        try:
            with open(
                os.open(os.path.join(self.folder, file.path), os.O_RDONLY | os.O_NONBLOCK), "rb"
            ) as opened:
                content = opened.read(file.size)
        except OSError:
            return None
        return content if hashlib.sha256(content).hexdigest() == file.checksum else None


class Folders:
    """For worker threads. They take turns, so that a deploy has each folder read once and not by each."""

    def __init__(self) -> None:
        self._kept: OrderedDict[str, tuple[Stamps, Part]] = OrderedDict()
        self._files = 0
        self._turn = threading.Lock()

    def part(self, root: str, name: str, *, immutable: bool) -> Part:
        folder = os.path.join(root, name)
        with self._turn:
            if known := self._kept.pop(folder, None):
                self._files -= len(known[1].files) + 1
            stamps, part = known if known and known[0].hold() else _read(root, folder, immutable)
            if stamps:
                self._kept[folder] = stamps, part
                self._files += len(part.files) + 1
            while self._files > _MAX_KEPT_FILES:
                self._files -= len(self._kept.popitem(last=False)[1][1].files) + 1
        return part


def _read(root: str, folder: str, immutable: bool) -> tuple[Stamps | None, Part]:
    try:
        paths = []
        for path in _walk(folder, os.path.realpath(root), ()):
            paths.append(path)
            if len(paths) > MAX_FILES:
                raise CodeError(f"it has more than {MAX_FILES} files and folders")
        stamps = Stamps.take([] if immutable else [folder, *paths])
        return stamps, Part.of(folder, [_listed(folder, path) for path in paths if os.path.isfile(path)])
    except (CodeError, OSError) as error:
        reason = error.message if isinstance(error, CodeError) else error.strerror
        problem = f"the folder {os.path.relpath(folder, root)} cannot be handed out: {reason}"
        return None, Part(folder, (), hashlib.sha256(os.fsencode(problem)).hexdigest(), problem)


def _walk(path: str, root: str, above: tuple[str, ...], *, with_hidden: bool = False) -> Iterator[str]:
    # Whoever can push a branch could otherwise link to the CA's key.
    real = _real(path)
    if real is None or real in above:
        return
    if not real.startswith(os.path.join(root, "")):
        raise CodeError(f"{os.path.basename(path)} leads out of the environment")
    yield path
    with_hidden = with_hidden or (bool(above) and os.path.basename(path) in _MAY_HOLD_HIDDEN)
    for name in sorted(os.listdir(path)) if os.path.isdir(path) else ():
        if not name.startswith(".") or (with_hidden and name != ".git"):
            yield from _walk(os.path.join(path, name), root, (*above, real), with_hidden=with_hidden)


def _real(path: str) -> str | None:
    try:
        return os.path.realpath(path, strict=True)
    except FileNotFoundError:
        return None


def _listed(folder: str, path: str) -> Listed:
    name = os.path.relpath(path, folder)
    with open(path, "rb") as file:
        status = os.fstat(file.fileno())
        if status.st_size > MAX_FILE_BYTES:
            raise CodeError(f"{name} is larger than {MAX_FILE_BYTES >> 20} MiB")
        return Listed(
            name, hashlib.file_digest(file, "sha256").hexdigest(), status.st_mode & 0o777, status.st_size
        )
