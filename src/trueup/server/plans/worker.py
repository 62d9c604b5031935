"""A plan's worker: a compile worker that has both versions of the code, and no key."""

from __future__ import annotations

import base64
import contextlib
import functools
import glob
import os
from collections.abc import Sequence

from trueup.model.catalog import CatalogResource
from trueup.model.diagnostics import Diagnostic, TrueupError
from trueup.model.values import Json, Value
from trueup.plan import trials
from trueup.plan.comparison import Comparison
from trueup.puppet.environment import Environment
from trueup.puppet.fleet import ExportedResource
from trueup.puppet.node import Node
from trueup.puppet.plugins import module_folders
from trueup.server import documents
from trueup.server.compile.sandbox import Covers
from trueup.server.compile.worker import Server, Worker, environment_from_wire, main
from trueup.server.plans.confinement import confine, eyaml_keys

# Agents' compiles come first.
_NICENESS = 10


class _Fleet:
    """One view of the other nodes. It stays the same throughout a plan, so each type is asked for once."""

    def __init__(self, server: Server, view: str) -> None:
        self._server = server
        self._view = view
        self._all_exports = functools.cache(self._fetch)

    def exported_resources(self, type_name: str, except_node: str) -> Sequence[ExportedResource]:
        return [export for export in self._all_exports(type_name) if export.node != except_node]

    def query(self, query: Value) -> Value:
        return self._server.query(query)

    def _fetch(self, type_name: str) -> list[ExportedResource]:
        found = self._server.ask("exports", [self._view, type_name])
        return [
            ExportedResource(node, CatalogResource.from_wire(each)) for node, own in found for each in own
        ]


class PlanWorker(Worker):
    def __init__(self, server: Server, setup: Json, covers: Covers | None) -> None:
        super().__init__(server, setup, covers)
        before, after = map(environment_from_wire, setup["versions"])
        keys = _shut_in(setup, before, after)
        if setup["parsed"]:
            _borrow(setup["parsed"], setup["code_cache"])
        os.nice(_NICENESS)
        self._comparison = Comparison(before, after, self.options, keys)
        self._fleet = functools.cache(functools.partial(_Fleet, server))

    def work(self, job: Json, messages: list[Diagnostic]) -> Json:
        comparison = self._comparison
        if job["task"] == "plugin changes":
            return {"changes": [change.to_wire() for change in comparison.plugin_changes()]}
        if job["task"] == "plugins":
            return {"plugins": trials.packed_plugins(comparison.after)}
        node = Node(**documents.unpack(base64.b64decode(job["node"])))
        fleets = [self._fleet(view) for view in job["views"]]
        if job["task"] == "trial":
            return trials.packed_catalog(comparison.compile_after(node, fleets[1]), comparison.after)
        footprint = job["footprint"] and base64.b64decode(job["footprint"])
        return comparison.verdict(node, fleets, footprint).to_wire()


def _shut_in(setup: Json, before: Environment, after: Environment) -> set[str]:
    """Returns the keys that are now out of reach. The new code has no say in what stays within it."""
    assert before.root and after.root
    configs = [
        config
        for folder in (*setup["code_folders"], before.root)
        for depth in range(3)  # as deep as CODE/environments/NAME
        for config in glob.glob(f"{glob.escape(folder)}/{'*/' * depth}hiera.yaml")
    ]
    modules = module_folders(before).values()
    keys = eyaml_keys(
        {*configs, *(f"{module}/hiera.yaml" for module in modules), setup["hiera_config"] or ""}
    )
    readable = [*setup["paths"], *setup["code_folders"], before.root, after.root, *modules]
    readable += [os.path.dirname(setup["hiera_config"])] if setup["hiera_config"] else []
    readable += filter(None, [setup["parsed"]])
    hidden = keys | set(map(os.path.realpath, setup["private"]))
    if not confine(readable, setup["code_cache"], hidden) and keys:
        raise TrueupError(
            f"this kernel cannot keep the code of a plan from the eyaml key {min(keys)}",
            hint="enable Landlock (Linux 5.13 or later), or plan with --facts on a machine without the key",
        )
    return keys


def _borrow(parsed: str, own: str) -> None:
    """Entries are named by content, so those of the live code serve for all that the change leaves alone."""
    with contextlib.suppress(OSError):  # another worker has done it, or it is merely slower without
        for name in os.listdir(parsed):
            os.symlink(os.path.join(parsed, name), os.path.join(own, name))


if __name__ == "__main__":
    main(PlanWorker)
