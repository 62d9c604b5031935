"""Runs queries beside the event loop, a few at a time, so that slow ones cannot starve check-ins."""

import asyncio
from collections.abc import Mapping, Sequence

from trueup.model.values import Json
from trueup.server.check_ins import CheckIns
from trueup.server.query.answers import answer_code
from trueup.server.query.requests import Answer, answer_request
from trueup.server.store.store import Store


class Queries:
    def __init__(self, store: Store, check_ins: CheckIns) -> None:
        self._store = store
        self._check_ins = check_ins
        # Apart, so that a dashboard cannot hold up catalogs. One of the store's readers always stays free.
        self._people = asyncio.Semaphore(1)
        self._code = asyncio.Semaphore(2)

    async def for_people(self, path: Sequence[str], options: Mapping[str, Json]) -> Answer:
        async with self._people:
            await self._check_ins.flush()
            return await self._store.read(answer_request, path, options)

    async def for_code(self, query: Json) -> Json:
        async with self._code:
            await self._check_ins.flush()
            return await self._store.read(answer_code, query)
