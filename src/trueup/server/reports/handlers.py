"""Passes stored reports to webhooks and commands. A slow or broken one never holds up a node."""

from __future__ import annotations

import asyncio
import functools
import logging
from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit

import aiohttp

from trueup.model.diagnostics import TrueupError
from trueup.server import documents
from trueup.server.metrics import Metrics
from trueup.server.programs import TIME_LIMIT, Program
from trueup.server.settings import ReportSettings
from trueup.server.store.reports import ReportRecord

QUEUE_LENGTH = 1000
RETRY_SECONDS = (1, 5, 25)

log = logging.getLogger(__name__)


class Handler:
    def __init__(self, name: str, send: Callable[[bytes], Awaitable[None]], metrics: Metrics) -> None:
        self._name = name
        self._send = send
        self._metrics = metrics
        self._queue: asyncio.Queue[ReportRecord] = asyncio.Queue(QUEUE_LENGTH)

    def offer(self, record: ReportRecord) -> None:
        try:
            self._queue.put_nowait(record)
        except asyncio.QueueFull:
            self._give_up(record, f"{QUEUE_LENGTH} reports are waiting for it")

    async def run(self) -> None:
        while True:
            await self._deliver(await self._queue.get())

    async def _deliver(self, record: ReportRecord) -> None:
        for pause in (0, *RETRY_SECONDS):
            await asyncio.sleep(pause)
            try:
                await self._send(documents.decompress(record.document))
            except TrueupError as error:
                cause = str(error)
            else:
                self._metrics.deliveries.labels("sent").inc()
                return
        self._give_up(record, cause)

    def _give_up(self, record: ReportRecord, cause: str) -> None:
        log.error("%s did not get a report of %s: %s", self._name, record.summary.node, cause)
        self._metrics.deliveries.labels("lost").inc()


class Handlers:
    def __init__(self, settings: ReportSettings, metrics: Metrics) -> None:
        self._statuses = settings.statuses
        # Only a webhook's host is ever logged, as the rest of its URL is often a secret.
        self._handlers = [
            Handler(f"the webhook at {urlsplit(url).hostname}", functools.partial(_post, url), metrics)
            for url in settings.webhooks
        ]
        for program in map(Program, settings.commands):
            self._handlers.append(Handler(program.name, functools.partial(_pipe, program), metrics))

    def offer(self, record: ReportRecord) -> None:
        if record.summary.status in self._statuses:
            for handler in self._handlers:
                handler.offer(record)

    async def run(self) -> None:
        await asyncio.gather(*(handler.run() for handler in self._handlers))


async def _post(url: str, report: bytes) -> None:
    headers, timeout = {"Content-Type": "application/json"}, aiohttp.ClientTimeout(TIME_LIMIT)
    try:
        async with aiohttp.request(
            "POST", url, data=report, headers=headers, timeout=timeout, allow_redirects=False
        ) as response:
            if not 200 <= response.status < 300:
                raise TrueupError(f"it answered {response.status}")
    except (aiohttp.ClientError, TimeoutError) as error:
        raise TrueupError(getattr(error, "strerror", None) or type(error).__name__) from error


async def _pipe(program: Program, report: bytes) -> None:
    outcome = await program.run(stdin=report)
    if outcome.status != 0:
        raise TrueupError(f"it exited with {outcome.status}: {outcome.complaint or 'it gave no reason'}")
