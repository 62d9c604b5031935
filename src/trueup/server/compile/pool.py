"""Shares compiles among worker processes, so that one bad manifest stalls nobody else."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import os
import random
import shutil
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import trueup
from trueup.model.documents import Document
from trueup.model.values import Json
from trueup.server.compile import sandbox
from trueup.server.compile.process import Answerer, WorkerProcess
from trueup.server.errors import CodeError, UnavailableError
from trueup.server.metrics import Metrics
from trueup.server.settings import CompileSettings

MAX_WAIT_SECONDS = 30.0
# A compile that takes longer goes on beside the others, and its place is given to the next in line.
SLOW_SECONDS = 3.0
_SLOW_PER_WORKER = 2

log = logging.getLogger(__name__)


class Program(NamedTuple):
    """What the workers run, and what they are told beyond the settings."""

    module: str
    setup: Mapping[str, Json]


FOR_AGENTS = Program("trueup.server.compile.worker", {})


class Pool:
    def __init__(
        self,
        settings: CompileSettings,
        code_folders: Sequence[str],
        code_cache: Path,
        metrics: Metrics,
        program: Program = FOR_AGENTS,
    ) -> None:
        self._program = program
        self._settings = settings
        self._code_cache = code_cache
        self._metrics = metrics
        self._user = sandbox.choose_user(settings.user)
        self._folders = [*code_folders, *filter(None, [os.path.dirname(settings.hiera_config or "")])]
        self._places = asyncio.Semaphore(settings.workers)
        self._waiting = 0
        self._slow: list[str] = []  # the nodes whose compiles have given up their places
        self._idle: list[WorkerProcess] = []
        self._views: dict[WorkerProcess, object] = {}  # each living worker, and the code folders that it saw
        metrics.compiles_waiting.set_function(lambda: self._waiting)

    async def start(self) -> None:
        """Starts one worker, which shows that they can start. The others start when they are needed."""
        # Workers share what they have parsed. Nothing that one of them wrote there outlives the server.
        shutil.rmtree(self._code_cache, ignore_errors=True)
        self._code_cache.mkdir(mode=0o700, exist_ok=True)
        if self._user:
            os.chown(self._code_cache, self._user.pw_uid, self._user.pw_gid)
        self._idle.append(await self._take_worker())
        if self._user:
            log.info("compiles run as the user %s", self._user.pw_name)

    async def stop(self) -> None:
        await asyncio.gather(*(worker.stop() for worker in self._views))

    async def compile(self, node: str, job: Json, answer: Answerer) -> Document:
        async with self._place(node):
            worker = await self._take_worker()
            try:
                async with asyncio.timeout(self._settings.seconds):
                    with self._metrics.compile_seconds.time():
                        reply = await worker.compile(job, answer)
            except BaseException as error:
                await self._retire(worker)
                if isinstance(error, TimeoutError):
                    limit = f"the {self._settings.seconds:g} seconds that --compile-timeout allows"
                    raise CodeError(f"the compile took longer than {limit}") from None
                raise
            self._idle.append(worker)
        if len(self._idle) > self._settings.workers:
            await self._retire(self._idle.pop(0))
        return reply

    @contextlib.asynccontextmanager
    async def _place(self, node: str) -> AsyncIterator[None]:
        await self._wait_for_place(node)
        stepping_aside = asyncio.create_task(self._step_aside(node))
        try:
            yield
        finally:
            if stepping_aside.cancel():
                self._places.release()
            else:
                self._slow.remove(node)

    async def _wait_for_place(self, node: str) -> None:
        if node in self._slow:
            raise _overloaded(f"an earlier compile for {node} is still running")
        if self._places.locked() and self._waiting >= self._settings.queue:
            raise _overloaded("too many compiles are waiting")
        self._waiting += 1
        try:
            async with asyncio.timeout(MAX_WAIT_SECONDS):
                await self._places.acquire()
        except TimeoutError:
            raise _overloaded("no compile worker became free in time") from None
        finally:
            self._waiting -= 1

    async def _step_aside(self, node: str) -> None:
        await asyncio.sleep(SLOW_SECONDS)
        while len(self._slow) >= self._settings.workers * _SLOW_PER_WORKER:
            await asyncio.sleep(SLOW_SECONDS)
        self._slow.append(node)
        self._places.release()

    async def _take_worker(self) -> WorkerProcess:
        paths = sandbox.code_paths(self._folders, self._user) if self._user else []
        # A worker may hold these by a mount, which would go on showing a folder that was swapped out.
        view = [(path, os.stat(path).st_ino) for path in paths if os.path.exists(path)]
        while self._idle:
            worker = self._idle.pop()
            if worker.usable and self._views[worker] == view:
                return worker
            await self._retire(worker)
        worker = await WorkerProcess.start(self._program.module, self._setup(paths) | self._program.setup)
        self._views[worker] = view
        return worker

    async def _retire(self, worker: WorkerProcess) -> None:
        del self._views[worker]
        await worker.stop()

    def _setup(self, code_paths: Sequence[str]) -> Json:
        python = [
            sys.prefix,
            sys.base_prefix,
            os.path.dirname(trueup.__file__),
            *map(os.path.abspath, sys.path),
        ]
        return {
            "user": self._user and self._user.pw_name,
            "paths": [*python, *code_paths],
            "folders": self._folders,
            "code_cache": str(self._code_cache),
            "memory": self._settings.memory,
            "seconds": self._settings.seconds,
            "strict": self._settings.strict,
            "hiera_config": self._settings.hiera_config,
        }


def _overloaded(reason: str) -> UnavailableError:
    # Stock agents wait exactly as long as they are told, so the spreading is done here.
    return UnavailableError(reason, retry_after=random.randint(5, 30))
