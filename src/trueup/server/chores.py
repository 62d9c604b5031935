"""What a server does by the clock."""

from __future__ import annotations

import asyncio
import functools
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine

from trueup.model.diagnostics import TrueupError
from trueup.server import check_ins
from trueup.server.ca import authority
from trueup.server.console import search, standings
from trueup.server.errors import MissingEnvironmentError, UnavailableError
from trueup.server.parts import Parts
from trueup.server.presence import dispatcher, lines
from trueup.server.presence.code_watch import watch_code
from trueup.server.presence.waker import Waker
from trueup.server.reports.intake import expire_reports
from trueup.server.settings import DAY, ServerSettings
from trueup.server.store import census, certificates, jobs, nodes, plans, store

_HOUR = 3600.0
REQUEST_RETENTION = 30 * DAY
JOB_RETENTION = 30 * DAY
PLAN_RETENTION = 30 * DAY

log = logging.getLogger(__name__)


def chores(parts: Parts) -> list[Coroutine[None, None, None]]:
    """Each runs until it is cancelled. Any number of servers may do the same ones."""
    tidying = min(_HOUR, parts.settings.reports.retention)
    return [
        parts.store.listen(),
        parts.handlers.run(),
        _every(store.POLL_SECONDS, parts.store.refresh),
        _every(check_ins.FLUSH_SECONDS, parts.check_ins.flush),
        _every(10, parts.identity.maintain),
        _every(DAY, functools.partial(_warn_of_expiry, parts)),
        _every(DAY, functools.partial(_warn_of_missing_environment, parts)),
        _every(tidying, functools.partial(_tidy, parts)),
        *([_every(0, parts.git.deploy_when_due), _every(_HOUR, parts.git.tidy)] if parts.git else []),
        *([_every(0, parts.conductor.tend)] if parts.conductor else []),
        _every(lines.TEND_SECONDS, parts.lines.tend),
        _every(dispatcher.TEND_SECONDS, parts.dispatcher.tend),
        *(_waking(parts.waker, parts.settings) if parts.waker else []),
        *(_for_the_console(parts) if parts.settings.console else []),
    ]


def _for_the_console(parts: Parts) -> list[Coroutine[None, None, None]]:
    return [
        _every(10, parts.entrance.maintain),
        _every(search.INDEX_SECONDS, functools.partial(search.update_index, parts.store)),
        _every(census.SAMPLE_SECONDS - 1, functools.partial(standings.take_census, parts)),
    ]


def _waking(waker: Waker, settings: ServerSettings) -> list[Coroutine[None, None, None]]:
    async def follow_folders() -> None:
        await waker.in_use.wait()
        hiera = settings.compile.hiera_config
        folders = [settings.code, hiera, *(mount.path for mount in settings.mounts.values())]
        await watch_code([folder for folder in folders if folder], waker.code_changed)

    return [_every(_HOUR, follow_folders), *(_every(0, waker.work) for _ in range(settings.compile.workers))]


async def _every(seconds: float, chore: Callable[[], Awaitable[object]]) -> None:
    while True:
        try:
            await chore()
        except UnavailableError as error:
            log.debug("%s", error)  # the store has said what is wrong with the database
        except (TrueupError, OSError) as error:
            log.error("%s", error)
        except Exception:
            log.exception("internal error")
        await asyncio.sleep(seconds)


async def _warn_of_expiry(parts: Parts) -> None:
    if warning := authority.expiry_warning(parts.trust.expires_at):
        log.warning("%s", warning)


async def _warn_of_missing_environment(parts: Parts) -> None:
    try:
        if parts.catalogs:
            parts.catalogs.code.require(parts.settings.default_environment)
    except MissingEnvironmentError as error:
        log.warning("%s, which nodes get by default; %s", error, error.hint)


async def _tidy(parts: Parts) -> None:
    await parts.store.write(authority.renew_revocation_list)
    await parts.store.write(certificates.expire, time.time() - REQUEST_RETENTION)
    await parts.store.write(jobs.expire, time.time() - JOB_RETENTION)
    await parts.store.write(plans.expire, time.time() - PLAN_RETENTION)
    await parts.store.write(nodes.expire, time.time() - DAY)
    # A server that takes no reports was probably not told how long to keep them.
    if "reports" in parts.settings.services:
        await expire_reports(parts.store, parts.settings.reports.retention)
