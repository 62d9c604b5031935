"""The CA's records: its own key, requests, certificates, revocations and enrolment tokens."""

from __future__ import annotations

import time
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import delete, func, select

from trueup.server.store import schema
from trueup.server.store.database import Transaction

TOPIC = "authority"


class AuthorityRecord(NamedTuple):
    """All in PEM. The times are whole seconds that grow with each change, for `If-Modified-Since`."""

    key: bytes
    chain: bytes
    chain_at: int
    own_list: bytes
    parent_lists: bytes  # those of the CAs above an imported one
    list_number: int
    list_at: int


class RequestRecord(NamedTuple):
    name: str
    requested_at: float
    pem: bytes


class CertificateRecord(NamedTuple):
    serial: str  # in hexadecimal
    name: str
    issued_at: float
    expires_at: float
    pem: bytes | None
    revoked_at: float | None = None


class Revocation(NamedTuple):
    serial: str
    revoked_at: float
    expires_at: float | None


class TokenRecord(NamedTuple):
    digest: str
    name: str | None
    role: str | None
    replaces: bool
    expires_at: float


def authority(transaction: Transaction) -> AuthorityRecord | None:
    row = transaction.execute(select(schema.authority)).first()
    return AuthorityRecord(transaction.unseal(row.sealed_key, "CA key"), *row[2:]) if row else None


def put_authority(transaction: Transaction, record: AuthorityRecord) -> None:
    row = record._asdict()
    row.update(id=1, sealed_key=transaction.seal(row.pop("key"), "CA key"))
    transaction.upsert(schema.authority, [row])
    transaction.changed(TOPIC)


def server_names(transaction: Transaction) -> list[str]:
    return list(transaction.connection.scalars(select(schema.server_names.c.name)))


def add_server_names(transaction: Transaction, names: Iterable[str]) -> None:
    transaction.upsert(schema.server_names, [{"name": name} for name in sorted(names)])


def requests(transaction: Transaction, name: str | None = None) -> list[RequestRecord]:
    table = schema.signing_requests
    query = select(table).order_by(table.c.name)
    rows = transaction.execute(query if name is None else query.where(table.c.name == name))
    return [
        RequestRecord(
            row.name, row.requested_at, transaction.unseal(row.sealed_pem, f"request of {row.name}")
        )
        for row in rows
    ]


def count_requests(transaction: Transaction) -> int:
    return transaction.execute(select(func.count()).select_from(schema.signing_requests)).scalar_one()


def put_request(transaction: Transaction, name: str, pem: bytes) -> None:
    sealed = transaction.seal(pem, f"request of {name}")
    transaction.upsert(
        schema.signing_requests, [{"name": name, "requested_at": time.time(), "sealed_pem": sealed}]
    )


def delete_request(transaction: Transaction, name: str) -> bool:
    table = schema.signing_requests
    return transaction.execute(delete(table).where(table.c.name == name)).rowcount > 0


def certificates(transaction: Transaction, name: str | None = None) -> list[CertificateRecord]:
    """By name, and for each name the oldest first."""
    table, revoked = schema.certificates, schema.revocations
    query = (
        select(table, revoked.c.revoked_at)
        .outerjoin(revoked, revoked.c.serial == table.c.serial)
        .order_by(table.c.name, table.c.issued_at)
    )
    rows = transaction.execute(query if name is None else query.where(table.c.name == name))
    return [CertificateRecord(*row) for row in rows]


def put_certificates(transaction: Transaction, records: Iterable[CertificateRecord]) -> None:
    columns = schema.certificates.c.keys()
    rows = [{name: getattr(record, name) for name in columns} for record in records]
    transaction.upsert(schema.certificates, rows)


def delete_certificates(transaction: Transaction, name: str) -> None:
    transaction.execute(delete(schema.certificates).where(schema.certificates.c.name == name))


def revocations(transaction: Transaction) -> list[Revocation]:
    """Those that still matter: an expired certificate is refused anyway."""
    table = schema.revocations
    query = select(table).where(table.c.expires_at.is_(None) | (table.c.expires_at > time.time()))
    return [Revocation(*row) for row in transaction.execute(query)]


def is_revoked(transaction: Transaction, serial: str) -> bool:
    table = schema.revocations
    return transaction.execute(select(table.c.serial).where(table.c.serial == serial)).first() is not None


def put_revocations(transaction: Transaction, records: Iterable[Revocation]) -> None:
    transaction.upsert(schema.revocations, [record._asdict() for record in records])


def tokens(transaction: Transaction) -> list[TokenRecord]:
    table = schema.enrolment_tokens
    query = select(table).where(table.c.expires_at > time.time()).order_by(table.c.expires_at)
    return [TokenRecord(*row) for row in transaction.execute(query)]


def put_token(transaction: Transaction, record: TokenRecord) -> None:
    transaction.upsert(schema.enrolment_tokens, [record._asdict()])


def take_token(transaction: Transaction, digest: str) -> TokenRecord | None:
    """Uses the token up, unless the transaction then fails."""
    table = schema.enrolment_tokens
    query = delete(table).where(table.c.digest == digest, table.c.expires_at > time.time())
    row = transaction.execute(query.returning(table)).first()
    return TokenRecord(*row) if row else None


def expire(transaction: Transaction, requests_before: float) -> None:
    waiting, unused = schema.signing_requests, schema.enrolment_tokens
    transaction.execute(delete(waiting).where(waiting.c.requested_at < requests_before))
    transaction.execute(delete(unused).where(unused.c.expires_at < time.time()))


def forget_all(transaction: Transaction) -> None:
    for table in (schema.signing_requests, schema.certificates, schema.revocations, schema.enrolment_tokens):
        transaction.execute(delete(table))
