"""What only nodes can tell a plan: what a playbook or cookbook, which decides as it goes, would do.

Each agent is given a job to fetch a parcel with the new code, and to run it as noop. Parcels are kept in the
database, since an agent may be talking to any server.
"""

from __future__ import annotations

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from trueup.model import jobs as model
from trueup.model.batching import Batching, Share
from trueup.model.bundles import PLAYBOOKS
from trueup.model.catalog import Catalog
from trueup.model.diagnostics import TrueupError
from trueup.model.documents import Document
from trueup.model.values import Json
from trueup.plan.document import OUTCOMES, Change
from trueup.plan.verdict import Verdict
from trueup.puppet.environment import Environment
from trueup.server import documents
from trueup.server.bundles.bundles import Bundles
from trueup.server.classification.groups import Classification
from trueup.server.plans.crew import Crew, Subject
from trueup.server.plans.request import PlanRequest
from trueup.server.store import jobs, plans
from trueup.server.store.store import Store

RUN_SECONDS = 600.0
_POLL_SECONDS = 0.25
_LEFT_OUT = "the noop run left out resources that need an encrypted value or a named mount"


@dataclass(frozen=True)
class LiveRound:
    store: Store
    crew: Crew
    plan_id: str
    operator: str
    request: PlanRequest
    environments: Sequence[Environment]
    bundles: Bundles = field(default_factory=Bundles)

    async def amend(
        self,
        verdicts: Mapping[str, Verdict],
        subjects: Mapping[str, Subject],
        chosen: Mapping[str, Classification],
    ) -> dict[str, Verdict]:
        """Adds to what compiling has shown."""
        amended, asked, live = {}, [], self.request.live
        for name, verdict in verdicts.items():
            bundled = await self._compare_bundles(name, chosen[name])
            can_try = bundled.outcome not in ("broken", "unknown") and verdict.outcome != "broken"
            is_wanted = live == "all" or (live == "needed" and bundled.outcome != "unaffected")
            if can_try and is_wanted:
                asked.append(name)
                bundled = bundled if bundled.problem else Verdict("unaffected")  # the run tells what differs
            amended[name] = _combined(verdict, bundled)
        try:
            found = await self._ask([subjects[name] for name in asked], chosen) if asked else {}
        finally:
            await self.store.write(plans.drop_parcels, self.plan_id)
        return amended | {name: _combined(amended[name], verdict) for name, verdict in found.items()}

    async def _compare_bundles(self, node: str, chosen: Classification) -> Verdict:
        old, new = [await self._parts(each, node, chosen) for each in self.environments]
        if isinstance(old, TrueupError) or isinstance(new, TrueupError):
            return Verdict.of_failure(
                *(str(it) if isinstance(it, TrueupError) else None for it in (old, new))
            )
        names = {"playbook" if name == PLAYBOOKS else name for name, _ in old ^ new}
        changes = [Change(f"its {name}", "changed") for name in sorted(names)]
        return Verdict("changed" if changes else "unaffected", changes)

    async def _parts(
        self, environment: Environment, node: str, chosen: Classification
    ) -> set[tuple[str, str]] | TrueupError:
        """The name and checksum of each."""
        try:
            bundle = await self.bundles.of(environment, node, chosen)
        except TrueupError as error:
            return error
        return set(bundle.manifest.parts.items() if bundle else ())

    async def _ask(
        self, subjects: Sequence[Subject], chosen: Mapping[str, Classification]
    ) -> dict[str, Verdict]:
        verdicts: dict[str, Verdict] = {}
        notes: dict[str, list[str]] = {}
        shared = {"plugins": await self.crew.packed_plugins()} if self.request.live == "all" else {}

        async def prepare(subject: Subject) -> None:
            try:
                notes[subject.name] = await self._pack(subject, chosen[subject.name], shared)
            except TrueupError as error:
                verdicts[subject.name] = Verdict("unknown", problem=f"It can make no noop run: {error}")

        await self.crew.share(subjects, prepare)
        for turn in await self._run_job(sorted(notes)) if notes else ():
            verdicts[turn.node] = _verdict(turn)._replace(notes=notes[turn.node])
        return verdicts

    async def _pack(self, subject: Subject, chosen: Classification, shared: Mapping[str, Json]) -> list[str]:
        """Returns notes. Unless all is to be tried, the catalog is empty: compiling has dealt with that."""
        after, notes = self.environments[1], []
        bundle = await self.bundles.of(after, subject.name, chosen)
        parts = {**shared, **(await asyncio.to_thread(bundle.packed) if bundle else {})}
        parts["catalog"] = Catalog(subject.name, after.name).to_wire()
        if self.request.live == "all":
            packed = await self.crew.packed_catalog(subject)
            parts |= {"catalog": packed.mapping("catalog"), "modules": packed.mapping("modules")}
            notes += [_LEFT_OUT] if packed.number("left_out") else []
        await self.store.write(plans.put_parcel, self.plan_id, subject.name, parts)
        return notes

    async def _run_job(self, nodes: Sequence[str]) -> list[jobs.Turn]:
        step = model.Step("main", model.Action("noop", self.plan_id, timeout=RUN_SECONDS))
        everyone = Share(100, percent=True)
        job = model.Plan([step], Batching(everyone, everyone), self.request.wait)
        job_id = await self.store.write(jobs.start, self.operator, job, nodes)
        while (await self.store.read(jobs.latest, 1, job_id))[0].ended_at is None:
            await asyncio.sleep(_POLL_SECONDS)
        return await self.store.read(jobs.turns, job_id, -1)


def _verdict(turn: jobs.Turn) -> Verdict:
    """Silence is never taken for "nothing would change"."""
    if turn.state != "ok":
        reason = turn.results[-1].message if turn.results else "its job was stopped"
        return Verdict("unknown", problem=f"No noop run was made: {reason}")
    try:
        answer = documents.decode(turn.results[-1].stdout.encode(errors="replace"), "its answer")
        verdict = Verdict.read(Document(answer, "its answer"))
    except TrueupError as error:
        return Verdict("unknown", problem=f"The noop run's answer makes no sense: {error}")
    return Verdict(verdict.outcome, verdict.changes, verdict.problem)


def _combined(compiled: Verdict, tried: Verdict) -> Verdict:
    worst = min(compiled, tried, key=lambda verdict: list(OUTCOMES).index(verdict.outcome))
    return compiled._replace(
        outcome=worst.outcome,
        problem=worst.problem or tried.problem,
        changes=[*compiled.changes, *tried.changes],
        notes=[*compiled.notes, *tried.notes],
    )
