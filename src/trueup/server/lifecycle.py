"""Starts a server, and stops it cleanly."""

from __future__ import annotations

import asyncio
import contextlib
import gc
import logging
import os
import resource
import signal
import socket
import sys
from collections.abc import AsyncIterator

import uvloop
from aiohttp import web
from aiohttp.http_exceptions import HttpProcessingError

from trueup.model.diagnostics import TrueupError
from trueup.server.chores import chores
from trueup.server.console.app import make_console
from trueup.server.errors import UnavailableError
from trueup.server.layout import Layout, write_private
from trueup.server.parts import Parts, assemble
from trueup.server.settings import CONSOLE_PORT, ServerSettings
from trueup.server.store.database import Database, Storage
from trueup.server.store.store import Store
from trueup.server.web.app import make_app

_BACKLOG = 4096
_IDLE_SECONDS = 120
_GRACE_SECONDS = 5  # for the requests under way when the server is told to stop

log = logging.getLogger(__name__)


def serve(settings: ServerSettings) -> None:
    """Returns after SIGTERM or SIGINT."""
    settings.check()
    layout = Layout(settings.state_dir)
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    sys.setswitchinterval(0.001)  # or each call that a store thread makes waits 5 ms for a busy event loop
    with layout.exclusive(), _bind(*settings.listen) as listener:
        layout.address.unlink(missing_ok=True)
        storage = Storage.find(layout, settings.database, settings.key_file)
        with contextlib.closing(Store(Database(storage))) as store:
            storage.remember(layout)
            uvloop.run(_run(settings, layout, store, listener))


async def _run(settings: ServerSettings, layout: Layout, store: Store, listener: socket.socket) -> None:
    stopping = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    parts = assemble(settings, layout, store)
    async with _started(parts), _console(parts), _listening(parts, layout, listener):
        gc.freeze()  # what exists now lives for ever, so collections need not walk it
        _tell_systemd("READY=1")
        await stopping.wait()
        log.info("stopping")


@contextlib.asynccontextmanager
async def _started(parts: Parts) -> AsyncIterator[None]:
    await parts.store.refresh()
    await parts.identity.start()
    await parts.entrance.maintain()
    await parts.operators.start()
    await parts.classifier.start()
    await parts.dispatcher.start()
    if parts.git:
        await parts.git.start()
    if parts.conductor:
        await parts.conductor.start()
    if parts.catalogs:
        await parts.catalogs.pool.start()
    tasks = [asyncio.create_task(chore) for chore in chores(parts)]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        if parts.planner:
            await parts.planner.stop()
        if parts.catalogs:
            await parts.catalogs.pool.stop()
        with contextlib.suppress(UnavailableError):
            await parts.check_ins.flush()
            await parts.lines.flush()


@contextlib.asynccontextmanager
async def _console(parts: Parts) -> AsyncIterator[None]:
    async with contextlib.AsyncExitStack() as stack:
        if listener := _bind_console(parts.settings):
            runner = await _runner(make_console(parts))
            stack.push_async_callback(runner.cleanup)
            await web.SockSite(runner, listener, ssl_context=parts.entrance.context).start()
            parts.entrance.bound = listener.getsockname()[:2]
            log.info("the console is at %s; `trueup console` prints a link to sign in", parts.entrance.url)
        yield


@contextlib.asynccontextmanager
async def _listening(parts: Parts, layout: Layout, listener: socket.socket) -> AsyncIterator[None]:
    runner = await _runner(make_app(parts))
    host, port = listener.getsockname()[:2]
    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    try:
        await web.SockSite(runner, _bind_control(layout)).start()
        await web.SockSite(runner, listener, ssl_context=parts.trust.context, backlog=_BACKLOG).start()
        write_private(layout.address, f"{address}\n".encode())
        log.info("listening on https://%s", address)
        yield
    finally:
        layout.address.unlink(missing_ok=True)
        layout.control_socket.unlink(missing_ok=True)
        parts.lines.close_all()
        await runner.cleanup()


async def _runner(app: web.Application) -> web.AppRunner:
    http_log = logging.getLogger(f"{__name__}.http")
    http_log.addFilter(_is_our_fault)
    runner = web.AppRunner(
        app,
        access_log=None,
        logger=http_log,
        keepalive_timeout=_IDLE_SECONDS,
        shutdown_timeout=_GRACE_SECONDS,
    )
    await runner.setup()
    return runner


def _bind_console(settings: ServerSettings) -> socket.socket | None:
    if settings.console is None:
        return None
    if settings.console.listen:
        return _bind(*settings.console.listen, flag="--console-listen")
    host, port = settings.listen
    try:
        return _bind(host, CONSOLE_PORT if port else 0)
    except TrueupError as error:  # nobody asked for this port, so nodes should not go unserved for it
        log.warning("there is no console: %s; --console-listen chooses another port", error)
        return None


def _bind(host: str, port: int, flag: str = "--listen") -> socket.socket:
    everywhere = not host and socket.has_dualstack_ipv6()
    family = socket.AF_INET6 if everywhere or ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=_BACKLOG, dualstack_ipv6=everywhere)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise TrueupError(
            f"cannot listen on {host}:{port}: {cause}", hint=f"{flag} chooses another"
        ) from error


def _bind_control(layout: Layout) -> socket.socket:
    layout.control_socket.unlink(missing_ok=True)
    control = socket.socket(socket.AF_UNIX)
    with layout.control_address() as address:
        control.bind(address)
    layout.control_socket.chmod(0o600)
    return control


def _is_our_fault(record: logging.LogRecord) -> bool:
    """aiohttp logs a traceback for each malformed request, which would let anyone fill the log."""
    return not (
        record.exc_info and isinstance(record.exc_info[1], HttpProcessingError | web.RequestPayloadError)
    )


def _tell_systemd(state: str) -> None:
    if address := os.environ.pop("NOTIFY_SOCKET", None):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link, contextlib.suppress(OSError):
            link.sendto(state.encode(), "\0" + address[1:] if address.startswith("@") else address)
