"""Classifies a node by its groups and by an external classifier, which has the last word."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence

from trueup.model.diagnostics import TrueupError
from trueup.model.documents import Document
from trueup.model.values import Json
from trueup.server.ca.trust import Peer
from trueup.server.classification import groups
from trueup.server.classification.groups import Classification, Group
from trueup.server.errors import CodeError
from trueup.server.programs import Program
from trueup.server.store import groups as stored_groups
from trueup.server.store import nodes
from trueup.server.store.store import Store

_REMEMBER_SECONDS = 30.0


class Classifier:
    def __init__(self, store: Store, default_environment: str, external_nodes: Sequence[str] | None) -> None:
        self._store = store
        self._default_environment = default_environment
        self._external = Program(external_nodes) if external_nodes else None
        self._groups: list[Group] = []
        self._recent: dict[int, Classification] = {}  # by the serial number of the node's certificate
        self._forget_at = 0.0

    async def start(self) -> None:
        await self._store.follow(stored_groups.TOPIC, self._load_groups)

    async def classify(self, trusted: Mapping[str, Json], facts: Mapping[str, Json]) -> Classification:
        name, known = trusted["certname"], {"trusted": trusted, "facts": facts}
        member_of = [group for group in self._groups if group.includes(name, known)]
        settings = groups.merge(member_of)
        if self._external:
            settings |= await _ask_external(self._external, name)
        return groups.classification(settings, self._default_environment, member_of)

    async def environment_of(self, peer: Peer, requested: str | None) -> str:
        """For the requests that carry no facts. A run makes hundreds, so a yes is remembered briefly."""
        if time.monotonic() > self._forget_at:
            self._recent, self._forget_at = {}, time.monotonic() + _REMEMBER_SECONDS
        recent = self._recent
        known = recent.get(peer.serial)
        if known is None or known.environment_for(requested) != requested:
            needs_facts = any(group.forgeable for group in self._groups)
            facts = await self._store.read(nodes.facts, peer.name) if needs_facts else None
            known = recent[peer.serial] = await self.classify(peer.trusted, facts or {})
        return known.environment_for(requested)

    async def _load_groups(self) -> None:
        stored = await self._store.read(stored_groups.load)
        self._groups = [Group.from_wire(name, definition) for name, definition in stored.items()]
        self._recent = {}


async def _ask_external(program: Program, node: str) -> dict[tuple[str, ...], Json]:
    try:
        outcome = await program.run(node)
        if outcome.status != 0:
            raise CodeError(f"it exited with {outcome.status}: {outcome.complaint or 'it gave no reason'}")
        # A script whose own source of data is down often ends well, with nothing to say.
        if (answer := _load_yaml(outcome.output)) is None:
            raise CodeError("it printed nothing, where a node with no settings would be {}")
        return groups.read_settings(Document(answer, "its output"))
    except TrueupError as error:
        raise CodeError(f"the external classifier failed for {node}: {error}") from error


def _load_yaml(output: bytes) -> Json:
    # By Ruby's rules, as Puppet reads it. Imported here because few sites have a classifier.
    from trueup.ruby.formats import yaml_load

    # Classifiers written in Ruby often print symbols, as in `:classes:`.
    return yaml_load.load(output, "its output", symbol=str)
