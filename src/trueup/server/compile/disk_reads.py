"""Tells whether the files that a compile read are still as it saw them, cheaply enough for each check-in."""

from __future__ import annotations

import asyncio
import weakref
from collections.abc import Iterator

from trueup.puppet.file_cache import FileCache
from trueup.puppet.record import Record
from trueup.server import documents
from trueup.server.stamps import Stamps, Sweep

# Nodes that read the same files share one.
Sweeps = weakref.WeakValueDictionary[Stamps, Sweep]


class DiskReads:
    """Timestamps settle most checks. When they have moved, the contents decide."""

    __slots__ = ("_packed", "_sweep")

    def __init__(self, record: Record) -> None:
        # Packed, because it is seldom needed and is most of what the cache would hold for a node.
        self._packed = documents.compress(documents.encode(record.to_wire()), quickly=True)
        self._sweep: Sweep | None = None

    def __len__(self) -> int:
        return len(self._packed)

    async def hold_since(self, moment: float, sweeps: Sweeps) -> bool:
        if self._sweep and self._sweep.holds_since(moment):
            return True
        same, stamps = await asyncio.to_thread(self._compare_contents)
        self._sweep = sweeps.setdefault(stamps, Sweep(stamps)) if same and stamps else None
        return same

    def _compare_contents(self) -> tuple[bool, Stamps | None]:
        record = Record.from_wire(documents.unpack(self._packed))
        stamps = Stamps.take(_paths(record))
        return record.holds_for_files(FileCache()), stamps


def _paths(record: Record) -> Iterator[str]:
    yield from (*record.files, *record.kinds, *record.listings)
    for pattern in record.globs:
        yield from _looked_at(pattern)


def _looked_at(pattern: str) -> Iterator[str]:
    """All that a glob's matches depend on: whatever each leading part of it matches, or could.

    Files are among those because a link that dangles now may lead to a folder later.
    """
    files, parts = FileCache(), pattern.split("/")
    fixed = next((index for index, part in enumerate(parts) if set(part) & set("*?[")), len(parts))
    yield "/".join(parts[:fixed]) or "/"
    for end in range(fixed + 1, len(parts) + 1):
        yield from files.glob("/".join(parts[:end]))
