"""Group commit: whatever arrives while one transaction runs shares the next."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

from trueup.server.errors import UnavailableError
from trueup.server.store.database import Transaction
from trueup.server.store.store import Store

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_WAITING = 2000


class Batch(Generic[Item, Result]):
    def __init__(self, store: Store, write: Callable[[Transaction, list[Item]], Result]) -> None:
        self._store = store
        self._write = write
        self._turn = asyncio.Lock()
        self._items: list[Item] = []
        self._next: asyncio.Task[Result] | None = None

    async def commit(self, item: Item) -> Result:
        """Returns, once the item is committed, what `write` returned for its whole batch."""
        if len(self._items) >= MAX_WAITING:
            raise UnavailableError("the database is not keeping up")
        self._items.append(item)
        if self._next is None:
            self._next = asyncio.create_task(self._commit_waiting())
        return await asyncio.shield(self._next)

    async def _commit_waiting(self) -> Result:
        async with self._turn:
            items, self._items, self._next = self._items, [], None
            return await self._store.write(self._write, items)
