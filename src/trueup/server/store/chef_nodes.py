"""What each node with a run list shares with the others' searches."""

from __future__ import annotations

from sqlalchemy import delete, select

from trueup.model.values import Json
from trueup.server import documents
from trueup.server.store import schema
from trueup.server.store.database import Transaction


def put(transaction: Transaction, name: str, node: Json) -> None:
    content = documents.encode(node)
    row = {"node": name, "digest": documents.digest(content), "document": documents.compress(content)}
    transaction.upsert(schema.chef_nodes, [row])


def get(transaction: Transaction, name: str) -> Json:
    table = schema.chef_nodes
    stored = transaction.connection.scalar(select(table.c.document).where(table.c.node == name))
    return stored and documents.unpack(stored)


def digests(transaction: Transaction) -> dict[str, str]:
    table = schema.chef_nodes
    return dict(transaction.execute(select(table.c.node, table.c.digest)).tuples().all())


def remove(transaction: Transaction, name: str) -> None:
    transaction.execute(delete(schema.chef_nodes).where(schema.chef_nodes.c.node == name))
