"""Facts once more, stored by name, so that a search reads one small value of each node and not all its facts.

It is filled in the background, so check-ins pay nothing for it, and only values that changed are written.
"""

from __future__ import annotations

import hashlib
import logging
import re
from collections.abc import Iterator, Mapping, Sequence

from sqlalchemy import bindparam, delete, select

from trueup.model.values import Json
from trueup.server import documents
from trueup.server.errors import DamagedError
from trueup.server.facts import Facts
from trueup.server.store import schema
from trueup.server.store.database import Transaction

MAX_VALUES = 1000  # of one node
MAX_VALUE_BYTES = 16 * 1024
_SPLIT_ABOVE_BYTES = 400  # a larger hash is stored key by key
_MAX_DEPTH = 4
_SEARCHABLE_KEY = re.compile(r"[\w:.-]{1,100}")  # no rule can name any other

log = logging.getLogger(__name__)

_values, _marks = schema.fact_values, schema.fact_marks


def behind(transaction: Transaction) -> list[str]:
    """The nodes whose facts are not the ones in the index, those that are not in it at all first."""
    table = schema.nodes
    changed = (
        select(table.c.name)
        .outerjoin(_marks, _marks.c.node == table.c.name)
        .where(table.c.facts_at.is_distinct_from(_marks.c.facts_at))
        .order_by(_marks.c.facts_at.nulls_first())
    )
    return list(transaction.connection.scalars(changed))


def update(transaction: Transaction, names: Sequence[str]) -> None:
    table, facts = schema.nodes, schema.facts
    query = (
        select(table.c.name, table.c.facts_at, facts.c.trusted, facts.c.document)
        .join_from(table, facts, facts.c.node == table.c.name)
        .where(table.c.name.in_(names))
        .order_by(table.c.name)
        .with_for_update(of=table)  # in the order of `nodes.claim`
    )
    for node, facts_at, trusted, packed in transaction.execute(query).all():
        known = {
            "trusted": documents.decode(trusted, "a stored document"),
            "facts": _readable_facts(node, packed),
        }
        digests = _replace(transaction, node, _pieces(known))
        mark = {"node": node, "facts_at": facts_at, "digests": documents.compress(documents.encode(digests))}
        transaction.upsert(_marks, [mark])


def forget(transaction: Transaction, node: str) -> None:
    _replace(transaction, node, {})
    transaction.execute(delete(_marks).where(_marks.c.node == node))


def holding(transaction: Transaction, path: Sequence[str]) -> Iterator[tuple[str, int, bytes]]:
    """For each node, the stored piece in which `path` would lie, and how many steps of `path` lead to it."""
    for steps in range(2, len(path) + 1):
        query = select(_values.c.node, _values.c.document).where(_values.c.name == ".".join(path[:steps]))
        yield from ((node, steps, bytes(document)) for node, document in transaction.execute(query).all())


def _readable_facts(node: str, packed: bytes) -> dict[str, Json]:
    try:
        return Facts.unpack(node, packed)
    except DamagedError as error:  # the other nodes must still be indexed
        log.error("%s", error)
        return {}


def _replace(transaction: Transaction, node: str, pieces: Mapping[str, bytes]) -> dict[str, str]:
    stored = transaction.connection.scalar(select(_marks.c.digests).where(_marks.c.node == node))
    before = documents.unpack(stored) if stored else {}
    digests = {name: hashlib.blake2b(piece, digest_size=8).hexdigest() for name, piece in pieces.items()}
    if gone := [{"gone": name} for name in before if name not in pieces]:
        transaction.execute(delete(_values).filter_by(node=node, name=bindparam("gone")), gone)
    changed = [name for name in pieces if before.get(name) != digests[name]]
    transaction.upsert(_values, [{"name": name, "node": node, "document": pieces[name]} for name in changed])
    return digests


def _pieces(known: Mapping[str, Json]) -> dict[str, bytes]:
    """JSON by dotted path. Breadth first, so that the limit costs only the deepest values."""
    pieces: dict[str, bytes] = {}
    hashes = [(root, 1, values) for root, values in known.items()]
    for prefix, depth, values in hashes:
        for key in filter(_SEARCHABLE_KEY.fullmatch, values):
            piece = documents.encode(values[key])
            if len(piece) > _SPLIT_ABOVE_BYTES and isinstance(values[key], dict) and depth < _MAX_DEPTH:
                hashes.append((f"{prefix}.{key}", depth + 1, values[key]))
            elif len(piece) <= MAX_VALUE_BYTES and len(pieces) < MAX_VALUES:
                pieces[f"{prefix}.{key}"] = piece
    return pieces
