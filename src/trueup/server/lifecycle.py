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

from trueup.model.diagnostics import TrueupError
from trueup.server.chores import chores
from trueup.server.console.app import make_console
from trueup.server.layout import Layout, write_private
from trueup.server.parts import Parts, assemble
from trueup.server.settings import CONSOLE_PORT, ServerSettings
from trueup.server.store.database import Database, Storage
from trueup.server.store.store import Store
from trueup.server.web.app import make_app
from trueup.server.web.listener import BACKLOG, bind, make_runner

log = logging.getLogger(__name__)


def serve(settings: ServerSettings) -> None:
    """Returns after SIGTERM or SIGINT."""
    settings.check()
    layout = Layout(settings.state_dir)
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    sys.setswitchinterval(0.001)  # or each call that a store thread makes waits 5 ms for a busy event loop
    with layout.exclusive(), bind(*settings.listen) as listener:
        layout.address.unlink(missing_ok=True)
        storage = Storage.find(layout, settings.database, settings.key_file)
        with contextlib.closing(Store(Database(storage, known_by=layout.ca_bundle))) as store:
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
        await parts.check_ins.flush()
        await parts.lines.flush()


@contextlib.asynccontextmanager
async def _console(parts: Parts) -> AsyncIterator[None]:
    async with contextlib.AsyncExitStack() as stack:
        if listener := _bind_console(parts.settings):
            runner = await make_runner(make_console(parts))
            stack.push_async_callback(runner.cleanup)
            await web.SockSite(runner, listener, ssl_context=parts.entrance.context).start()
            parts.entrance.bound = listener.getsockname()[:2]
            log.info("the console is at %s; `trueup console` prints a link to sign in", parts.entrance.url)
        yield


@contextlib.asynccontextmanager
async def _listening(parts: Parts, layout: Layout, listener: socket.socket) -> AsyncIterator[None]:
    runner = await make_runner(make_app(parts))
    host, port = listener.getsockname()[:2]
    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    try:
        await web.SockSite(runner, _bind_control(layout)).start()
        await web.SockSite(runner, listener, ssl_context=parts.trust.context, backlog=BACKLOG).start()
        write_private(layout.address, f"{address}\n".encode())
        log.info("listening on https://%s", address)
        yield
    finally:
        layout.address.unlink(missing_ok=True)
        layout.control_socket.unlink(missing_ok=True)
        parts.lines.close_all()
        await runner.cleanup()


def _bind_console(settings: ServerSettings) -> socket.socket | None:
    if settings.console is None:
        return None
    if settings.console.listen:
        return bind(*settings.console.listen, flag="--console-listen")
    host, port = settings.listen
    try:
        return bind(host, CONSOLE_PORT if port else 0)
    except TrueupError as error:  # nobody asked for this port, so nodes should not go unserved for it
        log.warning("there is no console: %s; --console-listen chooses another port", error)
        return None


def _bind_control(layout: Layout) -> socket.socket:
    layout.control_socket.unlink(missing_ok=True)
    control = socket.socket(socket.AF_UNIX)
    with layout.control_address() as address:
        control.bind(address)
    layout.control_socket.chmod(0o600)
    return control


def _tell_systemd(state: str) -> None:
    if address := os.environ.pop("NOTIFY_SOCKET", None):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link, contextlib.suppress(OSError):
            link.sendto(state.encode(), "\0" + address[1:] if address.startswith("@") else address)
