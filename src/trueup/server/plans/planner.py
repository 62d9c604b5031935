"""Makes a server's plans, one at a time. A plan reads the fleet's data, and stores nothing but itself."""

from __future__ import annotations

import asyncio
import contextlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from trueup.model.diagnostics import TrueupError, explain
from trueup.model.values import Json
from trueup.plan.document import Plan, Version
from trueup.plan.verdict import Verdict
from trueup.puppet.node import Node
from trueup.server.classification.groups import Classification
from trueup.server.code.git_source import GitSource
from trueup.server.code.source import Checkout
from trueup.server.compile.service import CatalogService
from trueup.server.errors import CodeError, UnavailableError
from trueup.server.layout import Layout
from trueup.server.plans.crew import Crew, Site, Subject
from trueup.server.plans.live import LiveRound
from trueup.server.plans.request import PlanRequest
from trueup.server.plans.stillness import held_still
from trueup.server.query.service import Queries
from trueup.server.redaction import redacted_resource
from trueup.server.settings import ServerSettings
from trueup.server.store import catalogs, nodes, plans
from trueup.server.store.database import Transaction
from trueup.server.store.store import Store

MAX_WAITING = 20
_PROGRESS_SECONDS = 0.5
_NODES_AT_ONCE = 100

log = logging.getLogger(__name__)


@dataclass
class _Work:
    id: str
    operator: str
    request: PlanRequest
    environment: str
    versions: Sequence[Version]
    done: int = 0
    total: int = 0
    subjects: dict[str, Subject] = field(default_factory=dict)
    classifications: dict[str, Classification] = field(default_factory=dict)
    unclassified: dict[str, Verdict] = field(default_factory=dict)

    def count_one(self) -> None:
        self.done += 1


class _Stored(NamedTuple):
    name: str
    environment: str | None  # of its last catalog
    facts: dict[str, Json] | None
    trusted: Json
    footprint: bytes | None


class _StoredFleet:
    """Exports hold what approved code has decrypted, so a plan's code gets them as people see them."""

    def __init__(self, store: Store, queries: Queries) -> None:
        self._store = store
        self.query = queries.for_code

    async def exports(self, type_name: str) -> list[tuple[str, Json]]:
        found = await self._store.read(catalogs.exported, type_name)
        return [(node, list(map(redacted_resource, resources))) for node, resources in found]


class Planner:
    def __init__(
        self,
        settings: ServerSettings,
        layout: Layout,
        store: Store,
        service: CatalogService,
        queries: Queries,
        git: GitSource | None,
    ) -> None:
        self._default_environment = settings.default_environment
        others, private = _StoredFleet(store, queries), [str(layout.root)]
        self._site = Site(settings.compile, service.code.folders, others, private, str(layout.code_cache))
        self._store = store
        self._service = service
        self._git = git
        self._turn = asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()

    async def start(self, operator: str, request: PlanRequest) -> str:
        """Settles what both names mean, and returns the plan's id. The rest goes on in the background."""
        return await self.compare(operator, request, *await self._resolve(request))

    async def compare(
        self, operator: str, request: PlanRequest, environment: str, versions: Sequence[Version]
    ) -> str:
        """As `start`, for versions that are settled."""
        if len(self._tasks) >= MAX_WAITING:
            raise UnavailableError(f"{MAX_WAITING} plans are waiting already", retry_after=60)
        plan_id = await self._store.write(plans.start, operator, environment, *versions)
        task = asyncio.create_task(
            self._see_through(_Work(plan_id, operator, request, environment, versions))
        )
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return plan_id

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _resolve(self, request: PlanRequest) -> tuple[str, list[Version]]:
        """An environment's name means its live commit as FROM, and its branch's head as TO."""
        git, before, after = self._git, request.before, request.after
        is_environment = git is None or before in git.live
        environment = request.environment or (before if is_environment else self._default_environment)
        await self._service.code.checkout(environment)
        if git is None:
            for name in (before, after):
                await self._service.code.checkout(name)
            return environment, [Version(before), Version(after)]
        await git.fetch()
        old = git.live[before].commit_id if before in git.live else await git.resolve(before)
        new = await git.resolve(f"refs/heads/{git.live[after].branch}" if after in git.live else after)
        return environment, [Version(before, old), Version(after, new)]

    async def _see_through(self, work: _Work) -> None:
        reporting = asyncio.create_task(self._report_progress(work))
        try:
            async with self._turn, contextlib.AsyncExitStack() as held:
                checkouts = [await self._checkout(held, work.environment, each) for each in work.versions]
                plan = await self._make(work, checkouts)
            await self._store.write(plans.finish, work.id, plan)
        except asyncio.CancelledError:
            await self._store.write(plans.interrupt, work.id)
            raise
        except Exception as error:
            if not isinstance(error, TrueupError):
                log.exception("internal error in the plan %s", work.id)
            with contextlib.suppress(UnavailableError):  # then it shows as interrupted
                await self._store.write(plans.fail, work.id, explain(error).render())
        finally:
            reporting.cancel()

    async def _report_progress(self, work: _Work) -> None:
        while True:
            await asyncio.sleep(_PROGRESS_SECONDS)
            try:
                await self._store.write(plans.note_progress, work.id, work.done, work.total)
            except UnavailableError as error:
                log.debug("%s", error)

    async def _make(self, work: _Work, checkouts: Sequence[Checkout]) -> Plan:
        before, after = (checkout.environment._replace(name=work.environment) for checkout in checkouts)
        async with held_still(before, after), Crew.hired(self._site, before, after) as crew:
            await self._service.check_ins.flush()
            known = [
                node for node in await self._store.read(nodes.summaries) if work.request.includes(node.name)
            ]
            for start in range(0, len(known), _NODES_AT_ONCE):
                some = await self._store.read(_stored, known[start : start + _NODES_AT_ONCE])
                await crew.share(some, lambda node: self._enlist(work, node))
            if work.request.nodes and not (work.subjects or work.unclassified):
                raise CodeError(f"no node of {work.environment} matches {', '.join(work.request.nodes)}")
            work.total = len(work.subjects)
            verdicts = await crew.verdicts([*work.subjects.values()], work.count_one)
            live = LiveRound(self._store, crew, work.id, work.operator, work.request, (before, after))
            verdicts = await live.amend(verdicts, work.subjects, work.classifications)
            return await crew.plan(work.environment, work.versions, verdicts | work.unclassified)

    async def _checkout(
        self, held: contextlib.AsyncExitStack, environment: str, version: Version
    ) -> Checkout:
        if self._git and version.commit_id:
            return await held.enter_async_context(self._git.borrowed(environment, version.commit_id))
        return await self._service.code.checkout(version.name)

    async def _enlist(self, work: _Work, stored: _Stored) -> None:
        name, last_environment, facts, trusted, footprint = stored
        await asyncio.sleep(0)  # agents' requests get their turn
        try:
            if facts is None:
                raise CodeError("the server has no facts of it")
            chosen = await self._service.classifier.classify(trusted, facts)
        except CodeError as error:
            if (last_environment or self._default_environment) == work.environment:
                work.unclassified[name] = Verdict("unknown", problem=str(error))
            return
        if chosen.environment_for(last_environment) == work.environment:
            node = Node(name, facts, trusted, self._service.server_facts, chosen.classes, chosen.parameters)
            work.subjects[name] = Subject.of(node, None if work.request.compile_all else footprint)
            work.classifications[name] = chosen


def _stored(transaction: Transaction, known: Sequence[nodes.NodeSummary]) -> list[_Stored]:
    return [
        _Stored(
            node.name,
            node.environment,
            nodes.facts(transaction, node.name),
            nodes.trusted(transaction, node.name),
            catalogs.footprint(transaction, node.name),
        )
        for node in known
    ]
