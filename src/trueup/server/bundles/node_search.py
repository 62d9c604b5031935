"""Chef's search over what nodes have shared of themselves."""

from __future__ import annotations

import threading
import time
from typing import NamedTuple

from trueup.chef.search.documents import node_fields
from trueup.chef.search.query import Fields, Query, parse
from trueup.chef.search.sharing import withheld_error
from trueup.model.diagnostics import LimitError
from trueup.model.values import Json
from trueup.server.store import chef_nodes
from trueup.server.store.database import Transaction

_MAX_SECONDS = 10
_MAX_INDEX_CHARACTERS = 1 << 20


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
        found, deadline = [], time.thread_time() + _MAX_SECONDS
        for each in nodes:
            if time.thread_time() > deadline:
                raise LimitError(f"a search may take {_MAX_SECONDS} s")
            if query.matches(each.fields):
                found.append(each.node)
        return found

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


def check_size(attributes: Json) -> None:
    """Each value is indexed by its whole path, so a small document with long keys could fill the memory."""
    pending, total = [(0, attributes)], 0
    while pending:
        length, value = pending.pop()
        if (total := total + length) > _MAX_INDEX_CHARACTERS:
            raise LimitError(
                f"the paths of shared attributes may have {_MAX_INDEX_CHARACTERS} characters in all"
            )
        if isinstance(value, dict):
            pending += [(length + len(key) + 1, item) for key, item in value.items()]
        elif isinstance(value, list):
            pending += [(length, item) for item in value]


def _check_shared(query: Query, nodes: list[_Indexed]) -> None:
    """To find nothing, because no node shares the attribute, would pass for a true answer."""
    for field in query.fields:
        if not any(field in each.fields for each in nodes):
            for each in nodes:
                for name in each.node["withheld"]:
                    if f"{field}_".startswith(f"{name}_"):
                        raise withheld_error(each.node["name"], [name])
