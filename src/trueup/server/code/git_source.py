"""Environments that are the branches of a git repository. The database says which commit each is at."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import math
import re
import time
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple
from weakref import WeakValueDictionary

from trueup.model.diagnostics import TrueupError
from trueup.puppet.environment import Environment
from trueup.server.code.checkouts import Checkouts, is_self_contained
from trueup.server.code.source import Checkout
from trueup.server.errors import CodeError, MissingEnvironmentError, NotFoundError, UnavailableError
from trueup.server.settings import RepositorySettings
from trueup.server.store import deployments
from trueup.server.store.deployments import Deployment
from trueup.server.store.store import Store

KEEP_UNUSED_SECONDS = 3600.0
_MAX_RETRY_SECONDS = 600.0
RETRY_SECONDS = 10.0

log = logging.getLogger(__name__)


class Result(NamedTuple):
    environment: str
    action: str  # "deployed", "unchanged", "removed" or "failed"
    commit_id: str | None = None  # where it is now
    error: str | None = None


class GitSource:
    def __init__(self, settings: RepositorySettings, root: Path, store: Store) -> None:
        self._poll = settings.poll
        self._store = store
        self._checkouts = Checkouts(settings.url, root, settings.forge)
        self.folders = [str(self._checkouts.folder)]
        self.live: dict[str, Deployment] = {}
        self._ready: dict[tuple[str, str], Checkout] = {}
        self._used_at: dict[tuple[str, str], float] = {}
        self._failed_at: dict[tuple[str, str], float] = {}
        self._tidying = asyncio.Lock()
        self._building: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()
        self._deploying = asyncio.Lock()
        self._wanted = asyncio.Event()
        self._retry_in: float | None = None

    async def start(self) -> None:
        await self._store.follow(deployments.TOPIC, self._load)
        if not self.live:
            await self.deploy()

    async def checkout(self, environment: str, code_id: str | None = None) -> Checkout:
        live = self.live.get(environment)
        if live is None:
            raise MissingEnvironmentError(f"there is no environment {environment!r}")
        key = (environment, code_id or live.commit_id)
        self._used_at[key] = time.monotonic()
        return self._ready.get(key) or await asyncio.shield(self._catch_up(key, live.branch))

    def deploy_soon(self) -> None:
        """However often it is asked, at most one deployment waits."""
        self._wanted.set()

    async def deploy_when_due(self) -> None:
        """Waits for a webhook or the next poll. A git host calls only once, so a failure is retried."""
        delay = min(filter(None, (self._poll, self._retry_in)), default=None)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._wanted.wait(), delay)
        self._wanted.clear()
        self._retry_in = min(2 * self._retry_in, _MAX_RETRY_SECONDS) if self._retry_in else RETRY_SECONDS
        await self.deploy()
        self._retry_in = None

    async def deploy(self, only: Collection[str] = ()) -> list[Result]:
        """Move environments to the heads of their branches. One that fails stays where it was."""
        async with self._deploying:
            # Read before the fetch, so that this server cannot undo what another deployed since.
            before = await self._store.read(deployments.load)
            await asyncio.to_thread(self._checkouts.mirror.fetch)
            heads = await asyncio.to_thread(self._checkouts.mirror.branches)
            branches = _branches_by_environment(heads)
            names = {environment_name(name) for name in only} or branches.keys() | before.keys()
            if unknown := names - branches.keys() - before.keys():
                raise NotFoundError(f"{self._checkouts.mirror.shown_url} has no branch {min(unknown)}")
            results = [
                await self._deploy_one(name, before.get(name), {b: heads[b] for b in branches.get(name, ())})
                for name in sorted(names)
            ]
        if any(result is None for result in results):
            return await self.deploy(only)
        return [result for result in results if result]

    async def tidy(self) -> None:
        async with self._tidying:
            since = time.monotonic() - KEEP_UNUSED_SECONDS
            self._used_at = {key: moment for key, moment in self._used_at.items() if moment > since}
            kept = {*self._used_at, *((name, live.commit_id) for name, live in self.live.items())}
            self._ready = {key: checkout for key, checkout in self._ready.items() if key in kept}
            await asyncio.to_thread(
                self._checkouts.remove_all_but, {self._checkouts.path(*key) for key in kept}
            )

    async def _deploy_one(self, name: str, old: Deployment | None, heads: dict[str, str]) -> Result | None:
        """None if another server moved the environment meanwhile."""
        new = None
        try:
            if len(heads) > 1:
                raise CodeError(f"the branches {' and '.join(heads)} would be the same environment")
            for branch, commit in heads.items():
                if old and old.commit_id == commit:
                    return Result(name, "unchanged", commit)
                await self._build((name, commit), branch)
                new = Deployment(name, branch, commit, time.time())
        except TrueupError as error:
            log.error("cannot deploy %s: %s", name, error)
            return Result(name, "failed", old and old.commit_id, error.diagnostic.render())
        except Exception:
            # Whatever one branch holds, the others are deployed.
            log.exception("internal error in deploying %s", name)
            return Result(name, "failed", old and old.commit_id, "internal error; the server's log has more")
        if not await self._store.write(deployments.move, name, old, new):
            return None
        log.info("%s is %s", name, f"at {new.commit_id}" if new else "removed")
        return Result(name, "deployed", new.commit_id) if new else Result(name, "removed")

    async def _catch_up(self, key: tuple[str, str], branch: str) -> Checkout:
        """For a commit that another server deployed, or that a node is still on."""
        unavailable = f"this server cannot get {key[0]} at {key[1]}"
        if time.monotonic() < self._failed_at.get(key, -math.inf) + RETRY_SECONDS:
            raise UnavailableError(unavailable)
        try:
            return await self._build(key, branch)
        except TrueupError as error:
            self._failed_at[key] = time.monotonic()
            log.error("%s: %s", unavailable, error)
            raise UnavailableError(unavailable) from error

    async def _build(self, key: tuple[str, str], branch: str) -> Checkout:
        name, commit = key
        async with self._tidying:
            self._used_at[key] = time.monotonic()
        # A lock for each commit, so that one branch's slow modules keep no other's nodes waiting.
        async with self._building.setdefault(key, asyncio.Lock()):
            if key not in self._ready:
                try:
                    root = await asyncio.to_thread(self._checkouts.build, name, branch, commit)
                    immutable = await asyncio.to_thread(is_self_contained, root)
                except OSError as error:
                    raise CodeError(f"cannot lay out {branch} on disk: {error.strerror}") from error
                self._ready[key] = Checkout(
                    Environment.from_directory(str(root), name=name, immutable=immutable), commit
                )
            self._used_at[key] = time.monotonic()
            return self._ready[key]

    async def _load(self) -> None:
        self.live = await self._store.read(deployments.load)


def environment_name(branch: str) -> str:
    """As r10k names them: `feature/x` is `feature_x`."""
    return re.sub(r"\W", "_", branch, flags=re.ASCII)


def _branches_by_environment(branches: Collection[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for branch in branches:
        found.setdefault(environment_name(branch), []).append(branch)
    # A branch that has the very name keeps it, so that pushing another cannot block its deployments.
    return {name: [name] if name in claimants else claimants for name, claimants in found.items()}
