"""The way in: an environment and a node give a catalog."""

from __future__ import annotations

import gc
import os
import time
from collections.abc import Callable
from typing import NamedTuple

from trueup.model.catalog import Catalog, CatalogResource
from trueup.model.diagnostics import Diagnostic
from trueup.puppet.compiler.compilation import Compilation
from trueup.puppet.compiler.finishing import finish, to_catalog_resource
from trueup.puppet.compiler.memory import Memory
from trueup.puppet.context import Context
from trueup.puppet.environment import Environment
from trueup.puppet.file_cache import FileCache
from trueup.puppet.fleet import Fleet
from trueup.puppet.node import Node
from trueup.puppet.options import CompileOptions
from trueup.puppet.record import Record
from trueup.puppet.recorder import Recorder
from trueup.puppet.stack import allow_deep_recursion

Listener = Callable[[Diagnostic], None]


class CompileResult(NamedTuple):
    catalog: (
        Catalog  # the exports that this node did not collect are flagged `exported`: no agent may get those
    )
    record: Record
    messages: list[Diagnostic]
    exports: list[CatalogResource]  # all that this node exports, even what it also collected


class Compiler:
    """Compiles node after node. It keeps the code that it has loaded, and notices when a file changes."""

    def __init__(self, environment: Environment, options: CompileOptions | None = None) -> None:
        self.environment = environment
        self.options = options or CompileOptions()
        self.files = FileCache(environment.root if environment.immutable else None, self.options.is_hidden)
        self._memory = Memory(self.options.cache_dir)

    def compile(
        self, node: Node, *, fleet: Fleet | None = None, on_message: Listener | None = None
    ) -> CompileResult:
        """Raises TrueupError. `on_message` hears each message at once, so also those before an error."""
        # Nearly all that a compile makes lives to its end, so a search for garbage would find none.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return _compile(self._start(node, fleet, on_message))
        finally:
            if was_collecting:
                gc.enable()

    def context(self, node: Node, *, evaluate: bool = False, on_message: Listener | None = None) -> Context:
        """A top scope for lookups and deferred calls; with `evaluate`, after the node's code has run."""
        run = self._start(node, None, on_message)
        if evaluate:
            with run.supervised():
                run.evaluate(run.definitions.load_main())
        return run.top

    def _start(self, node: Node, fleet: Fleet | None, listener: Listener | None) -> Compilation:
        allow_deep_recursion()
        recorder = Recorder(node, self.environment.name, self.files, fleet)
        return Compilation(self.environment, self.options, self._memory, node, recorder, listener)


def _compile(run: Compilation) -> CompileResult:
    with run.supervised():
        run.evaluate(run.definitions.load_main())
        finish(run)
        result = _result(run)
    run.release()
    return result


def _result(run: Compilation) -> CompileResult:
    draft = run.catalog
    kept = {
        resource: to_catalog_resource(run, resource)
        for resource in draft.resources
        if resource.exported or not resource.virtual
    }
    edges = [
        (container.ref, member.ref)
        for container, members in draft.members.items()
        for member in members
        if member in kept
    ]
    catalog = Catalog(
        name=run.node.name,
        environment=run.environment.name,
        resources=list(kept.values()),
        edges=edges,
        classes=list(draft.classes),
        tags=list(draft.tags),
        version=int(time.time()),
        catalog_uuid=_random_uuid(),
    )
    exports = [entry.replace(exported=True) for resource, entry in kept.items() if resource.exported]
    return CompileResult(catalog, run.recorder.record(), run.messages.logged, exports)


def _random_uuid() -> str:
    """Importing `uuid` would take longer than a small compile."""
    digits = os.urandom(16).hex()
    return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-a{digits[17:20]}-{digits[20:]}"
