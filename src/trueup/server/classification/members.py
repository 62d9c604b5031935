"""Which nodes are in a group, going by what they last sent."""

from __future__ import annotations

from collections.abc import Iterable

from trueup.model.values import Json
from trueup.server.classification.groups import Group
from trueup.server.store import groups, nodes
from trueup.server.store.database import Transaction


def members(transaction: Transaction, name: str, candidates: Iterable[str]) -> list[str]:
    group = Group.from_wire(name, groups.get(transaction, name))

    def known(node: str) -> dict[str, Json]:
        facts = nodes.facts(transaction, node) if group.forgeable else None
        return {"trusted": nodes.trusted(transaction, node) or {}, "facts": facts or {}}

    return [node for node in candidates if group.includes(node, known(node))]
