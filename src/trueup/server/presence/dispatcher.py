"""Tells connected agents that a step of a job waits for them, and gives up on those that stay away."""

from __future__ import annotations

import time

from trueup.model.jobs import Assignment, StepResult
from trueup.model.values import Json
from trueup.server.errors import NotFoundError, UnavailableError
from trueup.server.presence.lines import Line, Lines
from trueup.server.store import jobs, plans
from trueup.server.store.store import Store

TEND_SECONDS = 2.0


class Dispatcher:
    def __init__(self, store: Store, lines: Lines) -> None:
        self._store = store
        self._lines = lines
        self._due: set[str] = set()
        self._listening_since = time.time()

    async def start(self) -> None:
        await self._store.follow(jobs.TOPIC, self._load)

    def offer(self, line: Line) -> None:
        # An offer that goes astray is made again by `tend`.
        if line.peer.name in self._due:
            self._due.remove(line.peer.name)
            line.answer(run=False, jobs=True)

    async def claim(self, runner: str, token: str) -> list[Assignment]:
        return await self._store.write(jobs.claim, runner, token)

    async def finish(self, runner: str, job: str, node: str, step: int, result: StepResult) -> None:
        await self._store.write(jobs.finish, runner, job, node, step, result)

    async def parcel(self, node: str, plan_id: str) -> Json:
        """The code for a step of the kind "noop"."""
        if found := await self._store.read(plans.parcel, plan_id, node):
            return found
        raise NotFoundError(f"no plan is waiting for a noop run of {node}")

    async def tend(self) -> None:
        try:
            if await self._store.read(jobs.overdue, self._listening_since):
                await self._store.write(jobs.give_up, self._listening_since)
            await self._load()
        except UnavailableError:
            self._listening_since = time.time()
            raise

    async def _load(self) -> None:
        self._due = await self._store.read(jobs.runners_due)
        for name in self._due & self._lines.by_node.keys():
            self.offer(self._lines.by_node[name])
