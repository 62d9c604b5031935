"""From a node's facts to its catalog: classify, reuse or compile, and record."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from trueup.model.diagnostics import FormatError
from trueup.model.documents import Document
from trueup.model.values import Json
from trueup.puppet.node import Node
from trueup.puppet.record import Record
from trueup.server.bundles.bundles import Bundle, Bundles
from trueup.server.ca.trust import Named, Peer
from trueup.server.check_ins import CheckIns
from trueup.server.classification.classifier import Classifier
from trueup.server.code.source import Checkout, CodeSource
from trueup.server.compile.cache import CatalogCache, Entry
from trueup.server.compile.disk_reads import DiskReads
from trueup.server.compile.pool import Pool
from trueup.server.compile.product import Product, make_product
from trueup.server.compile.questions import Questions
from trueup.server.errors import CodeError, MissingEnvironmentError
from trueup.server.facts import Facts
from trueup.server.metrics import Metrics
from trueup.server.store.catalogs import trial
from trueup.server.store.nodes import CheckIn

_LOG_LEVELS = {"error": logging.ERROR, "warning": logging.WARNING, "notice": logging.INFO}

log = logging.getLogger(__name__)


class Delivery(NamedTuple):
    product: Product
    checkout: Checkout
    cached: bool
    repeatable: bool = True  # false if the compile read the clock or the like
    bundle: Bundle | None = None

    @property
    def digest(self) -> str:
        """Of all that a trueup agent gets."""
        return self.product.record.digest + (self.bundle.digest if self.bundle else "")


@dataclass(frozen=True)
class CatalogService:
    classifier: Classifier
    code: CodeSource
    cache: CatalogCache
    pool: Pool
    check_ins: CheckIns
    new_questions: Callable[[str, str], Questions]
    server_facts: Mapping[str, str]
    metrics: Metrics
    bundles: Bundles = field(default_factory=Bundles)
    # The nodes whose cached catalog is the one in the database, each with the code's revision at that time.
    _stored: dict[str, int] = field(default_factory=dict)

    async def catalog(self, peer: Peer, facts: Facts, requested_environment: str | None) -> Delivery:
        check_in = CheckIn(peer.name, time.time(), facts.document, peer.trusted)
        try:
            delivery = await self._deliver(peer, facts, requested_environment, check_in)
        except (CodeError, MissingEnvironmentError) as error:
            log.error("no catalog for %s: %s", peer.name, error.diagnostic.render())
            self.metrics.catalogs.labels("failed").inc()
            self.check_ins.note(check_in)
            raise
        self.metrics.catalogs.labels("cached" if delivery.cached else "compiled").inc()
        return delivery

    async def preview(self, peer: Named, facts: Mapping[str, Json], requested: str | None) -> Delivery:
        """What `catalog` would give. It is cached, but neither stored nor exported until the node asks."""
        arrived = time.monotonic()
        node, checkout, bundle = await self._subject(peer, facts, requested)
        if product := await self.cache.find(node, checkout, arrived):
            return Delivery(product, checkout, cached=True, bundle=bundle)
        entry = await self._compile(node, checkout)
        self._stored.pop(peer.name, None)
        self.cache.keep(peer.name, entry)
        return Delivery(
            entry.product, checkout, cached=False, repeatable=entry.node_reads.cacheable, bundle=bundle
        )

    async def fleet_answers_stand(self, name: str) -> bool:
        """Whether what the node's cached catalog learnt of other nodes is still true."""
        entry = self.cache.peek(name)
        return entry is not None and await entry.questions.still_stand()

    async def _subject(
        self, peer: Named, facts: Mapping[str, Json], requested: str | None
    ) -> tuple[Node, Checkout, Bundle | None]:
        chosen = await self.classifier.classify(peer.trusted, facts)
        checkout = await self.code.checkout(chosen.environment_for(requested), node=peer.name)
        node = Node(peer.name, facts, peer.trusted, self.server_facts, chosen.classes, chosen.parameters)
        return node, checkout, await self.bundles.of(checkout.environment, peer.name, chosen)

    async def _deliver(self, peer: Peer, facts: Facts, requested: str | None, check_in: CheckIn) -> Delivery:
        arrived, revision = time.monotonic(), self.code.revision
        node, checkout, bundle = await self._subject(peer, facts.values, requested)
        if product := await self.cache.find(node, checkout, arrived):
            if self._stored.get(peer.name) != revision:
                await self.check_ins.commit(check_in._replace(catalog=product.record))
                self._stored[peer.name] = revision
            else:
                self.check_ins.note(check_in._replace(catalog=product.record))
            return Delivery(product, checkout, cached=True, bundle=bundle)
        if requested not in (None, checkout.environment.name):
            log.info(
                "%s asked for the environment %r, and gets %s",
                peer.name,
                requested,
                checkout.environment.name,
            )
        self.check_ins.note(check_in)  # so that the compile's own queries can find the node
        entry = await self._compile(node, checkout)
        if (await self.code.checkout(checkout.environment.name, node=peer.name)).code_id != checkout.code_id:
            return await self._deliver(peer, facts, requested, check_in)  # a rollout may have turned back
        await self.check_ins.commit(check_in._replace(catalog=entry.product.record))
        self.cache.keep(peer.name, entry)
        self._stored[peer.name] = revision
        return Delivery(entry.product, checkout, cached=False, bundle=bundle)

    async def _compile(self, node: Node, checkout: Checkout) -> Entry:
        questions = self.new_questions(node.name, trial(checkout.environment.name, checkout.code_id))
        job = {"environment": checkout.environment._asdict(), "node": node._asdict()}
        reply = await self.pool.compile(node.name, job, questions.answer)
        try:
            _log_messages(node.name, reply)
            if problem := reply.optional("error", str):
                raise CodeError(problem)
            entry = await asyncio.to_thread(_entry, reply, node.name, checkout, questions)
        except FormatError as error:
            raise CodeError(f"the compile worker's reply makes no sense: {error}") from error
        for reason in entry.node_reads.volatile:
            log.debug("the catalog of %s cannot be reused, as its compile %s", node.name, reason)
        return entry


def _entry(reply: Document, node: str, checkout: Checkout, questions: Questions) -> Entry:
    try:
        record = Record.from_wire(reply.raw("record"))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise FormatError("the record of what it read is malformed") from error
    node_reads = record._replace(files={}, kinds={}, globs={}, listings={}, exports={}, queries=[])
    return Entry(make_product(reply, node, checkout), checkout, node_reads, DiskReads(record), questions)


def _log_messages(node: str, reply: Document) -> None:
    for message in reply.items("messages"):
        match message:
            case [str(severity), str(text)]:
                log.log(_LOG_LEVELS.get(severity, logging.DEBUG), "compiling for %s: %s", node, text)
