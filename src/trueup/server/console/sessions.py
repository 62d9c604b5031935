"""Who is signed in. A session lasts no longer than the token that it came from."""

from __future__ import annotations

import secrets
import time
from typing import NamedTuple

from trueup.server.errors import UnauthenticatedError
from trueup.server.operators import Operator, Operators, Role, token_digest
from trueup.server.settings import DAY
from trueup.server.store import audit, sessions
from trueup.server.store.database import Transaction
from trueup.server.store.sessions import SessionRecord
from trueup.server.store.store import Store

LINK_SECONDS = 15 * 60
_LINK_PREFIX = "tuc1."
_HOUR = 3600
_PROLONG_AFTER = 60  # seconds, so that few requests write


class Lifetime(NamedTuple):
    idle: float
    absolute: float
    kept_by_refreshes: bool  # whether a page that refreshes itself counts as use


def lifetime(role: Role) -> Lifetime:
    """A viewer's session can stay up on a wall. One that can change the fleet cannot."""
    return Lifetime(12 * _HOUR, 30 * DAY, True) if role is Role.VIEWER else Lifetime(_HOUR, 12 * _HOUR, False)


class Sessions:
    def __init__(self, store: Store, operators: Operators) -> None:
        self._store = store
        self._operators = operators

    async def make_link(self, operator: Operator) -> tuple[str, float]:
        """A secret that `sign_in` takes once, and when it expires."""
        secret, until = _LINK_PREFIX + secrets.token_urlsafe(32), time.time() + LINK_SECONDS
        await self._store.write(sessions.put, _record(secret, operator, until, until)._replace(is_link=True))
        return secret, until

    async def sign_in(self, token: str, address: str) -> tuple[str, Operator]:
        """Takes an operator's token or a link's secret, and returns the secret of a new session."""
        if token.startswith(_LINK_PREFIX):
            operator = self._holder(await self._store.write(sessions.take_link, token_digest(token)))
            if operator is None:
                raise UnauthenticatedError(
                    "this link is used or has expired", hint="`trueup console` prints a new one"
                )
        else:
            operator = self._operators.identify(f"Bearer {token}")
        secret, now, limits = secrets.token_urlsafe(32), time.time(), lifetime(operator.role)
        record = _record(secret, operator, now + limits.idle, now + limits.absolute)
        await self._store.write(_begin, record, address)
        return secret, operator

    async def resume(self, secret: str, *, refreshing: bool) -> Operator | None:
        record = await self._store.read(sessions.find, token_digest(secret))
        operator = self._holder(record)
        if record and operator:
            limits = lifetime(operator.role)
            until = min(time.time() + limits.idle, record.expires_at)
            if until > record.idle_until + _PROLONG_AFTER and (limits.kept_by_refreshes or not refreshing):
                await self._store.write(sessions.prolong, record.digest, until)
        return operator

    async def sign_out(self, secret: str) -> None:
        await self._store.write(sessions.end, token_digest(secret))

    def _holder(self, record: SessionRecord | None) -> Operator | None:
        if record is None or (record.credential and not self._operators.holder(record.credential)):
            return None
        return Operator(record.operator, Role.parse(record.role), record.credential)


def _record(secret: str, operator: Operator, idle_until: float, expires_at: float) -> SessionRecord:
    name, role, credential = operator
    return SessionRecord(token_digest(secret), False, name, str(role), credential, idle_until, expires_at)


def _begin(transaction: Transaction, record: SessionRecord, address: str) -> None:
    sessions.put(transaction, record)
    audit.record(transaction, record.operator, "sign in", "console", f"as {record.role}, from {address}")
