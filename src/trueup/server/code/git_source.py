"""Environments that are the branches of a git repository. The database says which commit each is at."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import math
import os
import re
import time
from collections.abc import AsyncIterator, Collection
from pathlib import Path
from typing import NamedTuple
from weakref import WeakValueDictionary

from trueup.model.diagnostics import TrueupError
from trueup.puppet.environment import Environment
from trueup.server.code.admission import Result, admit
from trueup.server.code.checkouts import Checkouts, is_self_contained
from trueup.server.code.source import Checkout
from trueup.server.errors import CodeError, MissingEnvironmentError, NotFoundError, UnavailableError
from trueup.server.rollouts.policy import Policy
from trueup.server.rollouts.rollout import OPEN, Proposal, Rollout
from trueup.server.settings import RepositorySettings
from trueup.server.store import audit, deployments, rollouts
from trueup.server.store.database import Transaction
from trueup.server.store.deployments import Deployment
from trueup.server.store.store import Store

KEEP_UNUSED_SECONDS = 3600.0
_MAX_RETRY_SECONDS = 600.0
RETRY_SECONDS = 10.0

log = logging.getLogger(__name__)


class _Ahead(NamedTuple):
    """The nodes that a rollout has reached, and the commit that they get."""

    commit_id: str
    nodes: frozenset[str]


class GitSource:
    def __init__(self, settings: RepositorySettings, root: Path, store: Store) -> None:
        self._poll = settings.poll
        self._store = store
        self._checkouts = Checkouts(settings.url, root, settings.forge)
        self.folders = [str(self._checkouts.folder)]
        self.live: dict[str, Deployment] = {}
        self.revision = 0
        self._ahead: dict[str, _Ahead] = {}
        self._ready: dict[tuple[str, str], Checkout] = {}
        self._used_at: dict[tuple[str, str], float] = {}
        self._borrowed: list[tuple[str, str]] = []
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

    def require(self, environment: str) -> None:
        if environment not in self.live:
            raise MissingEnvironmentError(
                f"there is no environment {environment!r}",
                hint="each is a branch: push one and run `trueup deploy`, or set --default-environment",
            )

    async def checkout(
        self, environment: str, code_id: str | None = None, *, node: str | None = None
    ) -> Checkout:
        live, ahead = self._live(environment), self._ahead.get(environment)
        due = ahead.commit_id if ahead and node in ahead.nodes else live.commit_id
        key = (environment, code_id or due)
        self._used_at[key] = time.monotonic()
        return self._intact(key) or await asyncio.shield(self._catch_up(key, live.branch))

    async def fetch(self) -> None:
        await asyncio.to_thread(self._checkouts.mirror.fetch)

    async def resolve(self, ref: str) -> str:
        """The commit that a branch, tag or abbreviated commit named at the last fetch."""
        mirror = self._checkouts.mirror
        if re.fullmatch(r"refs/(pull|merge-requests)/\d+/\w+", ref):  # these are fetched only when named
            await asyncio.to_thread(mirror.fetch_ref, ref)
        if commit := await asyncio.to_thread(mirror.resolve, ref):
            return commit
        raise NotFoundError(f"{mirror.shown_url} has no branch, tag or commit {ref}")

    @contextlib.asynccontextmanager
    async def borrowed(self, environment: str, commit: str) -> AsyncIterator[Checkout]:
        """Any commit as it would be in the environment. It is not deployed, and stays on disk meanwhile."""
        key = (environment, commit)
        self._borrowed.append(key)
        try:
            yield await asyncio.shield(self._build(key, self._live(environment).branch))
        finally:
            self._borrowed.remove(key)

    async def roll_out(
        self, operator: str, environment: str, ref: str | None, asked: Policy | None
    ) -> Rollout:
        """To `ref`, or else to the head of the environment's branch."""
        async with self._deploying:
            _, branch, live, _ = self._live(environment)
            await self.fetch()
            head = await asyncio.to_thread(self._checkouts.mirror.resolve, f"refs/heads/{branch}")
            commit = await self.resolve(ref or f"refs/heads/{branch}")
            await asyncio.shield(self._build((environment, commit), branch))
            authors = await asyncio.to_thread(self._checkouts.mirror.authors, commit, live)
            proposal = Proposal(commit, head, authors)
            return await self._store.write(rollouts.start, operator, environment, proposal, asked)

    def deploy_soon(self) -> None:
        """However often it is asked, at most one deployment waits."""
        self._wanted.set()

    async def deploy_when_due(self) -> None:
        """Waits for a webhook or the next poll. A git host calls once, so what fails or waits is retried."""
        delay = min(filter(None, (self._poll, self._retry_in)), default=None)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._wanted.wait(), delay)
            self._retry_in = None  # a new push does not inherit an old failure's long wait
        self._wanted.clear()
        self._retry_in = min(2 * self._retry_in, _MAX_RETRY_SECONDS) if self._retry_in else RETRY_SECONDS
        if all(result.action not in ("held", "failed") for result in await self.deploy()):
            self._retry_in = None

    async def deploy(self, only: Collection[str] = (), operator: str = audit.SERVER) -> list[Result]:
        """Move environments to the heads of their branches. One that fails stays where it was."""
        async with self._deploying:
            # Read before the fetch, so that this server cannot undo what another deployed since.
            before = await self._store.read(deployments.load)
            await self.fetch()
            heads = await asyncio.to_thread(self._checkouts.mirror.branches)
            branches = _branches_by_environment(heads)
            names = {environment_name(name) for name in only} or branches.keys() | before.keys()
            if unknown := names - branches.keys() - before.keys():
                raise NotFoundError(f"{self._checkouts.mirror.shown_url} has no branch {min(unknown)}")
            results = [
                await self._deploy_one(
                    operator, name, before.get(name), {b: heads[b] for b in branches.get(name, ())}
                )
                for name in sorted(names)
            ]
        if any(result is None for result in results):
            return await self.deploy(only, operator)
        return [result for result in results if result]

    async def tidy(self) -> None:
        current = await self._store.read(rollouts.in_state, OPEN)
        async with self._tidying:
            since = time.monotonic() - KEEP_UNUSED_SECONDS
            self._used_at = {key: moment for key, moment in self._used_at.items() if moment > since}
            kept = {
                *self._used_at,
                *self._borrowed,
                *((name, live.commit_id) for name, live in self.live.items()),
            }
            kept |= {(rollout.environment, rollout.commit_id) for rollout in current}
            self._ready = {key: checkout for key, checkout in self._ready.items() if key in kept}
            await asyncio.to_thread(
                self._checkouts.remove_all_but, {self._checkouts.path(*key) for key in kept}
            )

    async def _deploy_one(
        self, operator: str, name: str, old: Deployment | None, heads: dict[str, str]
    ) -> Result | None:
        """None if another server moved the environment meanwhile."""
        new = None
        authors: tuple[str, ...] = ()
        try:
            if len(heads) > 1:
                raise CodeError(f"the branches {' and '.join(heads)} would be the same environment")
            for branch, commit in heads.items():
                if not (old and old.commit_id == commit):
                    await self._build((name, commit), branch)
                if old and old.commit_id != commit:
                    authors = await asyncio.to_thread(self._checkouts.mirror.authors, commit, old.commit_id)
                new = Deployment(name, branch, commit, time.time())
        except TrueupError as error:
            log.error("cannot deploy %s: %s", name, error)
            return Result(name, "failed", old and old.commit_id, error.diagnostic.render())
        except Exception:
            # Whatever one branch holds, the others are deployed.
            log.exception("internal error in deploying %s", name)
            return Result(name, "failed", old and old.commit_id, "internal error; the server's log has more")
        result = await self._store.write(admit, operator, name, old, new, authors)
        if result and result.action in ("deployed", "removed"):
            log.info("%s is %s", name, f"at {new.commit_id}" if new else "removed")
        return result

    def _live(self, environment: str) -> Deployment:
        self.require(environment)
        return self.live[environment]

    def _intact(self, key: tuple[str, str]) -> Checkout | None:
        """A checkout that someone deleted, perhaps to make room, would compile to empty catalogs."""
        ready = self._ready.get(key)
        return ready if ready and os.path.isdir(ready.environment.root or "") else None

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
            if not self._intact(key):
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
        self.live, self._ahead = await self._store.read(_commits)
        self.revision += 1


def _commits(transaction: Transaction) -> tuple[dict[str, Deployment], dict[str, _Ahead]]:
    rolling = rollouts.in_state(transaction, ["rolling"])
    ahead = {it.environment: _Ahead(it.commit_id, frozenset(it.reached)) for it in rolling}
    return deployments.load(transaction), ahead


def environment_name(branch: str) -> str:
    """As r10k names them: `feature/x` is `feature_x`."""
    return re.sub(r"\W", "_", branch, flags=re.ASCII)


def _branches_by_environment(branches: Collection[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for branch in branches:
        found.setdefault(environment_name(branch), []).append(branch)
    # A branch that has the very name keeps it, so that pushing another cannot block its deployments.
    return {name: [name] if name in claimants else claimants for name, claimants in found.items()}
