"""The lines that agents hold open to this server."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable

from trueup.model.presence import Presence
from trueup.server.ca.trust import Peer
from trueup.server.store import presence as stored
from trueup.server.store.backlog import Backlog
from trueup.server.store.presence import Sighting
from trueup.server.store.store import Store

HOLD_SECONDS = 240.0  # less than agents and most proxies wait for a reply
TEND_SECONDS = 1.0
_GRACE_SECONDS = 3.0  # for an agent to come back after its line has ended
_CHECK_EVERY = 3  # rounds, since it visits every line


class Line:
    __slots__ = ("_answer", "is_open", "peer", "presence", "since")

    def __init__(self, peer: Peer, presence: Presence, is_open: Callable[[], bool]) -> None:
        self.peer, self.presence, self.is_open = peer, presence, is_open
        self.since = time.time()
        self._answer: asyncio.Future[dict[str, bool]] = asyncio.get_running_loop().create_future()

    @property
    def listens(self) -> bool:
        return not (self._answer.done() or self.presence.running)

    def answer(self, *, run: bool, jobs: bool = False) -> None:
        if not self._answer.done():
            self._answer.set_result({"run": run, "jobs": jobs})

    async def wait(self) -> dict[str, bool]:
        return await self._answer


class Lines:
    def __init__(self, store: Store) -> None:
        self.by_node: dict[str, Line] = {}
        self._unsaved = Backlog(store, stored.record)
        self._rounds = 0

    def open(self, line: Line) -> None:
        if former := self.by_node.get(line.peer.name):
            former.answer(run=False)
        self.by_node[line.peer.name] = line
        self._note(line, line.since + HOLD_SECONDS + _CHECK_EVERY * TEND_SECONDS)

    def close(self, line: Line) -> None:
        line.answer(run=False)
        if self.by_node.get(line.peer.name) is line:
            del self.by_node[line.peer.name]
            self._note(line, time.time())

    def close_all(self) -> None:
        for line in list(self.by_node.values()):
            self.close(line)

    async def tend(self) -> None:
        """End the lines that are broken or old, and tell the other servers."""
        self._rounds += 1
        if self._rounds % _CHECK_EVERY == 0:
            oldest = time.time() - HOLD_SECONDS
            for line in [line for line in self.by_node.values() if line.since < oldest or not line.is_open()]:
                self.close(line)
        await self.flush()

    async def flush(self) -> None:
        await self._unsaved.flush()

    def _note(self, line: Line, until: float) -> None:
        node = line.peer.name
        self._unsaved.note(node, Sighting(node, line.since, until + _GRACE_SECONDS, line.presence))
