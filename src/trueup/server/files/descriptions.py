"""Checksums and listings, kept until a file behind them changes: every run asks for the same ones."""

from __future__ import annotations

import asyncio
import os
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from trueup.model.files import FileMetadata, FileQuery
from trueup.puppet.mounts import Mounts
from trueup.server import documents
from trueup.server.files.reach import Reach
from trueup.server.stamps import Stamps, Sweep

_MAX_FILES = 100_000  # over all that is kept


class Subject(NamedTuple):
    """What is to be described."""

    path: str
    query: FileQuery
    listing: bool
    unchanging: str | None = None  # a folder in which nothing ever changes


class Description(NamedTuple):
    entries: Sequence[FileMetadata]  # none if there is no such file
    document: bytes  # gzipped JSON: a list for a listing, else one object
    digest: str


class _Kept(NamedTuple):
    description: Description
    sweep: Sweep
    files: int


class Descriptions:
    def __init__(self, reach_of: Callable[[str], Reach]) -> None:
        self._reach_of = reach_of
        self._kept: OrderedDict[object, _Kept] = OrderedDict()
        self._files = 0

    async def describe(self, mounts: Mounts, subject: Subject) -> Description:
        key, arrived = (mounts.places(subject.path), subject), time.monotonic()
        if known := self._kept.get(key):
            self._kept.move_to_end(key)
            await asyncio.sleep(0)  # so that requests which came in together share one sweep
            if known.sweep.holds_since(arrived):
                return known.description
        description, stamps = await asyncio.to_thread(self._read, mounts, subject)
        if stamps:
            self._keep(
                key, _Kept(description, Sweep(stamps), len(stamps.paths) + len(description.entries) + 1)
            )
        return description

    def _read(self, mounts: Mounts, subject: Subject) -> tuple[Description, Stamps | None]:
        stamps = _stamps(mounts.places(subject.path), subject)
        if subject.listing:
            entries = mounts.listing(subject.path, subject.query) or []
            encoded = documents.encode([entry.to_wire() for entry in entries])
        else:
            entry = mounts.metadata(subject.path, subject.query)
            entries, encoded = [entry] if entry else [], documents.encode(entry and entry.to_wire())
        self._reach_of(subject.path).check(_place(entry) for entry in entries if os.path.isabs(entry.path))
        return Description(entries, documents.compress(encoded), documents.digest(encoded)), stamps

    def _keep(self, key: object, kept: _Kept) -> None:
        if former := self._kept.pop(key, None):
            self._files -= former.files
        self._kept[key] = kept
        self._files += kept.files
        while self._files > _MAX_FILES:
            self._files -= self._kept.popitem(last=False)[1].files


def _stamps(places: Sequence[str], subject: Subject) -> Stamps | None:
    if subject.unchanging:
        inside = os.path.join(os.path.realpath(subject.unchanging), "")
        places = [place for place in places if not os.path.realpath(place).startswith(inside)]
    query = subject.query
    involved = [found for place in places for found in (_tree(place) if query.recurse else [place])]
    # What lies behind a link to a folder is not stamped, so a listing that follows one is not kept.
    if query.recurse and query.links == "follow" and any(map(_links_to_folder, involved)):
        return None
    return Stamps.take([*involved, *map(os.path.dirname, places)])


def _place(entry: FileMetadata) -> str:
    """What the entry tells of: for a link that is not followed, only the folder that holds it."""
    path = os.path.normpath(os.path.join(entry.path, entry.relative_path or "."))
    return os.path.dirname(path) if entry.type == "link" else path


def _tree(root: str) -> Iterator[str]:
    yield root
    for folder, folders, files in os.walk(root):
        yield from (os.path.join(folder, name) for name in (*folders, *files))


def _links_to_folder(path: str) -> bool:
    return os.path.islink(path) and os.path.isdir(path)
