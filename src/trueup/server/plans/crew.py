"""The workers of one plan, and the rounds in which they go through its nodes."""

from __future__ import annotations

import asyncio
import base64
import contextlib
import dataclasses
import os
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

from trueup.model.diagnostics import FormatError
from trueup.model.documents import Document
from trueup.model.values import Json
from trueup.plan import grouping
from trueup.plan.document import Change, Plan, Version, change_from_wire
from trueup.plan.verdict import Verdict, essence
from trueup.puppet.environment import Environment
from trueup.puppet.node import Node
from trueup.server import documents
from trueup.server.compile.pool import Pool, Program
from trueup.server.errors import CodeError
from trueup.server.metrics import Metrics
from trueup.server.settings import CompileSettings

T = TypeVar("T")

_STORED, _PLANNED = ("stored", "stored"), ("before", "after")


class Subject(NamedTuple):
    """A node to plan for. It is packed, since a plan holds a whole fleet's facts."""

    name: str
    packed: bytes
    footprint: bytes | None = None

    @classmethod
    def of(cls, node: Node, footprint: bytes | None = None) -> Subject:
        fields = {
            name: dict(value) if isinstance(value, Mapping) else value
            for name, value in node._asdict().items()
        }
        return cls(node.name, documents.compress(documents.encode(fields), quickly=True), footprint)


class Others(Protocol):
    """What a server has stored of the fleet, without its secrets."""

    async def exports(self, type_name: str) -> Sequence[tuple[str, Json]]: ...

    async def query(self, query: Json) -> Json: ...


class Site(NamedTuple):
    """Where a plan is made."""

    settings: CompileSettings
    code_folders: Sequence[str]
    others: Others | None = None  # without a server, the nodes of the plan are the whole fleet
    private: Sequence[str] = ()  # folders to keep from workers, other than the code in them
    parsed: str | None = None  # where agents' compiles keep parsed code, which a plan may read


class Crew:
    def __init__(self, pool: Pool, site: Site) -> None:
        self._pool = pool
        self._site = site
        self._answers: dict[bytes, Json] = {}  # so that both versions, for all nodes, see the same fleet
        self._planned_exports: dict[str, Sequence[Sequence[Json]]] = {}
        self._known_changes: dict[Change, Change] = {}

    @classmethod
    @contextlib.asynccontextmanager
    async def hired(cls, site: Site, before: Environment, after: Environment) -> AsyncIterator[Crew]:
        """Its workers are new processes, and nothing that they write reaches agents' compiles."""
        setup = {
            "versions": [before._asdict(), after._asdict()],
            "code_folders": list(site.code_folders),
            "private": list(site.private),
            "parsed": site.parsed,
            "seconds": site.settings.seconds,
        }
        # A job is two compiles, and their comparison.
        settings = dataclasses.replace(site.settings, seconds=3 * site.settings.seconds)
        with tempfile.TemporaryDirectory(prefix="trueup-plan-") as scratch:
            os.chmod(scratch, 0o711)  # the workers may be another user
            program = Program("trueup.server.plans.worker", setup)
            folders = [*site.code_folders, *filter(None, [site.parsed])]
            pool = Pool(settings, folders, Path(scratch, "parsed"), Metrics(), program)
            try:
                await pool.start()
                yield cls(pool, site)
            finally:
                await pool.stop()

    async def verdicts(self, subjects: Sequence[Subject], on_done: Callable[[], None]) -> dict[str, Verdict]:
        """First with the exports as they are stored. Then again for nodes that collect one that changes."""
        verdicts: dict[str, Verdict] = {}

        async def first(subject: Subject) -> None:
            verdicts[subject.name] = await self._verdict(subject, _STORED)
            on_done()

        async def again(subject: Subject) -> None:
            verdict = await self._verdict(subject._replace(footprint=None), _PLANNED)
            verdicts[subject.name] = verdict._replace(
                compiles=verdict.compiles + verdicts[subject.name].compiles
            )

        await self.share(subjects, first)
        self._planned_exports = {
            name: verdict.exports
            for name, verdict in verdicts.items()
            if verdict.exports and not (self._site.others and len(set(map(essence, verdict.exports))) == 1)
        }
        types = {each["type"] for sides in self._planned_exports.values() for side in sides for each in side}

        def may_collect(verdict: Verdict) -> bool:
            """A compile that failed does not say what it looked at."""
            return bool(types) and (verdict.problem is not None or not types.isdisjoint(verdict.collects))

        await self.share([each for each in subjects if may_collect(verdicts[each.name])], again)
        return verdicts

    async def plan(
        self, environment: str, versions: Sequence[Version], verdicts: Mapping[str, Verdict]
    ) -> Plan:
        reply = await self._ask("the plugins", {"task": "plugin changes"})
        plugins = [change_from_wire(change) for change in reply.items("changes")]
        notes = grouping.notes(verdicts)
        if any(
            change.subject.startswith(("facts.d/", "lib/facter/", "lib/trueup/facts/")) for change in plugins
        ):
            notes.append("Custom facts change. The plan uses the facts that the nodes sent before.")
        return Plan(
            environment,
            versions[0],
            versions[1],
            nodes=grouping.nodes_by_outcome(verdicts),
            groups=await asyncio.to_thread(grouping.groups, verdicts),
            notes=notes,
            compiles=sum(verdict.compiles for verdict in verdicts.values()),
            plugins=plugins,
        )

    async def packed_plugins(self) -> Json:
        return (await self._ask("the plugins", {"task": "plugins"})).mapping("plugins")

    async def packed_catalog(self, subject: Subject) -> Document:
        return await self._ask(subject.name, _job("trial", subject, _PLANNED))

    async def share(self, items: Iterable[T], act: Callable[[T], Awaitable[None]]) -> None:
        """As many at once as there are workers."""
        remaining = iter(items)

        async def work() -> None:
            for item in remaining:
                await act(item)

        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(self._site.settings.workers):
                    group.create_task(work())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    async def _verdict(self, subject: Subject, views: Sequence[str]) -> Verdict:
        try:
            reply = await self._ask(subject.name, _job("compare", subject, views))
            verdict = Verdict.read(reply)
        except (CodeError, FormatError) as error:
            return Verdict("unknown", problem=str(error))
        # A change that many nodes share is held once.
        return verdict._replace(
            changes=[self._known_changes.setdefault(each, each) for each in verdict.changes]
        )

    async def _ask(self, name: str, job: Json) -> Document:
        reply = await self._pool.compile(name, job, self._answer)
        if problem := reply.optional("error", str):
            raise CodeError(problem)
        return reply

    async def _answer(self, question: str, about: Json) -> Json:
        others = self._site.others
        match question, about:
            case "query", _ if others:
                return await self._once([question, about], lambda: others.query(about))
            case "query", _:
                raise CodeError("there are no other nodes to query: only a server knows them")
            case "exports", [str(view), str(name)]:
                found = dict(await self._once(name, lambda: others.exports(name)) if others else ())
                for node, sides in self._planned_exports.items() if view in _PLANNED else ():
                    found[node] = [each for each in sides[_PLANNED.index(view)] if each["type"] == name]
                return sorted(found.items())
        raise FormatError(f"a plan's worker asked for {question!r}")

    async def _once(self, question: Json, ask: Callable[[], Awaitable[Json]]) -> Json:
        key = documents.encode(question)
        return self._answers[key] if key in self._answers else self._answers.setdefault(key, await ask())


def _job(task: str, subject: Subject, views: Sequence[str]) -> Json:
    node, footprint = (
        blob and base64.b64encode(blob).decode() for blob in (subject.packed, subject.footprint)
    )
    return {"task": task, "node": node, "footprint": footprint, "views": views}
