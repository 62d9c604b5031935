"""Operators' credentials. Only a digest of each is kept."""

from __future__ import annotations

from typing import NamedTuple

from sqlalchemy import delete, select

from trueup.server.store import schema
from trueup.server.store.database import Transaction

TOPIC = "operators"


class OperatorRecord(NamedTuple):
    name: str
    role: str
    digest: str
    created_at: float
    expires_at: float | None


def load(transaction: Transaction) -> list[OperatorRecord]:
    table = schema.operators
    return [OperatorRecord(*row) for row in transaction.execute(select(table).order_by(table.c.name))]


def put(transaction: Transaction, record: OperatorRecord) -> None:
    transaction.upsert(schema.operators, [record._asdict()])
    transaction.changed(TOPIC)


def remove(transaction: Transaction, name: str) -> bool:
    table = schema.operators
    transaction.changed(TOPIC)
    return transaction.execute(delete(table).where(table.c.name == name)).rowcount > 0
