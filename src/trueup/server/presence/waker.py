"""Wakes each connected node whose catalog has changed.

It finds out by making the catalog, which the node then gets from the cache. So nodes are woken no faster than
the server can compile, and a node that a change does not reach is left alone.
"""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Set
from enum import IntEnum

from trueup.model.diagnostics import TrueupError
from trueup.server.compile.service import CatalogService
from trueup.server.errors import UnavailableError
from trueup.server.presence.lines import Line, Lines
from trueup.server.presence.previews import Previews
from trueup.server.store import catalogs, deployments, groups

log = logging.getLogger(__name__)


class Cause(IntEnum):
    """Why a node is examined. A greater one covers the lesser."""

    EXPORTS = 1
    ARRIVAL = 2
    CODE = 3  # or data, or classification


class Waker:
    def __init__(self, lines: Lines, previews: Previews, service: CatalogService) -> None:
        self._lines = lines
        self.previews = previews
        self._service = service
        self._pending: dict[str, Cause] = {}  # oldest first
        self._work = asyncio.Event()
        self.in_use = asyncio.Event()  # set once any agent has connected
        self.changed_at = 0.0  # when this server last saw the code or the groups change

    def arrived(self, line: Line) -> None:
        """A change may have come while the node had no line open."""
        self.in_use.set()
        self._queue(line.peer.name, Cause.ARRIVAL)

    def code_changed(self) -> None:
        self.in_use = asyncio.Event()  # set once any agent has connected
        self.changed_at = time.time()
        for name in self._lines.by_node:
            self._queue(name, Cause.CODE)

    def topics_changed(self, topics: Set[str]) -> None:
        if topics & {deployments.TOPIC, groups.TOPIC}:
            self.code_changed()
        elif any(topic.startswith(catalogs.exports_topic("")) for topic in topics):
            for name in self._lines.by_node:
                self._queue(name, Cause.EXPORTS)

    async def work(self) -> None:
        """Deals with all that is pending, once there is something. Run one for each compile worker."""
        await self._work.wait()
        while self._pending:
            name = next(iter(self._pending))
            cause, line = self._pending.pop(name), self._lines.by_node.get(name)
            try:
                if line and line.listens and await self._is_behind(line, cause):
                    line.answer(run=True)
            except UnavailableError as error:
                self._queue(name, cause)
                await asyncio.sleep(error.retry_after)
            except TrueupError as error:
                log.warning("%s is not woken, because it would get no catalog: %s", name, error)
        self._work.clear()

    def _queue(self, name: str, cause: Cause) -> None:
        self._pending[name] = max(cause, self._pending.get(name, cause))
        self._work.set()

    async def _is_behind(self, line: Line, cause: Cause) -> bool:
        if (
            cause is Cause.EXPORTS
            and line.verified
            and await self._service.fleet_answers_stand(line.peer.name)
        ):
            return False
        preview = await self.previews.of(line.peer.name)
        if preview is None:
            return False
        if preview.etag != line.presence.catalog:
            line.verified = False
            # A catalog that reads the clock always differs. Waking it for that would never end.
            return preview.delivery.repeatable or cause is Cause.CODE
        before, line.plugins, line.verified = line.plugins, await self.previews.plugins(preview), True
        return before not in (None, line.plugins)
