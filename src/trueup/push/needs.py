"""Finds what the node runtime alone could not do, so that a host can be refused before anything changes."""

from collections.abc import Iterator, Mapping
from os.path import isfile, join

from trueup.model import values
from trueup.model.catalog import CatalogResource
from trueup.model.diagnostics import Diagnostic, Location
from trueup.puppet.compiler.compiler import CompileResult
from trueup.puppet.rubynode.facts import names_added_by
from trueup.push.archives import files_under
from trueup.resources.module_types import type_path
from trueup.resources.registry import builtin_type

_PATTERNS = {"file_line": ("match", "after"), "service": ("pattern",)}


class Needs:
    def __init__(self, modules: Mapping[str, str]) -> None:
        self._folders = list(modules.values())
        paths = (path for folder in self._folders for _, path in files_under(folder, ["lib/facter"]))
        self._ruby_facts = {name: path for path in paths for name in names_added_by(path)}

    def of(self, compiled: CompileResult) -> Iterator[Diagnostic]:
        for path in (*compiled.record.node_values, *compiled.record.node_keys):
            name = path[1] if path[0] == "facts" and path[1:] else path[0]
            if name in self._ruby_facts:
                yield Diagnostic(f"the fact '{name}' is written in Ruby", Location(self._ruby_facts[name]))
        for resource in compiled.catalog.resources:
            if resource.kind == "compilable_type" and (need := self._need_of(resource)):
                yield Diagnostic(f"{resource.ref} {need}", resource.location)

    def _need_of(self, resource: CatalogResource) -> str | None:
        type_name, parameters = resource.ref.type.lower(), resource.parameters
        declared, provider = builtin_type(type_name), parameters.get("provider")
        if declared is None and not self._having(type_path(type_name)):
            return "is of a type that is written in Ruby"
        if declared and provider and self._having(f"lib/puppet/provider/{type_name}/{provider}.rb"):
            own = any(known.name == provider for known in declared.providers())
            if not own:
                return "has a provider that is written in Ruby"
        if any(isinstance(value, values.Deferred) for value in values.walk(parameters)):
            return "has a Deferred value"
        if any(parameters.get(name) for name in _PATTERNS.get(type_name, ())):
            return "has one of Ruby's regular expressions"
        if type_name == "concat_file" and parameters.get("format") not in (None, "plain"):
            return "is written as Ruby writes YAML and JSON"
        return None

    def _having(self, name: str) -> list[str]:
        return [path for folder in self._folders if isfile(path := join(folder, name))]
