"""The audit log: who did what. Entries are only ever added."""

from __future__ import annotations

import secrets
import time
from typing import Literal, NamedTuple

from sqlalchemy import select

from trueup.server.store import schema
from trueup.server.store.database import Transaction
from trueup.server.store.journals import Position, newest_first

SERVER = "the server"  # in place of an operator, for what nobody asked for

# These are stored, and scripts look for them: one may be added, but none renamed.
Action = Literal[
    "sign certificate",
    "reject request",
    "revoke certificate",
    "clean certificate",
    "create token",
    "cancel token",
    "extend authority",
    "remove node",
    "set group",
    "change pins",
    "remove group",
    "set operator",
    "remove operator",
    "sign in",
    "end console sessions",
    "deploy environment",
    "remove environment",
    "protect environment",
    "unprotect environment",
    "freeze fleet",
    "unfreeze fleet",
    "start plan",
    "start job",
    "stop job",
    "end job",
    "start rollout",
    "approve rollout",
    "abort rollout",
    "drop rollout",
    "open wave",
    "turn rollout back",
    "halt rollout",
    "finish rollout",
]


class AuditEntry(NamedTuple):
    id: str
    at: float
    operator: str
    action: Action
    subject: str  # what it was done to
    detail: str  # never a secret


def record(transaction: Transaction, operator: str, action: Action, subject: str, detail: str = "") -> None:
    """Call it in the transaction that makes the change, so that neither is kept without the other."""
    entry = AuditEntry(secrets.token_hex(16), time.time(), operator, action, subject, detail)
    transaction.execute(schema.audit.insert().values(**entry._asdict()))


def latest(
    transaction: Transaction,
    limit: int,
    after: Position | None,
    *,
    operator: str | None = None,
    subject: str | None = None,
) -> list[AuditEntry]:
    """Newest first."""
    table = schema.audit
    query = newest_first(select(*table.c[AuditEntry._fields]), table.c.at, after).limit(limit)
    for column, wanted in ((table.c.operator, operator), (table.c.subject, subject)):
        if wanted is not None:
            query = query.where(column == wanted)
    return [AuditEntry(*row) for row in transaction.execute(query)]
