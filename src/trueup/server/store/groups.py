"""Node groups. They are sealed because their parameters end up in catalogs."""

from __future__ import annotations

from sqlalchemy import delete, select

from trueup.model.values import Json
from trueup.server import documents
from trueup.server.store import schema
from trueup.server.store.database import Transaction

TOPIC = "groups"


def load(transaction: Transaction) -> dict[str, Json]:
    return {
        name: documents.unpack(transaction.unseal(sealed, f"group {name}"))
        for name, sealed in sorted(transaction.execute(select(schema.node_groups)))
    }


def put(transaction: Transaction, name: str, definition: Json) -> None:
    sealed = transaction.seal(documents.compress(documents.encode(definition)), f"group {name}")
    transaction.upsert(schema.node_groups, [{"name": name, "sealed_document": sealed}])
    transaction.changed(TOPIC)


def remove(transaction: Transaction, name: str) -> bool:
    table = schema.node_groups
    transaction.changed(TOPIC)
    return transaction.execute(delete(table).where(table.c.name == name)).rowcount > 0
