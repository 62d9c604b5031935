"""The database as the event loop sees it, and the news of what other servers changed."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import select

from trueup.model.diagnostics import TrueupError
from trueup.server.errors import UnavailableError
from trueup.server.store import engines, migrate, schema
from trueup.server.store.database import CHANNEL, Database, Transaction

P = ParamSpec("P")
T = TypeVar("T")

POLL_SECONDS = 1.0
# A server that has not heard from the database for this long may have missed a revocation.
MAX_SILENCE_SECONDS = 30.0
_COMPLAINT_SECONDS = 60.0

log = logging.getLogger(__name__)


class Store:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._shared = database.engine.name == "postgresql"
        self._readers = ThreadPoolExecutor(engines.CONNECTIONS // 2, "store-read")
        self._writers = ThreadPoolExecutor(engines.CONNECTIONS // 2 if self._shared else 1, "store-write")
        self._revisions: dict[str, int] = {}
        self._followers: list[tuple[str, Callable[[], Awaitable[None]]]] = []
        self.on_change: Callable[[set[str]], None] | None = None  # hears of topics once they are loaded
        self._refreshing = asyncio.Lock()
        self._heard_at = time.monotonic()
        self._quiet_until = 0.0
        self.reachable = True

    async def read(
        self, job: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        def run() -> T:
            with self._database.reading() as transaction:
                return job(transaction, *args, **kwargs)

        return await asyncio.get_running_loop().run_in_executor(self._readers, run)

    async def write(
        self, job: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Returns once the job is committed, and this server acts on what it changed."""

        def run() -> tuple[T, bool]:
            with self._database.writing() as transaction:
                return job(transaction, *args, **kwargs), bool(transaction.changed_topics)

        try:
            result, changed = await asyncio.get_running_loop().run_in_executor(self._writers, run)
        except UnavailableError as error:
            self._complain(error)
            raise
        if changed:
            await self.refresh()
        return result

    def revision(self, topic: str) -> int:
        """The latest revision that this server has heard of."""
        return self._revisions.get(topic, 0)

    async def follow(self, topic: str, load: Callable[[], Awaitable[None]]) -> None:
        """Calls `load` now, and whenever any server changes the topic."""
        self._followers.append((topic, load))
        await load()

    def check_current(self) -> None:
        if not self.reachable and time.monotonic() - self._heard_at > MAX_SILENCE_SECONDS:
            raise UnavailableError("this server has lost its database")

    async def refresh(self) -> None:
        async with self._refreshing:
            try:
                latest = await self.read(_revisions)
                for topic, load in self._followers:
                    if latest.get(topic) != self._revisions.get(topic):
                        await load()
            except UnavailableError as error:
                self._complain(error)
                self.reachable = False
                return
            if not self.reachable:
                log.info("the database is back")
                self._quiet_until = 0.0
            changed = {topic for topic in latest if latest[topic] != self._revisions.get(topic)}
            self._revisions, self._heard_at, self.reachable = latest, time.monotonic(), True
            if changed and self.on_change:
                self.on_change(changed)

    async def listen(self) -> None:
        """Refreshes as soon as PostgreSQL says so. That is only a hint: `refresh` also runs on a timer."""
        if not self._shared:
            return
        import psycopg

        engine = self._database.engine
        _, options = engine.dialect.create_connect_args(engine.url)
        while True:
            with contextlib.suppress(psycopg.Error, TrueupError):  # the timer logs the latter
                async with await psycopg.AsyncConnection.connect(autocommit=True, **options) as connection:
                    await connection.execute(f"LISTEN {CHANNEL}")
                    async for _ in connection.notifies():
                        await self.refresh()
            await asyncio.sleep(POLL_SECONDS)

    def close(self) -> None:
        self._readers.shutdown()
        self._writers.shutdown()
        self._database.close()

    def _complain(self, error: UnavailableError) -> None:
        if time.monotonic() >= self._quiet_until:
            self._quiet_until = time.monotonic() + _COMPLAINT_SECONDS
            log.error("%s", error.diagnostic.render())


def _revisions(transaction: Transaction) -> dict[str, int]:
    migrate.check_format(transaction.connection)
    return {row.topic: row.revision for row in transaction.execute(select(schema.revisions))}
