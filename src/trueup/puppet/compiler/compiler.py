"""The way in: an environment and a node give a catalog."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from trueup.model.catalog import Catalog, CatalogResource
from trueup.model.diagnostics import Diagnostic
from trueup.puppet.context import Context
from trueup.puppet.environment import Environment
from trueup.puppet.file_cache import FileCache
from trueup.puppet.fleet import Fleet
from trueup.puppet.node import Node
from trueup.puppet.options import CompileOptions
from trueup.puppet.recorder import Record


class CompileResult(NamedTuple):
    catalog: Catalog  # with this node's exports, flagged `exported`; an agent must not get those
    record: Record
    messages: list[Diagnostic]
    exports: list[CatalogResource]  # all that this node exports, even what it also collected


class Compiler:
    """Compiles node after node. It keeps the code that it has loaded, and notices when a file changes."""

    def __init__(self, environment: Environment, options: CompileOptions | None = None) -> None:
        self.environment = environment
        self.options = options or CompileOptions()
        self.files = FileCache(environment.root if environment.immutable else None)

    def compile(
        self,
        node: Node,
        *,
        fleet: Fleet | None = None,
        on_message: Callable[[Diagnostic], None] | None = None,
    ) -> CompileResult:
        """Raises TrueupError. `on_message` hears each message at once, so also those before an error."""
        raise NotImplementedError

    def context(self, node: Node, *, evaluate: bool = False) -> Context:
        """A top scope for lookups and deferred calls; with `evaluate`, after the node's code has run."""
        raise NotImplementedError
