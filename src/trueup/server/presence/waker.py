"""Wakes each connected node whose catalog has changed.

It finds out by making the catalog, which the node then gets from the cache. So nodes are woken no faster than
the server can compile, and a node that a change does not reach is left alone.
"""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Set
from dataclasses import dataclass
from functools import partial

from trueup.model.diagnostics import TrueupError
from trueup.server.compile.service import CatalogService
from trueup.server.errors import UnavailableError
from trueup.server.presence.lines import Line, Lines
from trueup.server.presence.previews import Previews
from trueup.server.store import catalogs, deployments, groups

# For a node that was woken and came back without its catalog. The longest is less than a line is held.
_FIRST_DELAY, _LONGEST_DELAY = 2.0, 200.0

log = logging.getLogger(__name__)


@dataclass(slots=True)
class _Finding:
    """How a node stood when last examined. It outlives the line, so no change falls between two lines."""

    code: int  # how many changes of code, data or groups there had been
    exports: int | None = None  # and how many of exports; None unless it needed no waking
    catalog: str | None = None  # the one that it had
    plugins: str | None = None  # a digest of its environment's
    woken_for: str | None = None  # a catalog that it has not been seen with since
    delay: float = 0.0


class Waker:
    def __init__(self, lines: Lines, previews: Previews, service: CatalogService) -> None:
        self._lines = lines
        self.previews = previews
        self._service = service
        self._findings: dict[str, _Finding] = {}
        self._code = self._exports = 0
        self._pending: dict[str, None] = {}  # oldest first
        self._work = asyncio.Event()
        self.in_use = asyncio.Event()  # set once any agent has connected
        self.changed_at = 0.0  # when this server last saw the code or the groups change

    def arrived(self, line: Line) -> None:
        """A change may have come while the node had no line open."""
        self.in_use.set()
        self._findings.setdefault(line.peer.name, _Finding(self._code))
        self._queue(line.peer.name)

    def code_changed(self) -> None:
        self.changed_at = time.time()
        self._code += 1
        self._queue(*self._lines.by_node)

    def topics_changed(self, topics: Set[str]) -> None:
        if topics & {deployments.TOPIC, groups.TOPIC}:
            self.code_changed()
        elif any(topic.startswith(catalogs.exports_topic("")) for topic in topics):
            self._exports += 1
            self._queue(*self._lines.by_node)

    async def work(self) -> None:
        """Deals with all that is pending, once there is something. Run one for each compile worker."""
        await self._work.wait()
        while self._pending:
            name = next(iter(self._pending))
            del self._pending[name]
            try:
                if (line := self._lines.by_node.get(name)) and line.listens:
                    await self._examine(line, self._findings[name])
            except UnavailableError as error:
                self._queue(name)
                await asyncio.sleep(error.retry_after)
            except TrueupError as error:
                log.warning("%s is not woken, because it would get no catalog: %s", name, error)
        self._work.clear()

    def _queue(self, *names: str) -> None:
        self._pending |= dict.fromkeys(names)
        self._work.set()

    async def _examine(self, line: Line, last: _Finding) -> None:
        code, exports = self._code, self._exports
        if await self._still_holds(line, last):
            last.exports = exports
            return
        preview = await self.previews.of(line.peer.name)
        if preview is None:
            return
        plugins = await self.previews.plugins(preview)
        if not line.listens:
            return  # it is examined again when it comes back
        new_plugins = last.plugins not in (None, plugins)
        # A catalog that reads the clock always differs. Waking it for that would never end.
        behind = preview.etag != line.presence.catalog and (preview.delivery.repeatable or code != last.code)
        last.code, last.catalog, last.plugins = code, line.presence.catalog, plugins
        if not (behind or new_plugins):
            last.exports, last.woken_for = exports, None
            return
        in_vain = behind and not new_plugins and preview.etag == last.woken_for
        last.delay = min(2 * last.delay or _FIRST_DELAY, _LONGEST_DELAY) if in_vain else 0.0
        last.exports, last.woken_for = None, preview.etag
        asyncio.get_running_loop().call_later(last.delay, partial(line.answer, run=True))

    async def _still_holds(self, line: Line, last: _Finding) -> bool:
        """So that the renewal of a line, every few minutes, costs no compile."""
        if last.exports is None or (last.code, last.catalog) != (self._code, line.presence.catalog):
            return False
        return last.exports == self._exports or await self._service.fleet_answers_stand(line.peer.name)
