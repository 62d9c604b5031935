"""Moves rollouts on. Every server that compiles runs one, and whichever sees a step first takes it."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import time
from collections.abc import Mapping

from trueup.model.diagnostics import TrueupError
from trueup.plan.document import Version
from trueup.server.classification.members import members
from trueup.server.errors import UnavailableError
from trueup.server.plans.planner import Planner
from trueup.server.plans.request import PlanRequest
from trueup.server.presence.previews import Previews
from trueup.server.rollouts import leftovers, machine, waves
from trueup.server.rollouts.evidence import Evidence, Fleet, brief
from trueup.server.rollouts.machine import Layout, Seen, Step
from trueup.server.rollouts.rollout import OPEN, UNDER_WAY, Rollout, Standing
from trueup.server.store import deployments, nodes, plans, rollouts
from trueup.server.store.database import Transaction
from trueup.server.store.plans import PlanSummary
from trueup.server.store.store import Store

_TICK_SECONDS = 0.25
_REST = 4  # times as long as a look took, so that a large fleet's rollout leaves the server its time
_PROBED_AT_ONCE = 20

log = logging.getLogger(__name__)


class Conductor:
    def __init__(self, store: Store, previews: Previews, planner: Planner) -> None:
        self._store = store
        self._previews = previews
        self._planner = planner
        self._news = asyncio.Event()
        self._listening_since = time.time()
        self._probed: dict[tuple[str, str], tuple[float | None, Standing | None]] = {}  # by rollout and node

    async def start(self) -> None:
        async def hear() -> None:
            self._news.set()

        await self._store.follow(rollouts.TOPIC, hear)

    async def tend(self) -> None:
        """Looks at each open rollout once, or waits for there to be one."""
        began, moved = time.monotonic(), False
        self._news.clear()
        try:
            current = await self._store.read(rollouts.in_state, OPEN)
            for rollout in current:
                moved |= await self._move_on(rollout)
        except UnavailableError:
            self._listening_since = time.time()
            raise
        finally:
            await asyncio.sleep(0 if moved else max(_TICK_SECONDS, _REST * (time.monotonic() - began)))
        if not current:
            self._probed.clear()
            await self._news.wait()

    async def _move_on(self, rollout: Rollout) -> bool:
        broken = (
            await self._probe(rollout) if rollout.state == "rolling" and rollout.gate == "reports" else {}
        )
        seen, step = await self._store.read(decide, rollout, broken, self._listening_since)
        if step.rollout.state == "waiting" and not seen.plan:
            await self._plan(step.rollout)
        if step.rollout == rollout or not await self._store.write(rollouts.advance, rollout, seen, step):
            return False
        if (rollout.state, len(rollout.opened)) != (step.rollout.state, len(step.rollout.opened)):
            log.info("rollout %s is %s: %s", rollout.id, step.rollout.state, step.rollout.progress)
        return step.rollout.gate_since != rollout.gate_since

    async def _plan(self, rollout: Rollout) -> None:
        """For whoever approves it, and to find the nodes that can tell something as a canary."""
        commits = (rollout.previous_commit_id, rollout.commit_id)
        versions = [Version(commit, commit) for commit in commits]
        # If too many plans are waiting, it is asked for again at the next look.
        with contextlib.suppress(UnavailableError):
            await self._planner.compare(rollout.actor, PlanRequest(*commits), rollout.environment, versions)

    async def _probe(self, rollout: Rollout) -> dict[str, Standing]:
        """The nodes for which the commit does not compile. They are never woken, so no report would tell."""
        await self._store.refresh()
        wave, known = rollout.opened[-1], await self._store.read(nodes.summaries)
        awaited = [
            node
            for node in known
            if node.name in wave.nodes
            and node.environment == rollout.environment
            and node.code_id != rollout.commit_id
        ]
        fresh = [it for it in awaited if self._probed.get((rollout.id, it.name), [0])[0] != it.facts_at]
        for node in fresh[:_PROBED_AT_ONCE]:
            try:
                await self._previews.of(node.name)
                self._probed[rollout.id, node.name] = node.facts_at, None
            except UnavailableError:
                break
            except TrueupError as error:
                failure = Standing("failed", brief(f"its code does not compile: {error}"))
                self._probed[rollout.id, node.name] = node.facts_at, failure
        return {
            name: found for (owner, name), (_, found) in self._probed.items() if found and owner == rollout.id
        }


def decide(
    transaction: Transaction, rollout: Rollout, broken: Mapping[str, Standing], listening_since: float
) -> tuple[Seen, Step]:
    live = deployments.live(transaction, rollout.environment).commit_id
    seen = Seen(time.time(), listening_since, live, frozen=bool(rollouts.frozen(transaction)))
    if rollout.state == "waiting":
        others = rollouts.in_state(transaction, UNDER_WAY)
        seen = seen._replace(busy=any(other.environment == rollout.environment for other in others))
        if plan := _plan_of(transaction, rollout, live):
            ready = plan.state != "running" and machine.may_begin(rollout, seen)
            seen = seen._replace(
                plan=plan.id, layout=_layout(transaction, rollout, plan.id) if ready else None
            )
        return seen, machine.step(rollout, seen)
    evidence = Evidence(transaction, rollout)
    fleet = evidence.fleet
    jobless = {name for name in fleet.nodes if not fleet.takes_jobs(name, rollout.started_at)}
    seen = seen._replace(
        runs={**evidence.standings(), **broken}, checks=evidence.failed_checks(), jobless=jobless
    )
    step = machine.step(rollout, seen)
    if step.rollout.state == "halted":
        left = leftovers.gather((name, *evidence.changes(name)) for name in rollout.reached)
        step = Step(step.rollout._replace(leftovers=left))
    return seen, step


def _plan_of(transaction: Transaction, rollout: Rollout, live: str) -> PlanSummary | None:
    found = plans.latest(transaction, 1, operator=rollout.actor, before_commit=live)
    return found[0] if found and found[0].state != "interrupted" else None


def _layout(transaction: Transaction, rollout: Rollout, plan_id: str) -> Layout:
    fleet, group = Fleet(transaction, rollout.environment), rollout.policy.canary
    try:
        canaries = set(members(transaction, group, fleet.nodes)) if group else set()
    except TrueupError as error:
        return Layout(problem=error.message)
    candidates = [
        waves.Candidate(name, fleet.is_daemon(name), bool(fleet.absence(name)), name in canaries)
        for name in fleet.nodes
    ]
    plan = plans.get(transaction, plan_id)
    return waves.lay_out(rollout.policy, candidates, plan.nodes if plan else {})
