"""Checksums and listings, kept until a file behind them changes: every run asks for the same ones."""

from __future__ import annotations

import os
import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from trueup.model.files import FileMetadata, FileQuery
from trueup.puppet.mounts import Mounts
from trueup.server import documents
from trueup.server.files.reach import Reach
from trueup.server.stamps import Stamps

_MAX_ENTRIES = 100_000  # files described, over all that is kept


class Description(NamedTuple):
    entries: Sequence[FileMetadata]  # none if there is no such file
    document: bytes  # gzipped JSON: a list for a listing, else one object
    digest: str


class Descriptions:
    """Its method reads files, so it is called from threads."""

    def __init__(self, reach: Reach) -> None:
        self._reach = reach
        self._kept: OrderedDict[object, tuple[Stamps, Description]] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def describe(self, mounts: Mounts, path: str, query: FileQuery, *, listing: bool) -> Description:
        places = mounts.places(path)
        key = (places, path, query, listing)
        stamps, known = self._kept.get(key, (None, None))
        if known and stamps and stamps.hold():
            return known
        involved = [found for place in places for found in (_tree(place) if query.recurse else [place])]
        # What lies behind a link to a folder is not stamped, so a listing that follows one is not kept.
        leaves = query.recurse and query.links == "follow" and any(map(_links_to_folder, involved))
        stamps = None if leaves else Stamps.take([*involved, *map(os.path.dirname, places)])
        description = _describe(mounts, path, query, listing=listing)
        self._reach.check(_place(entry) for entry in description.entries if os.path.isabs(entry.path))
        if stamps:
            self._keep(key, stamps, description)
        return description

    def _keep(self, key: object, stamps: Stamps, description: Description) -> None:
        with self._lock:
            if former := self._kept.pop(key, None):
                self._size -= len(former[0].paths) + 1
            self._kept[key] = stamps, description
            self._size += len(stamps.paths) + 1
            while self._size > _MAX_ENTRIES:
                self._size -= len(self._kept.popitem(last=False)[1][0].paths) + 1


def _describe(mounts: Mounts, path: str, query: FileQuery, *, listing: bool) -> Description:
    if listing:
        entries = mounts.listing(path, query) or []
        encoded = documents.encode([entry.to_wire() for entry in entries])
    else:
        entry = mounts.metadata(path, query)
        entries, encoded = [entry] if entry else [], documents.encode(entry and entry.to_wire())
    return Description(entries, documents.compress(encoded), documents.digest(encoded))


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
