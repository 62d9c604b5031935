"""Writing behind: what each node last said waits in memory, so that no request waits for the database."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

from trueup.server.errors import UnavailableError
from trueup.server.store.database import Transaction
from trueup.server.store.store import Store

Item = TypeVar("Item")

_AT_ONCE = 500


class Backlog(Generic[Item]):
    def __init__(self, store: Store, write: Callable[[Transaction, list[Item]], None]) -> None:
        self._store = store
        self._write = write
        self._waiting: dict[str, Item] = {}
        self._flushing = asyncio.Lock()

    def __contains__(self, node: str) -> bool:
        return node in self._waiting

    def note(self, node: str, item: Item) -> None:
        self._waiting[node] = item

    async def flush(self) -> None:
        async with self._flushing:
            waiting = list(self._waiting.items())
            for start in range(0, len(waiting), _AT_ONCE):
                some = dict(waiting[start : start + _AT_ONCE])
                try:
                    await self._store.write(self._write, list(some.values()))
                except UnavailableError:
                    return  # they wait, and with a full disk what is stored can still be read
                for node, item in some.items():
                    if self._waiting[node] is item:
                        del self._waiting[node]
