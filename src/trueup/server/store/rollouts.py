"""Rollouts, protected environments and the freeze: all that decides whether an environment may move.

Every change takes the lock on deployments, and makes its effects (which nodes get which commit, a health
check's job, the audit entry) in the same transaction. So any server can take the next step, and none twice.
"""

from __future__ import annotations

import secrets
import time
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, select

from trueup.model.diagnostics import TrueupError
from trueup.model.values import Json
from trueup.server.errors import NotFoundError
from trueup.server.rollouts import machine
from trueup.server.rollouts.policy import Policy
from trueup.server.rollouts.rollout import OPEN, Proposal, Rollout, State
from trueup.server.store import audit, catalogs, deployments, jobs, schema
from trueup.server.store.database import Transaction

TOPIC = "rollouts"

_table = schema.rollouts
_AUDITED: dict[State, audit.Action] = {
    "returning": "turn rollout back",
    "halted": "halt rollout",
    "done": "finish rollout",
}


class Summary(NamedTuple):
    id: str
    environment: str
    commit_id: str
    head: str | None
    state: State
    needs_approval: bool
    progress: str
    started_by: str
    started_at: float
    ended_at: float | None


class Freeze(NamedTuple):
    operator: str
    reason: str
    since: float


def latest(
    transaction: Transaction, limit: int, environment: str | None = None, after: str | None = None
) -> list[Summary]:
    """Newest first, from the one that follows the id `after`."""
    query = select(*_table.c[Summary._fields]).order_by(_table.c.number.desc()).limit(limit)
    if after is not None:
        query = query.where(_table.c.number < select(_table.c.number).filter_by(id=after).scalar_subquery())
    rows = transaction.execute(query if environment is None else query.filter_by(environment=environment))
    return [Summary(*row) for row in rows]


def in_state(transaction: Transaction, states: Collection[State]) -> list[Rollout]:
    """Oldest first."""
    return _load(transaction, _table.c.state.in_(states))


def get(transaction: Transaction, name: str) -> Rollout:
    """By its id. An environment's name stands for its oldest open rollout, or else for its latest."""
    found = _load(transaction, _table.c.id == name) or _open_in(transaction, name)
    if found:
        return found[0]
    if last := latest(transaction, 1, name):
        return get(transaction, last[0].id)
    raise NotFoundError(f"there is no rollout {name}", hint="`trueup rollout status` lists them")


def start(
    transaction: Transaction,
    operator: str,
    environment: str,
    proposal: Proposal,
    asked: Policy | None,
) -> Rollout:
    """It takes the place of any that is waiting."""
    transaction.lock(deployments.TOPIC)
    commit, head, authors = proposal
    live, stored = deployments.live(transaction, environment), policies(transaction).get(environment)
    if stored and asked:
        raise TrueupError(
            f"{environment} is protected, so its rollouts follow its own policy",
            hint="leave the options out, or have an admin change them with `trueup rollout protect`",
        )
    if commit == live.commit_id:
        raise TrueupError(f"{environment} is at {commit} already", hint="push a commit, or name another")
    if same := [other for other in _open_in(transaction, environment) if other.commit_id == commit]:
        raise TrueupError(f"{commit} already has the rollout {same[0].id}, which is {same[0].state}")
    policy = stored or asked or Policy()
    rollout = Rollout(
        secrets.token_hex(6),
        environment,
        commit,
        live.commit_id,
        head,
        policy,
        operator,
        time.time(),
        authors,
    )
    drop_waiting(transaction, operator, environment, f"the rollout {rollout.id} took its place")
    number = transaction.connection.scalar(select(_table.c.number).order_by(_table.c.number.desc()).limit(1))
    transaction.execute(_table.insert().values(**_row(transaction, rollout), number=(number or 0) + 1))
    transaction.changed(TOPIC)
    audit.record(transaction, operator, "start rollout", rollout.id, f"{environment} to {commit}")
    return rollout


def drop_waiting(transaction: Transaction, operator: str, environment: str, reason: str) -> None:
    for rollout in _open_in(transaction, environment):
        if rollout.state == "waiting":
            audit.record(transaction, operator, "drop rollout", rollout.id, reason)
            _save(transaction, rollout, machine.abort(rollout, reason, time.time()))


def hold_push(transaction: Transaction, environment: str, head: str) -> None:
    for rollout in _open_in(transaction, environment):
        if rollout.held_push != head:
            _save(transaction, rollout, rollout._replace(held_push=head))


def approve(transaction: Transaction, operator: str, rollout_id: str) -> Rollout:
    """Only by its id: what waits in an environment may have changed since the operator looked."""
    transaction.lock(deployments.TOPIC)
    rollout = get(transaction, rollout_id)
    if rollout.id != rollout_id:
        raise TrueupError("an approval must name the rollout's id", hint="`trueup rollout status` lists them")
    audit.record(transaction, operator, "approve rollout", rollout.id, rollout.commit_id)
    return _save(transaction, rollout, machine.approve(rollout, operator))


def abort(transaction: Transaction, operator: str, name: str, reason: str = "") -> Rollout:
    transaction.lock(deployments.TOPIC)
    rollout, why = get(transaction, name), ": ".join(filter(None, (f"{operator} aborted it", reason)))
    audit.record(transaction, operator, "abort rollout", rollout.id, reason)
    return _save(transaction, rollout, machine.abort(rollout, why, time.time()))


def advance(transaction: Transaction, before: Rollout, seen: machine.Seen, step: machine.Step) -> bool:
    """Does nothing, and returns False, if what the step was worked out from has changed since."""
    transaction.lock(deployments.TOPIC)
    after, stored = step.rollout, select(_table.c.revision).filter_by(id=before.id)
    live = deployments.live(transaction, before.environment)
    present = (transaction.connection.scalar(stored), live.commit_id, bool(frozen(transaction)))
    if present != (before.revision, seen.live, seen.frozen):
        return False
    if step.to_check and (plan := after.policy.health_plan):
        after = after._replace(job=jobs.start(transaction, after.actor, plan, step.to_check))
    if len(after.opened) > len(before.opened):
        wave = after.opened[-1]
        detail = f"{wave.name}: {machine.some_of(wave.nodes)}"
        audit.record(transaction, audit.SERVER, "open wave", after.id, detail)
    if after.state != before.state and after.state in _AUDITED:
        audit.record(transaction, audit.SERVER, _AUDITED[after.state], after.id, after.progress)
    if after.state == "done":
        deployments.put(transaction, live._replace(commit_id=after.commit_id, deployed_at=time.time()))
        catalogs.publish_exports(transaction, catalogs.trial(after.environment, after.commit_id))
    _save(transaction, before, after)
    return True


def policies(transaction: Transaction) -> dict[str, Policy]:
    """Of the protected environments."""
    return {
        name: Policy.from_wire(transaction.unseal_json(sealed, f"policy of {name}"))
        for name, sealed in sorted(transaction.execute(select(schema.protections)))
    }


def protect(transaction: Transaction, operator: str, environment: str, policy: Policy) -> None:
    """A rollout that has not begun takes the new policy on."""
    transaction.lock(deployments.TOPIC)
    deployments.live(transaction, environment)
    sealed = transaction.seal_json(policy.to_wire(), f"policy of {environment}")
    transaction.upsert(schema.protections, [{"environment": environment, "sealed_policy": sealed}])
    for rollout in _open_in(transaction, environment):
        if rollout.state == "waiting":
            _save(transaction, rollout, rollout._replace(policy=policy))
    audit.record(transaction, operator, "protect environment", environment, str(policy))


def unprotect(transaction: Transaction, operator: str, environment: str) -> None:
    transaction.lock(deployments.TOPIC)
    if not transaction.execute(delete(schema.protections).filter_by(environment=environment)).rowcount:
        raise NotFoundError(f"{environment} is not protected")
    audit.record(transaction, operator, "unprotect environment", environment)


def frozen(transaction: Transaction) -> Freeze | None:
    row = transaction.execute(select(*schema.freezes.c[Freeze._fields])).first()
    return Freeze(*row) if row else None


def freeze(transaction: Transaction, operator: str, reason: str) -> Freeze:
    transaction.lock(deployments.TOPIC)
    if not reason.strip():
        raise TrueupError("a freeze needs a reason, for those whom it stops")
    begun = Freeze(operator, reason, time.time())
    transaction.upsert(schema.freezes, [{"id": 1, **begun._asdict()}])
    audit.record(transaction, operator, "freeze fleet", "", reason)
    return begun


def unfreeze(transaction: Transaction, operator: str) -> None:
    transaction.lock(deployments.TOPIC)
    if not transaction.execute(delete(schema.freezes)).rowcount:
        raise NotFoundError("the fleet is not frozen")
    audit.record(transaction, operator, "unfreeze fleet", "")


def _open_in(transaction: Transaction, environment: str) -> list[Rollout]:
    return _load(transaction, _table.c.state.in_(OPEN) & (_table.c.environment == environment))


def _load(transaction: Transaction, which: ColumnElement[bool]) -> list[Rollout]:
    query = select(_table.c.id, _table.c.sealed_document).where(which).order_by(_table.c.number)
    rows = transaction.execute(query).all()
    return [Rollout.from_wire(transaction.unseal_json(sealed, f"rollout {name}")) for name, sealed in rows]


def _save(transaction: Transaction, before: Rollout, after: Rollout) -> Rollout:
    after = after._replace(revision=before.revision + 1)
    transaction.execute(_table.update().filter_by(id=after.id).values(_row(transaction, after)))
    transaction.changed(TOPIC)
    if "rolling" in (before.state, after.state) and (
        before.state != after.state or len(before.opened) != len(after.opened)
    ):
        transaction.changed(deployments.TOPIC)  # which nodes get which commit
    return after


def _row(transaction: Transaction, rollout: Rollout) -> dict[str, Json]:
    row = {field: getattr(rollout, field) for field in (*Summary._fields, "revision")}
    return row | {"sealed_document": transaction.seal_json(rollout.to_wire(), f"rollout {rollout.id}")}
