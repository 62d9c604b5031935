"""Which commit each git environment is at."""

from __future__ import annotations

from typing import NamedTuple

from sqlalchemy import delete, select

from trueup.server.errors import NotFoundError
from trueup.server.store import schema
from trueup.server.store.database import Transaction

TOPIC = "deployments"  # also the name of the lock that whoever changes one must hold


class Deployment(NamedTuple):
    environment: str
    branch: str
    commit_id: str
    deployed_at: float


def load(transaction: Transaction) -> dict[str, Deployment]:
    rows = transaction.execute(select(*schema.deployments.c[Deployment._fields]))
    return {row.environment: Deployment(*row) for row in sorted(rows)}


def find(transaction: Transaction, environment: str) -> Deployment | None:
    query = select(*schema.deployments.c[Deployment._fields]).filter_by(environment=environment)
    row = transaction.execute(query).first()
    return Deployment(*row) if row else None


def live(transaction: Transaction, environment: str) -> Deployment:
    if found := find(transaction, environment):
        return found
    raise NotFoundError(f"there is no environment {environment}", hint="`trueup deploy --list` lists them")


def put(transaction: Transaction, deployment: Deployment) -> None:
    transaction.upsert(schema.deployments, [deployment._asdict()])
    transaction.changed(TOPIC)


def remove(transaction: Transaction, environment: str) -> None:
    transaction.execute(delete(schema.deployments).filter_by(environment=environment))
    transaction.changed(TOPIC)
