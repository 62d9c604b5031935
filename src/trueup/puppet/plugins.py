"""What modules bring to a node: facts, resource types, and functions for Deferred values."""

import os
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from trueup import __version__
from trueup.engine.settings import Services
from trueup.facts.collection import DEFAULT_TIME_LIMIT, Facts
from trueup.facts.gather import default_external_dirs, gather
from trueup.model.diagnostics import Diagnostic
from trueup.model.files import FileServer
from trueup.model.report_wire import PUPPET_VERSION
from trueup.model.values import Value
from trueup.puppet.context import Context
from trueup.puppet.environment import Environment
from trueup.puppet.file_cache import FileCache
from trueup.puppet.modules import Modules
from trueup.puppet.node import Node
from trueup.puppet.options import CompileOptions, default_cache_dir
from trueup.puppet.recorder import Recorder
from trueup.puppet.ruby_formats import LazyRubyFormats
from trueup.resources.module_types import find_module_type
from trueup.resources.resource import Resource


class FactOptions(NamedTuple):
    external_dirs: tuple[str, ...] = ()  # by default, the usual facts.d folders
    legacy: bool = False
    time_limit: float = DEFAULT_TIME_LIMIT
    cloud_metadata: str | None = None


class Plugins:
    """Serves one run. `modules` gives each module's folder by name; the first module wins."""

    def __init__(
        self,
        environment: Environment,
        modules: Mapping[str, str],
        options: FactOptions,
        say: Callable[[Diagnostic], None],
    ) -> None:
        self._environment = environment
        self.modules = modules
        folders = list(modules.values())
        shipped = [os.path.join(folder, "facts.d") for folder in reversed(folders)]
        self.facts: Facts = gather(
            say,
            external_dirs=[*shipped, *(options.external_dirs or default_external_dirs())],
            lib_dirs=[os.path.join(folder, "lib") for folder in folders],
            parse_yaml=_parse_yaml,
            legacy=options.legacy,
            time_limit=options.time_limit,
            cloud_metadata=options.cloud_metadata,
        )

    @classmethod
    def of_environment(
        cls, environment: Environment, options: FactOptions, say: Callable[[Diagnostic], None]
    ) -> "Plugins":
        found = Modules(environment, Recorder(Node(""), environment.name, FileCache(None)))
        return cls(environment, {module.name: module.path for module in found.all()}, options, say)

    @classmethod
    def synced(
        cls, folder: str, environment_name: str, options: FactOptions, say: Callable[[Diagnostic], None]
    ) -> "Plugins":
        """For an agent's copy, which holds the `lib` and `facts.d` of all modules merged into one."""
        return cls(Environment(environment_name, root=folder), {"plugins": folder}, options, say)

    def default_certname(self) -> str:
        return str(self.facts.value("networking.fqdn") or self.facts.value("networking.hostname")).lower()

    def add_client_facts(self, certname: str, *, noop: bool) -> None:
        """The facts that Puppet's agent adds to Facter's. Modules choose their behaviour by them."""
        for name, value in {
            "clientcert": certname,
            "clientversion": PUPPET_VERSION,
            "clientnoop": noop,
            "puppetversion": PUPPET_VERSION,
            "trueup_version": __version__,
        }.items():
            self.facts.add_value(name, value)

    def services(self, files: FileServer) -> Services:
        """What the engine needs to apply Puppet's resources."""
        return Services(
            self.facts,
            files,
            self.call_function,
            self.find_type,
            ruby_formats=LazyRubyFormats(),
            lib_dirs=tuple(os.path.join(folder, "lib") for folder in self.modules.values()),
        )

    def find_type(self, name: str) -> type[Resource] | None:
        return find_module_type(name, self.modules.values())

    def call_function(self, name: str, arguments: list[Value]) -> Value:
        from trueup.puppet.types.wire import from_catalog, to_catalog

        return to_catalog(self._top_scope.call(name, [from_catalog(value) for value in arguments]))

    @cached_property
    def _top_scope(self) -> Context:
        from trueup.puppet.compiler.compiler import Compiler

        compiler = Compiler(self._environment, CompileOptions(cache_dir=default_cache_dir()))
        return compiler.context(Node(self.facts["clientcert"], self.facts))


def _parse_yaml(text: str, file: str) -> Any:
    from trueup.ruby.formats.yaml_load import load

    return load(text, file, symbol=str, timestamp=str)
