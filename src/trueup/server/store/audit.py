"""The audit log: who did what. Entries are only ever added."""

from __future__ import annotations

import secrets
import time
from typing import NamedTuple

from sqlalchemy import select

from trueup.server.store import schema
from trueup.server.store.database import Transaction

SERVER = "the server"  # in place of an operator, for what nobody asked for


class AuditEntry(NamedTuple):
    at: float
    operator: str
    action: str  # such as "start job"
    subject: str  # what it was done to
    detail: str  # never a secret


def record(transaction: Transaction, operator: str, action: str, subject: str, detail: str = "") -> None:
    """Call it in the transaction that makes the change, so that neither is kept without the other."""
    entry = AuditEntry(time.time(), operator, action, subject, detail)
    transaction.execute(schema.audit.insert().values(id=secrets.token_hex(16), **entry._asdict()))


def latest(
    transaction: Transaction, limit: int, *, operator: str | None = None, subject: str | None = None
) -> list[AuditEntry]:
    """Newest first."""
    table = schema.audit
    query = select(*table.c[AuditEntry._fields]).order_by(table.c.at.desc()).limit(limit)
    for column, wanted in ((table.c.operator, operator), (table.c.subject, subject)):
        if wanted is not None:
            query = query.where(column == wanted)
    return [AuditEntry(*row) for row in transaction.execute(query)]
