"""Records what nodes said and were given, without making each request wait for the database."""

from __future__ import annotations

from trueup.server.store import nodes
from trueup.server.store.backlog import Backlog
from trueup.server.store.batch import Batch
from trueup.server.store.nodes import CheckIn
from trueup.server.store.store import Store

FLUSH_SECONDS = 1.0


class CheckIns:
    def __init__(self, store: Store) -> None:
        self._batch = Batch(store, nodes.record_check_ins)
        self._noted = Backlog(store, nodes.record_check_ins)

    async def commit(self, check_in: CheckIn) -> None:
        """For a new catalog: any server may be asked for its files, and other nodes for its exports."""
        await self._batch.commit(check_in._replace(delayed=False))

    def note(self, check_in: CheckIn) -> None:
        """For one that changes little. A crash loses a second of these, until nodes check in again."""
        self._noted.note(check_in.node, check_in)

    async def flush_node(self, node: str) -> None:
        if node in self._noted:
            await self.flush()

    async def flush(self) -> None:
        """Whoever reads nodes or facts calls this first, to see all that this server has answered."""
        await self._noted.flush()
