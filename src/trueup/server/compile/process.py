"""One compile worker, as the server sees it."""

from __future__ import annotations

import asyncio
import os
import socket
import sys
from collections.abc import Awaitable, Callable

from trueup.model.diagnostics import FormatError, TrueupError
from trueup.model.documents import Document
from trueup.model.values import Json
from trueup.server import documents
from trueup.server.compile.frames import LENGTH, MAX_FRAME_BYTES, frame
from trueup.server.errors import CodeError, UnavailableError
from trueup.server.programs import kill_group

Answerer = Callable[[str, Json], Awaitable[Json]]

_START_SECONDS = 30
_PASSED_ON = ("PATH", "LANG", "LC_ALL", "TZ", "LD_LIBRARY_PATH")


class WorkerProcess:
    def __init__(
        self, process: asyncio.subprocess.Process, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self._process = process
        self._reader = reader
        self._writer = writer

    @classmethod
    async def start(cls, module: str, setup: Json) -> WorkerProcess:
        ours, theirs = socket.socketpair()
        # The server's own variables may hold the database's password.
        environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
        with theirs:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", module),
                stdin=theirs.fileno(),
                cwd="/",
                env=environment,
                start_new_session=True,
            )
        worker = cls(process, *await asyncio.open_unix_connection(sock=ours, limit=1 << 20))
        try:
            async with asyncio.timeout(_START_SECONDS):
                worker._writer.write(frame(setup))
                if problem := (await worker._receive()).optional("error", str):
                    raise CodeError(problem)
        except (CodeError, TimeoutError) as error:
            await worker.stop()
            raise UnavailableError(f"a compile worker cannot start: {str(error) or 'it hangs'}") from error
        return worker

    @property
    def usable(self) -> bool:
        return self._process.returncode is None and not self._writer.is_closing()

    async def compile(self, job: Json, answer: Answerer) -> Document:
        """The worker's last message on the job. If this raises, the worker is of no more use."""
        self._writer.write(frame(job))
        while question := (message := await self._receive()).optional("ask", str):
            try:
                reply = {"answer": await answer(question, message.raw("about"))}
            except UnavailableError:
                raise
            except TrueupError as error:
                reply = {"error": str(error)}
            self._writer.write(frame(reply))
            await self._writer.drain()
        if message.flag("last"):
            await self.stop()
        return message

    async def stop(self) -> None:
        """Also ends any program that a compile started."""
        if self._process.returncode is None:
            kill_group(self._process.pid)
        self._writer.close()
        await self._process.wait()

    async def _receive(self) -> Document:
        try:
            (length,) = LENGTH.unpack(await self._reader.readexactly(LENGTH.size))
            if length > MAX_FRAME_BYTES:
                raise CodeError(f"the catalog is larger than the limit of {MAX_FRAME_BYTES >> 20} MiB")
            return Document(
                documents.decode(await self._reader.readexactly(length), "the catalog"), "a reply"
            )
        except (asyncio.IncompleteReadError, ConnectionError):
            raise CodeError(
                "the compile worker ended without an answer; the server's log may say why"
            ) from None
        except FormatError as error:
            raise CodeError(error.message) from error
