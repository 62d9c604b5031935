"""Chef's search over what nodes have shared of themselves."""

from __future__ import annotations

import threading
from typing import NamedTuple

from trueup.chef.search.documents import node_fields
from trueup.chef.search.query import Fields, Query, parse
from trueup.chef.search.sharing import withheld_error
from trueup.model.values import Json
from trueup.server.store import chef_nodes
from trueup.server.store.database import Transaction


class _Indexed(NamedTuple):
    digest: str
    node: Json
    fields: Fields


class NodeSearch:
    """Each search compares digests with the store, and indexes again only the nodes that have changed."""

    def __init__(self) -> None:
        self._nodes: dict[str, _Indexed] = {}
        self._turn = threading.Lock()

    def find(self, transaction: Transaction, text: str) -> list[Json]:
        query, nodes = parse(text), self._current(transaction)
        _check_shared(query, nodes)
        return [each.node for each in nodes if query.matches(each.fields)]

    def _current(self, transaction: Transaction) -> list[_Indexed]:
        with self._turn:
            digests, known = chef_nodes.digests(transaction), self._nodes
            for name, digest in digests.items():
                if (name not in known or known[name].digest != digest) and (
                    node := chef_nodes.get(transaction, name)
                ):
                    known[name] = _Indexed(digest, node, node_fields(node))
            self._nodes = {name: known[name] for name in sorted(digests.keys() & known.keys())}
            return list(self._nodes.values())


def _check_shared(query: Query, nodes: list[_Indexed]) -> None:
    """To find nothing, because no node shares the attribute, would pass for a true answer."""
    for field in query.fields:
        if not any(field in each.fields for each in nodes):
            for each in nodes:
                for name in each.node["withheld"]:
                    if f"{field}_".startswith(f"{name}_"):
                        raise withheld_error(each.node["name"], [name])
