"""Jobs, and each node's turn in them.

All their state is here, and moves on in the transaction that brings the news. So any server can take any
request, and a restart loses nothing. Plans and results are sealed, since they may hold secrets.
"""

from __future__ import annotations

import secrets
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Row, delete, func, select, update

from trueup.model.batching import ENDINGS
from trueup.model.jobs import Assignment, Plan, StepResult
from trueup.server.store import audit, schema
from trueup.server.store.database import Transaction
from trueup.server.store.journals import Position, newest_first

TOPIC = "jobs"  # changes when a step becomes due
_ACTIVE = ("due", "running")  # before them a turn is "waiting", and after them it has an ending

_jobs, _turns = schema.jobs, schema.job_turns


class Job(NamedTuple):
    id: str
    operator: str
    summary: str
    started_at: float
    ended_at: float | None
    stopped: str | None  # why the rest was left out
    revision: int


class Turn(NamedTuple):
    node: str
    state: str
    results: list[StepResult]


def start(transaction: Transaction, operator: str, plan: Plan, nodes: Sequence[str]) -> str:
    transaction.lock(TOPIC)
    job_id = secrets.token_hex(6)
    summary = "; ".join(str(step.action) for step in plan.steps if step.phase == "main")
    job = Job(job_id, operator, summary, time.time(), None, None, 0)
    sealed = transaction.seal_json(plan.to_wire(), f"job {job_id}")
    transaction.execute(_jobs.insert().values(**job._asdict(), sealed_plan=sealed))
    shared = {"job": job_id, "state": "waiting", "step": 0, "revision": 0}
    batches = enumerate(plan.batching.batches(nodes))
    rows = [{**shared, "node": node, "batch": number} for number, batch in batches for node in batch]
    transaction.execute(_turns.insert(), rows)
    steps = "; ".join(f"{step.phase} on {step.host or 'the node'}: {step.action}" for step in plan.steps)
    audit.record(transaction, operator, "start job", job_id, f"{steps}; nodes: {', '.join(nodes)}")
    _move_on(transaction, job_id, plan)
    return job_id


def stop(transaction: Transaction, operator: str, job_id: str) -> bool:
    """Nodes whose turn has begun finish it, so that none is left drained. False if it is not running."""
    transaction.lock(TOPIC)
    if not any(job.ended_at is None for job in latest(transaction, 1, job_id)):
        return False
    audit.record(transaction, operator, "stop job", job_id)
    untouched = (_turns.c.state == "waiting") | ((_turns.c.state == "due") & (_turns.c.step == 0))
    _skip(transaction, job_id, untouched, f"{operator} stopped it")
    _move_on(transaction, job_id, plan_of(transaction, job_id))
    return True


def claim(transaction: Transaction, runner: str, token: str) -> list[Assignment]:
    """Gives a step out once. The same token gets it again, since the first reply may have been lost."""
    transaction.lock(TOPIC)
    own = _turns.c.runner == runner
    offered = (_turns.c.state == "due") | ((_turns.c.state == "running") & (_turns.c.claim == token))
    assignments = []
    for turn in transaction.execute(select(_turns).where(own, offered)).all():
        action = plan_of(transaction, turn.job).steps[turn.step].action
        taken = update(_turns).filter_by(job=turn.job, node=turn.node)
        transaction.execute(taken.values(state="running", claim=token, due_at=time.time() + action.timeout))
        assignments.append(Assignment(turn.job, turn.node, turn.step, action))
    return assignments


def finish(
    transaction: Transaction, runner: str, job_id: str, node: str, step: int, result: StepResult
) -> None:
    """A result that comes twice, too late or from another node changes nothing."""
    transaction.lock(TOPIC)
    query = select(_turns).filter_by(job=job_id, node=node, runner=runner, state="running")
    turn = transaction.execute(query).first()
    if turn and turn.step == step:
        _conclude(transaction, turn, result)


def overdue(transaction: Transaction, listening_since: float) -> list[Row[Any]]:
    """Time in which this server could not have heard from a node does not count against the node."""
    now = time.time()
    late = (_turns.c.due_at + _turns.c.patience < now) & (_turns.c.patience < now - listening_since)
    return list(transaction.execute(select(_turns).where(_turns.c.state.in_(_ACTIVE), late)))


def give_up(transaction: Transaction, listening_since: float) -> None:
    transaction.lock(TOPIC)
    for turn in overdue(transaction, listening_since):
        if turn.state == "due":
            _conclude(transaction, turn, StepResult("unreachable", f"{turn.runner} has no agent connected"))
        else:
            _conclude(transaction, turn, StepResult("unknown", f"{turn.runner} sent no result in time"))


def runners_due(transaction: Transaction) -> set[str]:
    return set(transaction.connection.scalars(select(_turns.c.runner).where(_turns.c.state == "due")))


def latest(
    transaction: Transaction, limit: int, job_id: str | None = None, after: Position | None = None
) -> list[Job]:
    query = newest_first(select(*_jobs.c[Job._fields]), _jobs.c.started_at, after).limit(limit)
    rows = transaction.execute(query if job_id is None else query.where(_jobs.c.id == job_id))
    return [Job(*row) for row in rows]


def plan_of(transaction: Transaction, job_id: str) -> Plan:
    sealed = transaction.execute(select(_jobs.c.sealed_plan).where(_jobs.c.id == job_id)).scalar_one()
    return Plan.from_wire(transaction.unseal_json(sealed, f"job {job_id}"))


def turns(transaction: Transaction, job_id: str, after_revision: int) -> list[Turn]:
    query = select(_turns).where(_turns.c.job == job_id, _turns.c.revision > after_revision)
    rows = transaction.execute(query.order_by(_turns.c.batch, _turns.c.node))
    return [Turn(row.node, row.state, _results(transaction, row)) for row in rows]


def counts(transaction: Transaction, job_id: str) -> dict[str, int]:
    """How many turns are in each state."""
    query = select(_turns.c.state, func.count()).where(_turns.c.job == job_id).group_by(_turns.c.state)
    return {row[0]: row[1] for row in transaction.execute(query)}


def expire(transaction: Transaction, ended_before: float) -> None:
    old = _jobs.c.ended_at < ended_before
    transaction.execute(delete(_turns).where(_turns.c.job.in_(select(_jobs.c.id).where(old))))
    transaction.execute(delete(_jobs).where(old))


def _conclude(transaction: Transaction, turn: Row[Any], result: StepResult) -> None:
    plan, results = plan_of(transaction, turn.job), [*_results(transaction, turn), result]
    ending = plan.ending(results)
    values = {"state": ending} if ending else _due(transaction, plan, len(results))
    sealed = transaction.seal_json([result.to_wire() for result in results], _place(turn))
    transaction.execute(
        update(_turns)
        .filter_by(job=turn.job, node=turn.node)
        .values(**values, sealed_results=sealed, revision=_revise(transaction, turn.job))
    )
    _move_on(transaction, turn.job, plan)


def _move_on(transaction: Transaction, job_id: str, plan: Plan) -> None:
    """Once a batch is through: begins the next, or ends the job."""
    own, waiting = _turns.c.job == job_id, _turns.c.state == "waiting"
    if transaction.execute(select(_turns.c.node).where(own, _turns.c.state.in_(_ACTIVE)).limit(1)).first():
        return
    states = counts(transaction, job_id)
    if "waiting" in states and (reason := plan.batching.reason_to_stop(states, sum(states.values()))):
        _skip(transaction, job_id, waiting, reason)
    batch = transaction.connection.scalar(select(func.min(_turns.c.batch)).where(own, waiting))
    if batch is None:
        transaction.execute(update(_jobs).where(_jobs.c.id == job_id).values(ended_at=time.time()))
        states = counts(transaction, job_id)
        detail = ", ".join(f"{states[ending]} {ending}" for ending in ENDINGS if ending in states)
        audit.record(transaction, audit.SERVER, "end job", job_id, detail)
    else:
        begin = update(_turns).where(own, waiting, _turns.c.batch == batch)
        transaction.execute(begin.values(**_due(transaction, plan, 0)))


def _due(transaction: Transaction, plan: Plan, step: int) -> dict[str, Any]:
    transaction.changed(TOPIC)
    runner = plan.steps[step].host or _turns.c.node
    return {
        "state": "due",
        "step": step,
        "runner": runner,
        "due_at": time.time(),
        "patience": plan.agent_wait,
    }


def _skip(transaction: Transaction, job_id: str, which: ColumnElement[bool], reason: str) -> None:
    skipping = update(_turns).where(_turns.c.job == job_id, which)
    transaction.execute(skipping.values(state="skipped", revision=_revise(transaction, job_id)))
    transaction.execute(update(_jobs).where(_jobs.c.id == job_id).values(stopped=reason))


def _revise(transaction: Transaction, job_id: str) -> int:
    """A number for a change, so that whoever follows the job can ask for only what is new."""
    counting = update(_jobs).where(_jobs.c.id == job_id).values(revision=_jobs.c.revision + 1)
    transaction.execute(counting)
    return latest(transaction, 1, job_id)[0].revision


def _results(transaction: Transaction, turn: Row[Any]) -> list[StepResult]:
    kept = transaction.unseal_json(turn.sealed_results, _place(turn)) if turn.sealed_results else []
    return list(map(StepResult.from_wire, kept))


def _place(turn: Row[Any]) -> str:
    return f"job {turn.job} {turn.node}"
