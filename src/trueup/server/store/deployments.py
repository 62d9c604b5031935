"""Which commit each git environment is at."""

from __future__ import annotations

from typing import NamedTuple

from sqlalchemy import delete, select

from trueup.server.store import schema
from trueup.server.store.database import Transaction

TOPIC = "deployments"


class Deployment(NamedTuple):
    environment: str
    branch: str
    commit_id: str
    deployed_at: float


def load(transaction: Transaction) -> dict[str, Deployment]:
    rows = transaction.execute(select(*schema.deployments.c[Deployment._fields]))
    return {row.environment: Deployment(*row) for row in sorted(rows)}


def move(transaction: Transaction, name: str, old: Deployment | None, new: Deployment | None) -> bool:
    """Does nothing, and returns False, if another server has moved the environment on from `old`."""
    transaction.lock(TOPIC)
    if load(transaction).get(name) != old:
        return False
    if new is None:
        transaction.execute(delete(schema.deployments).where(schema.deployments.c.environment == name))
    else:
        transaction.upsert(schema.deployments, [new._asdict()])
    transaction.changed(TOPIC)
    return True
