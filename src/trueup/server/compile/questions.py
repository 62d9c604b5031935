"""Answers a compile's questions about other nodes, and later tells whether the answers still stand."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from trueup.model.diagnostics import FormatError, TrueupError
from trueup.model.values import Json
from trueup.server import documents
from trueup.server.store import catalogs
from trueup.server.store.database import Transaction
from trueup.server.store.store import Store

# Answers `puppetdb_query()`, for PQL text or an AST, with secrets left out.
QueryEngine = Callable[[Json], Awaitable[Json]]


class _Seen(NamedTuple):
    revision: int
    digest: str


class Questions:
    """Those of one compile."""

    __slots__ = ("_answers", "_exports", "_node", "_query", "_store", "_trial")

    def __init__(self, store: Store, query: QueryEngine, node: str, trial: str = "") -> None:
        self._store = store
        self._query = query
        self._node = node
        self._trial = trial  # whose exports it sees, before they are published
        self._exports: dict[str, _Seen] = {}  # by type
        self._answers: list[tuple[Json, str | None]] = []  # each query, with a digest of its answer

    async def answer(self, question: str, about: Json) -> Json:
        if question == "exports" and isinstance(about, str):
            found, seen = await self._store.read(_others_exports, about, self._node, self._trial)
            self._exports.setdefault(about, seen)
            return found
        if question == "query":
            return await self._answer_query(about)
        raise FormatError(f"a compile worker asked for {question!r}")

    async def still_stand(self) -> bool:
        for type_name, before in self._exports.items():
            if self._store.revision(catalogs.exports_topic(type_name)) > before.revision:
                # The change may have been the node's own, or may have been undone.
                _, now = await self._store.read(_others_exports, type_name, self._node, self._trial)
                if now.digest != before.digest:
                    return False
                self._exports[type_name] = now
        for query, seen in self._answers:
            try:
                if _digest(await self._query(query)) != seen:
                    return False
            except TrueupError:
                return False
        return True

    async def _answer_query(self, query: Json) -> Json:
        digest = None  # so that a catalog which got over a failed query is not reused
        try:
            answer = await self._query(query)
            digest = _digest(answer)
        finally:
            self._answers.append((query, digest))
        return answer


def _others_exports(transaction: Transaction, type_name: str, node: str, trial: str) -> tuple[Json, _Seen]:
    found = [entry for entry in catalogs.exported(transaction, type_name, trial) if entry[0] != node]
    return found, _Seen(transaction.revision(catalogs.exports_topic(type_name)), _digest(found))


def _digest(answer: Json) -> str:
    return documents.digest(documents.encode(answer))
