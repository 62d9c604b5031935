"""Node groups. They are sealed because their parameters end up in catalogs."""

from __future__ import annotations

from sqlalchemy import delete, select

from trueup.model.values import Json
from trueup.server.errors import NotFoundError
from trueup.server.store import schema
from trueup.server.store.database import Transaction

TOPIC = "groups"


def load(transaction: Transaction) -> dict[str, Json]:
    return {
        name: transaction.unseal_json(sealed, f"group {name}")
        for name, sealed in sorted(transaction.execute(select(schema.node_groups)))
    }


def get(transaction: Transaction, name: str) -> Json:
    if (definition := load(transaction).get(name)) is None:
        raise NotFoundError(f"there is no group {name}", hint="`trueup groups list` lists them")
    return definition


def put(transaction: Transaction, name: str, definition: Json) -> None:
    sealed = transaction.seal_json(definition, f"group {name}")
    transaction.upsert(schema.node_groups, [{"name": name, "sealed_document": sealed}])
    transaction.changed(TOPIC)


def remove(transaction: Transaction, name: str) -> None:
    get(transaction, name)
    transaction.execute(delete(schema.node_groups).filter_by(name=name))
    transaction.changed(TOPIC)
