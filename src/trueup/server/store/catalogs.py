"""Each node's latest catalog, and the resources that it exports. What comes out is not yet redacted.

What a node exports from a commit that is still being rolled out is kept beside what it exported before, and
only nodes on that commit collect it. Otherwise a canary's exports would reach the whole fleet.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import delete, select, tuple_, update

from trueup.model.values import Json
from trueup.server import documents
from trueup.server.store import deployments, schema
from trueup.server.store.database import Transaction
from trueup.server.store.vault import VaultError

_NO_EXPORTS = documents.compress(b"[]")


class CatalogRecord(NamedTuple):
    """The documents are gzipped JSON in wire form, with `secret_parameters` marked."""

    environment: str
    code_id: str | None
    digest: str  # of the catalog and the exports, apart from the time of the compile
    has_secrets: bool
    outline: bytes
    document: bytes
    exports: Mapping[str, bytes]  # a list of resources for each type
    footprint: bytes | None = None  # what its compile read, by which a plan may skip the node


def exports_topic(type_name: str) -> str:
    return f"exports {type_name}"


def trial(environment: str, code_id: str | None) -> str:
    return f"{environment} {code_id}"


def put(transaction: Transaction, node: str, record: CatalogRecord) -> None:
    row = {
        "node": node,
        "has_secrets": record.has_secrets,
        "sealed_outline": transaction.seal(record.outline, f"outline of {node}"),
        "sealed_document": transaction.seal(record.document, f"catalog of {node}"),
    }
    transaction.upsert(schema.catalogs, [row])
    _replace_exports(transaction, node, record.exports, _trial_of(transaction, record))


def put_footprint(transaction: Transaction, node: str, footprint: bytes) -> None:
    """An older one is never wrong, since a plan checks it against both versions. It only spares less."""
    sealed = transaction.seal(footprint, f"footprint of {node}")
    transaction.upsert(schema.footprints, [{"node": node, "sealed_document": sealed}])


def footprint(transaction: Transaction, node: str) -> bytes | None:
    sealed = transaction.connection.scalar(select(schema.footprints.c.sealed_document).filter_by(node=node))
    return transaction.unseal(sealed, f"footprint of {node}") if sealed else None


def remove(transaction: Transaction, node: str) -> None:
    for table in (schema.catalogs, schema.footprints):
        transaction.execute(delete(table).filter_by(node=node))
    _replace_exports(transaction, node, {}, "")


def get(transaction: Transaction, node: str, *, only_with_secrets: bool = False) -> Json | None:
    table = schema.catalogs
    query = select(table.c.sealed_document).where(table.c.node == node)
    sealed = transaction.connection.scalar(query.where(table.c.has_secrets) if only_with_secrets else query)
    return transaction.unseal_json(sealed, f"catalog of {node}") if sealed else None


def outline(transaction: Transaction, node: str) -> list[Json]:
    """The type and title of each resource."""
    table = schema.catalogs
    sealed = transaction.connection.scalar(select(table.c.sealed_outline).where(table.c.node == node))
    return transaction.unseal_json(sealed, f"outline of {node}") if sealed else []


def exports_of(transaction: Transaction, node: str) -> list[Json]:
    table = schema.exports
    rows = transaction.execute(select(table.c.type, table.c.sealed_document).filter_by(node=node, trial=""))
    return [
        resource
        for type_name, sealed in sorted(rows)
        for resource in transaction.unseal_json(sealed, _place(node, type_name))
    ]


def exported(transaction: Transaction, type_name: str, on_trial: str = "") -> list[tuple[str, Json]]:
    """Each exporting node with its resources of the type, in the same order on any database."""
    table = schema.exports
    query = select(table.c.node, table.c.trial, table.c.sealed_document).filter_by(type=type_name)
    rows = transaction.execute(query.where(table.c.trial.in_({"", on_trial})))
    latest = {node: sealed for node, _, sealed in sorted(rows)}
    return [
        (node, resources)
        for node, sealed in latest.items()
        if (resources := transaction.unseal_json(sealed, _place(node, type_name)))
    ]


def publish_exports(transaction: Transaction, on_trial: str) -> None:
    table = schema.exports
    held = select(table.c.node, table.c.type).filter_by(trial=on_trial)
    for type_name in {row.type for row in transaction.execute(held)}:
        transaction.changed(exports_topic(type_name))
    transaction.execute(delete(table).filter_by(trial="").where(tuple_(table.c.node, table.c.type).in_(held)))
    transaction.execute(update(table).filter_by(trial=on_trial).values(trial=""))


def _trial_of(transaction: Transaction, record: CatalogRecord) -> str:
    def is_live() -> bool:
        live = deployments.find(transaction, record.environment) if record.code_id else None
        return live is None or live.commit_id == record.code_id

    if is_live():
        return ""
    transaction.lock(deployments.TOPIC)  # its rollout may be ending at this moment
    return "" if is_live() else trial(record.environment, record.code_id)


def _replace_exports(
    transaction: Transaction, node: str, exports: Mapping[str, bytes], on_trial: str
) -> None:
    table = schema.exports
    stored: dict[tuple[str, str], bytes | None] = {}
    for old in transaction.execute(select(table).filter_by(node=node)).all():
        try:
            stored[old.type, old.trial] = transaction.unseal(old.sealed_document, _place(node, old.type))
        except VaultError:  # it must stay possible to replace it, and other nodes share this transaction
            stored[old.type, old.trial] = None
    kept = {key: document for key, document in stored.items() if on_trial and not key[1] and document}
    withdrawn = {(type_name, on_trial): _NO_EXPORTS for type_name, _ in kept}
    wanted = kept | withdrawn | {(type_name, on_trial): document for type_name, document in exports.items()}
    for key in stored.keys() | wanted.keys():
        row = {"node": node, "type": key[0], "trial": key[1]}
        if key not in wanted:
            transaction.execute(delete(table).filter_by(**row))
        elif stored.get(key) != wanted[key]:
            sealed = transaction.seal(wanted[key], _place(node, key[0]))
            transaction.upsert(table, [{**row, "sealed_document": sealed}])
        else:
            continue
        transaction.changed(exports_topic(key[0]))


def _place(node: str, type_name: str) -> str:
    return f"{type_name} exports of {node}"
