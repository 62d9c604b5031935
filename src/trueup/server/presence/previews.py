"""What a node would be given if it asked now, going by the facts that it last sent."""

from __future__ import annotations

from typing import NamedTuple

from trueup.model.values import Json
from trueup.server.ca.trust import Named
from trueup.server.compile.service import CatalogService, Delivery
from trueup.server.files.inline import catalog_tag
from trueup.server.files.service import FileService
from trueup.server.store import nodes
from trueup.server.store.database import Transaction
from trueup.server.store.store import Store


class _Node(NamedTuple):
    name: str
    trusted: dict[str, Json]


class Preview(NamedTuple):
    node: Named
    delivery: Delivery
    etag: str  # as a trueup agent would get it


class Previews:
    def __init__(self, store: Store, catalogs: CatalogService, files: FileService) -> None:
        self._store = store
        self._catalogs = catalogs
        self._files = files

    async def of(self, name: str) -> Preview | None:
        """None for a node that has sent no facts. Raises TrueupError if its code does not compile."""
        await self._catalogs.check_ins.flush_node(name)
        facts, trusted, environment = await self._store.read(_last_request, name)
        if facts is None:
            return None
        node = _Node(name, trusted)
        delivery = await self._catalogs.preview(node, facts, environment)
        inlined = await self._files.inline(node, delivery.checkout.environment, delivery.product.sources)
        return Preview(node, delivery, f'"{catalog_tag(delivery.digest, inlined)}"')

    async def plugins(self, preview: Preview) -> str:
        """A digest of what plugin sync would bring, which may change the node's facts."""
        return await self._files.plugins_digest(preview.node, preview.delivery.checkout.environment)


def _last_request(transaction: Transaction, name: str) -> tuple[dict[str, Json] | None, Json, str | None]:
    environment = nodes.pin(transaction, name).environment
    return nodes.facts(transaction, name), nodes.trusted(transaction, name), environment
