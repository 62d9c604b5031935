"""Answers a compile's questions about other nodes, and later tells whether the answers still stand."""

from __future__ import annotations

from collections.abc import Awaitable, Callable

from trueup.model.diagnostics import FormatError, TrueupError
from trueup.model.values import Json
from trueup.server import documents
from trueup.server.store import catalogs
from trueup.server.store.database import Transaction
from trueup.server.store.store import Store

# Answers `puppetdb_query()`, for PQL text or an AST, with secrets left out.
QueryEngine = Callable[[Json], Awaitable[Json]]


class Questions:
    """Those of one compile."""

    __slots__ = ("_answers", "_query", "_revisions", "_store")

    def __init__(self, store: Store, query: QueryEngine) -> None:
        self._store = store
        self._query = query
        self._revisions: dict[str, int] = {}
        self._answers: list[tuple[Json, str | None]] = []  # each query, with a digest of its answer

    async def answer(self, question: str, about: Json) -> Json:
        if question == "exports" and isinstance(about, str):
            revision, found = await self._store.read(_exports, about)
            self._revisions.setdefault(catalogs.exports_topic(about), revision)
            return found
        if question == "query":
            return await self._answer_query(about)
        raise FormatError(f"a compile worker asked for {question!r}")

    async def still_stand(self) -> bool:
        if any(self._store.revision(topic) > seen for topic, seen in self._revisions.items()):
            return False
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


def _exports(transaction: Transaction, type_name: str) -> tuple[int, Json]:
    return transaction.revision(catalogs.exports_topic(type_name)), catalogs.exported(transaction, type_name)


def _digest(answer: Json) -> str:
    return documents.digest(documents.encode(answer))
