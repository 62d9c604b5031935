"""Which agents have a line open to some server, and what they last said on it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import select

from trueup.model.presence import Presence
from trueup.server import documents
from trueup.server.store import nodes, schema
from trueup.server.store.database import Transaction


class Sighting(NamedTuple):
    node: str
    since: float  # when the line was opened
    until: float  # when it ended, or will have unless the agent asks again
    presence: Presence


def record(transaction: Transaction, sightings: Sequence[Sighting]) -> None:
    transaction.lock("presence")
    known = load(transaction, [sighting.node for sighting in sightings])
    rows = [
        {"node": node, "since": since, "until": until, "document": documents.encode(presence.to_wire())}
        for node, since, until, presence in sightings
        # A server that an agent has left may note that after the next one has noted its arrival.
        if node not in known or since >= nodes.past(known[node].since)
    ]
    transaction.upsert(schema.presence, rows)


def load(transaction: Transaction, names: Sequence[str] | None = None) -> dict[str, Sighting]:
    table = schema.presence
    query = select(table) if names is None else select(table).where(table.c.node.in_(names))
    return {row.node: _sighting(*row) for row in transaction.execute(query).all()}


def ends_and_pauses(
    transaction: Transaction, name: str | None = None
) -> tuple[dict[str, float], dict[str, Sighting]]:
    """Each line's `until`, and the whole sighting only of nodes with pauses: far quicker than `load`."""
    table = schema.presence
    rows = transaction.execute(select(table) if name is None else select(table).filter_by(node=name)).all()
    ends = {node: until for node, _, until, _ in rows}
    return ends, {row[0]: _sighting(*row) for row in rows if b'"pauses":[]' not in row[3]}


def _sighting(node: str, since: float, until: float, document: bytes) -> Sighting:
    return Sighting(node, since, until, Presence.from_wire(documents.decode(document, "a stored document")))
