"""The console's sessions, and the one-time links that start one. Only a digest of each secret is kept."""

from __future__ import annotations

import time
from typing import NamedTuple

from sqlalchemy import delete, select, update

from trueup.server.store import schema
from trueup.server.store.database import Transaction

_sessions = schema.console_sessions


class SessionRecord(NamedTuple):
    digest: str
    is_link: bool
    operator: str
    role: str
    credential: str | None  # the digest of the operator's token; None for a user of the server's host
    idle_until: float  # never later than `expires_at`
    expires_at: float


def put(transaction: Transaction, record: SessionRecord) -> None:
    transaction.execute(delete(_sessions).where(_sessions.c.idle_until < time.time()))
    transaction.execute(_sessions.insert().values(record._asdict()))


def find(transaction: Transaction, digest: str) -> SessionRecord | None:
    query = select(_sessions).filter_by(digest=digest, is_link=False)
    row = transaction.execute(query.where(_sessions.c.idle_until > time.time())).first()
    return SessionRecord(*row) if row else None


def take_link(transaction: Transaction, digest: str) -> SessionRecord | None:
    """Uses the link up."""
    query = delete(_sessions).filter_by(digest=digest, is_link=True)
    row = transaction.execute(query.where(_sessions.c.idle_until > time.time()).returning(_sessions)).first()
    return SessionRecord(*row) if row else None


def prolong(transaction: Transaction, digest: str, idle_until: float) -> None:
    transaction.execute(update(_sessions).filter_by(digest=digest).values(idle_until=idle_until))


def end(transaction: Transaction, digest: str) -> None:
    transaction.execute(delete(_sessions).filter_by(digest=digest))


def end_all(transaction: Transaction) -> None:
    transaction.execute(delete(_sessions))
