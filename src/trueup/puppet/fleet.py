"""What a compile may learn about other nodes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from trueup.model.catalog import CatalogResource
from trueup.model.values import Value


class ExportedResource(NamedTuple):
    node: str  # the node that exported it
    resource: CatalogResource


class Fleet(Protocol):
    """A store of other nodes' data. The same question gets the same answer, in the same order, until the
    data changes."""

    def exported_resources(self, type_name: str, except_node: str) -> Sequence[ExportedResource]:
        """All exports of one type, spelled as in a reference (`Nagios_host`). The compiler filters them."""

    def query(self, query: Value) -> Value:
        """The answer to `puppetdb_query()`, for PQL text or an AST."""
