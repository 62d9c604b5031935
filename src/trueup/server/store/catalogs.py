"""Each node's latest catalog, and the resources that it exports. What comes out is not yet redacted."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import delete, select

from trueup.model.values import Json
from trueup.server import documents
from trueup.server.store import schema
from trueup.server.store.database import Transaction


class CatalogRecord(NamedTuple):
    """The documents are gzipped JSON in wire form, with `secret_parameters` marked."""

    environment: str
    code_id: str | None
    digest: str  # of the catalog and the exports, apart from the time of the compile
    has_secrets: bool
    outline: bytes
    document: bytes
    exports: Mapping[str, bytes]  # a list of resources for each type


def exports_topic(type_name: str) -> str:
    return f"exports {type_name}"


def put(transaction: Transaction, node: str, record: CatalogRecord) -> None:
    row = {
        "node": node,
        "has_secrets": record.has_secrets,
        "sealed_outline": transaction.seal(record.outline, f"outline of {node}"),
        "sealed_document": transaction.seal(record.document, f"catalog of {node}"),
    }
    transaction.upsert(schema.catalogs, [row])
    _replace_exports(transaction, node, record.exports)


def remove(transaction: Transaction, node: str) -> None:
    transaction.execute(delete(schema.catalogs).where(schema.catalogs.c.node == node))
    _replace_exports(transaction, node, {})


def get(transaction: Transaction, node: str, *, only_with_secrets: bool = False) -> Json | None:
    table = schema.catalogs
    query = select(table.c.sealed_document).where(table.c.node == node)
    sealed = transaction.connection.scalar(query.where(table.c.has_secrets) if only_with_secrets else query)
    return documents.unpack(transaction.unseal(sealed, f"catalog of {node}")) if sealed else None


def outline(transaction: Transaction, node: str) -> list[Json]:
    """The type and title of each resource."""
    table = schema.catalogs
    sealed = transaction.connection.scalar(select(table.c.sealed_outline).where(table.c.node == node))
    return documents.unpack(transaction.unseal(sealed, f"outline of {node}")) if sealed else []


def exports_of(transaction: Transaction, node: str) -> list[Json]:
    table = schema.exports
    rows = transaction.execute(select(table.c.type, table.c.sealed_document).where(table.c.node == node))
    return [
        resource
        for type_name, sealed in sorted(rows)
        for resource in documents.unpack(transaction.unseal(sealed, _place(node, type_name)))
    ]


def exported(transaction: Transaction, type_name: str) -> list[tuple[str, Json]]:
    """Each exporting node with its resources of the type, in the same order on any database."""
    table = schema.exports
    rows = transaction.execute(select(table.c.node, table.c.sealed_document).where(table.c.type == type_name))
    return [
        (node, documents.unpack(transaction.unseal(sealed, _place(node, type_name))))
        for node, sealed in sorted(rows)
    ]


def _replace_exports(transaction: Transaction, node: str, wanted: Mapping[str, bytes]) -> None:
    table = schema.exports
    rows = transaction.execute(select(table.c.type, table.c.sealed_document).where(table.c.node == node))
    stored = {type_name: transaction.unseal(sealed, _place(node, type_name)) for type_name, sealed in rows}
    for type_name in stored.keys() | wanted.keys():
        if type_name not in wanted:
            transaction.execute(delete(table).where(table.c.node == node, table.c.type == type_name))
        elif stored.get(type_name) != wanted[type_name]:
            sealed = transaction.seal(wanted[type_name], _place(node, type_name))
            transaction.upsert(table, [{"node": node, "type": type_name, "sealed_document": sealed}])
        else:
            continue
        transaction.changed(exports_topic(type_name))


def _place(node: str, type_name: str) -> str:
    return f"{type_name} exports of {node}"
