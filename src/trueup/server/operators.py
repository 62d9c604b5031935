"""Who may use the API. A credential is a bearer token, so nothing that the CA signs can ever be one."""

from __future__ import annotations

import hashlib
import re
import secrets
import time
from enum import IntEnum
from typing import NamedTuple

from trueup.model.diagnostics import TrueupError
from trueup.server.errors import ForbiddenError, UnauthenticatedError
from trueup.server.store import operators
from trueup.server.store.operators import OperatorRecord
from trueup.server.store.store import Store


class Role(IntEnum):
    """Each may do all that the ones before it may."""

    VIEWER = 1
    OPERATOR = 2
    ADMIN = 3

    @classmethod
    def parse(cls, text: str) -> Role:
        if text.upper() not in cls.__members__:
            raise TrueupError(f"there is no role {text!r}", hint=f"choose from {', '.join(ROLES)}")
        return cls[text.upper()]

    def __str__(self) -> str:
        return self.name.lower()


ROLES = [str(role) for role in Role]


class Operator(NamedTuple):
    name: str
    role: Role
    credential: str | None = None  # the digest of their token; a user of the server's host needs none

    def require(self, role: Role) -> None:
        if self.role < role:
            raise ForbiddenError(f"this needs the role {role}, and {self.name} has {self.role}")


class Operators:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._by_digest: dict[str, OperatorRecord] = {}

    async def start(self) -> None:
        await self._store.follow(operators.TOPIC, self._load)

    def identify(self, authorization: str) -> Operator:
        """The operator behind an `Authorization` header."""
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() != "bearer":
            raise UnauthenticatedError(
                "this needs an operator's token", hint="`trueup operators add` makes one on the server"
            )
        if operator := self.holder(token_digest(token.strip())):
            return operator
        raise UnauthenticatedError("the token is unknown, withdrawn or expired")

    def holder(self, digest: str) -> Operator | None:
        known = self._by_digest.get(digest)
        if known is None or (known.expires_at is not None and known.expires_at < time.time()):
            return None
        return Operator(known.name, Role.parse(known.role), digest)

    async def _load(self) -> None:
        self._by_digest = {record.digest: record for record in await self._store.read(operators.load)}


def new_credential(name: str, role: Role, expires_at: float | None) -> tuple[str, OperatorRecord]:
    """A token, and the record by which it is recognised."""
    if not re.fullmatch(r"\w[\w.@+-]{0,99}", name):
        raise TrueupError(f"{name!r} cannot be an operator's name", hint="use letters, digits and . @ + - _")
    token = f"tuo1.{secrets.token_urlsafe(32)}"
    return token, OperatorRecord(name, str(role), token_digest(token), time.time(), expires_at)


def token_digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
