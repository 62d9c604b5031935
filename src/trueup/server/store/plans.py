"""Plans: those that are being made, and those that were."""

from __future__ import annotations

import secrets
import time
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from sqlalchemy import Row, Select, delete, select, update

from trueup.model.values import Json
from trueup.plan.document import Plan, Version
from trueup.server import documents
from trueup.server.store import audit, schema
from trueup.server.store.database import Transaction
from trueup.server.store.journals import Position, newest_first

# A plan lives in the server that makes it, which notes its progress far more often than this.
ABANDONED_SECONDS = 20.0

State = Literal["running", "done", "failed", "interrupted"]  # the last says nothing about the code

_plans, _parcels = schema.plans, schema.plan_parcels


class PlanSummary(NamedTuple):
    id: str
    operator: str
    environment: str
    before: Version
    after: Version
    state: State
    error: str | None  # why it failed, or was interrupted
    started_at: float
    ended_at: float | None
    done: int  # nodes
    total: int
    counts: dict[str, int]  # nodes by outcome, once it is done


def start(transaction: Transaction, operator: str, environment: str, before: Version, after: Version) -> str:
    plan_id, now = secrets.token_hex(6), time.time()
    row = {"id": plan_id, "operator": operator, "environment": environment, "done": 0, "total": 0}
    row |= {"before_name": before.name, "before_commit": before.commit_id}
    row |= {"after_name": after.name, "after_commit": after.commit_id}
    transaction.execute(_plans.insert().values(**row, started_at=now, heard_at=now))
    audit.record(transaction, operator, "start plan", plan_id, f"{environment}: from {before} to {after}")
    return plan_id


def note_progress(transaction: Transaction, plan_id: str, done: int, total: int) -> None:
    _update(transaction, plan_id, done=done, total=total, heard_at=time.time())


def finish(transaction: Transaction, plan_id: str, plan: Plan) -> None:
    sealed, total = transaction.seal_json(plan.to_wire(), f"plan {plan_id}"), sum(plan.counts.values())
    ending = {"ended_at": time.time(), "counts": documents.encode(plan.counts), "sealed_document": sealed}
    _update(transaction, plan_id, done=total, total=total, **ending)


def fail(transaction: Transaction, plan_id: str, error: str) -> None:
    _update(transaction, plan_id, ended_at=time.time(), error=error)


def interrupt(transaction: Transaction, plan_id: str) -> None:
    _update(transaction, plan_id, ended_at=time.time())


def latest(
    transaction: Transaction, limit: int, after: Position | None = None, /, **equal: str
) -> list[PlanSummary]:
    """Newest first. `equal` picks by `id`, `environment`, `before_commit` or `after_commit`."""
    columns = [column for column in _plans.c if column is not _plans.c.sealed_document]
    query = newest_first(select(*columns).filter_by(**equal), _plans.c.started_at, after).limit(limit)
    return [_summary(row) for row in transaction.execute(query)]


def get(transaction: Transaction, plan_id: str) -> Plan | None:
    """None unless the plan is done."""
    sealed = transaction.connection.scalar(select(_plans.c.sealed_document).where(_plans.c.id == plan_id))
    return Plan.from_wire(transaction.unseal_json(sealed, f"plan {plan_id}")) if sealed else None


def expire(transaction: Transaction, started_before: float) -> None:
    transaction.execute(delete(_plans).where(_plans.c.started_at < started_before))
    transaction.execute(delete(_parcels).where(_parcels.c.plan.not_in(_running())))


def put_parcel(transaction: Transaction, plan_id: str, node: str, parts: Mapping[str, Json]) -> None:
    """A part that several nodes have is kept once."""
    encoded = {key: documents.encode(part) for key, part in parts.items()}
    names = {key: f"part {documents.digest(part)}" for key, part in encoded.items()}
    rows = {names[key]: part for key, part in encoded.items()} | {node: documents.encode(names)}
    kept = select(_parcels.c.name).filter_by(plan=plan_id).where(_parcels.c.name.in_(rows))
    for name in rows.keys() - set(transaction.connection.scalars(kept)):
        sealed = transaction.seal(documents.compress(rows[name], quickly=True), f"plan {plan_id} {name}")
        transaction.upsert(_parcels, [{"plan": plan_id, "name": name, "sealed_document": sealed}])


def parcel(transaction: Transaction, plan_id: str, node: str) -> dict[str, Json] | None:
    """None unless the plan is waiting for a noop run of the node."""

    def part(name: str) -> Json:
        query = select(_parcels.c.sealed_document).filter_by(plan=plan_id, name=name)
        sealed = transaction.connection.scalar(query.where(_parcels.c.plan.in_(_running())))
        return sealed and transaction.unseal_json(sealed, f"plan {plan_id} {name}")

    parts = {key: part(name) for key, name in (part(node) or {}).items()}
    return parts if parts and None not in parts.values() else None


def drop_parcels(transaction: Transaction, plan_id: str) -> None:
    transaction.execute(delete(_parcels).filter_by(plan=plan_id))


def _running() -> Select[tuple[str]]:
    alive = _plans.c.heard_at >= time.time() - ABANDONED_SECONDS
    return select(_plans.c.id).where(_plans.c.ended_at.is_(None), alive)


def _update(transaction: Transaction, plan_id: str, **columns: object) -> None:
    transaction.execute(update(_plans).where(_plans.c.id == plan_id).values(**columns))


def _state(row: Row[Any]) -> State:
    if row.error is not None:
        return "failed"
    if row.counts:
        return "done"
    alive = row.ended_at is None and row.heard_at >= time.time() - ABANDONED_SECONDS
    return "running" if alive else "interrupted"


def _summary(row: Row[Any]) -> PlanSummary:
    state = _state(row)
    return PlanSummary(
        id=row.id,
        operator=row.operator,
        environment=row.environment,
        before=Version(row.before_name, row.before_commit),
        after=Version(row.after_name, row.after_commit),
        state=state,
        error="the server that was making it stopped" if state == "interrupted" else row.error,
        started_at=row.started_at,
        ended_at=row.ended_at,
        done=row.done,
        total=row.total,
        counts=documents.decode(row.counts, "a stored document") if row.counts else {},
    )
