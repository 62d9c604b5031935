"""The filebucket, where stock agents keep what they overwrite. Each node sees only its own files."""

from __future__ import annotations

from sqlalchemy import select

from trueup.server.store import schema
from trueup.server.store.database import Transaction


def put(transaction: Transaction, node: str, checksum: str, content: bytes) -> None:
    sealed = transaction.seal(content, f"file {checksum} of {node}")
    transaction.upsert(schema.bucket, [{"node": node, "checksum": checksum, "sealed_content": sealed}])


def get(transaction: Transaction, node: str, checksum: str) -> bytes | None:
    table = schema.bucket
    query = select(table.c.sealed_content).where(table.c.node == node, table.c.checksum == checksum)
    sealed = transaction.connection.scalar(query)
    return transaction.unseal(sealed, f"file {checksum} of {node}") if sealed else None
