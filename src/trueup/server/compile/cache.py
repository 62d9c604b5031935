"""Each node's latest catalog, for as long as all that its compile read is unchanged."""

from __future__ import annotations

import asyncio
from collections import OrderedDict
from typing import NamedTuple

from trueup.puppet.node import Node
from trueup.puppet.record import Record
from trueup.server.code.source import Checkout
from trueup.server.compile.disk_reads import DiskReads, Sweeps
from trueup.server.compile.product import Product
from trueup.server.compile.questions import Questions

# What Python spends on an entry, and on each fact or file that it notes.
_ENTRY_BYTES, _READ_BYTES = 2000, 400


class Entry(NamedTuple):
    product: Product
    checkout: Checkout
    node_reads: Record
    disk_reads: DiskReads
    questions: Questions

    @property
    def size(self) -> int:
        notes = len(self.node_reads.node_values) + len(self.node_reads.node_keys) + len(self.product.sources)
        return self.product.size + len(self.disk_reads) + notes * _READ_BYTES + _ENTRY_BYTES


class CatalogCache:
    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._entries: OrderedDict[str, Entry] = OrderedDict()
        self._sweeps = Sweeps()
        self.size = 0

    async def find(self, node: Node, checkout: Checkout, arrived: float) -> Product | None:
        """`arrived` is when the request did, on the monotonic clock."""
        entry = self._entries.get(node.name)
        if entry is None or entry.checkout != checkout or not entry.node_reads.holds_for_node(node):
            return None
        self._entries.move_to_end(node.name)
        # Lets the requests that came in together all arrive, so that they can share one sweep of the files.
        await asyncio.sleep(0)
        if await entry.disk_reads.hold_since(arrived, self._sweeps) and await entry.questions.still_stand():
            return entry.product
        return None

    def peek(self, node: str) -> Entry | None:
        """Without asking whether it still holds."""
        return self._entries.get(node)

    def keep(self, node: str, entry: Entry) -> None:
        if former := self._entries.pop(node, None):
            self.size -= former.size
        if entry.node_reads.cacheable:
            self._entries[node] = entry
            self.size += entry.size
        while self.size > self._max_bytes:
            self.size -= self._entries.popitem(last=False)[1].size
