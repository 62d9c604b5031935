"""What modules bring to a node: facts, resource types, and functions for Deferred values."""

import os
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from trueup import __version__
from trueup.engine.settings import Services
from trueup.facts.collection import DEFAULT_TIME_LIMIT, Facts
from trueup.facts.gather import default_external_dirs, gather
from trueup.model.catalog import PUPPET_VERSION
from trueup.model.diagnostics import Diagnostic
from trueup.model.files import FileServer
from trueup.model.values import Value
from trueup.puppet.context import Context
from trueup.puppet.environment import Environment
from trueup.puppet.file_cache import FileCache
from trueup.puppet.modules import Modules
from trueup.puppet.node import Node
from trueup.puppet.options import CompileOptions, default_cache_dir
from trueup.puppet.recorder import Recorder
from trueup.puppet.ruby_formats import LazyRubyFormats
from trueup.puppet.rubynode.facts import RubyFacts
from trueup.puppet.rubynode.surroundings import Surroundings
from trueup.resources.module_types import find_module_type
from trueup.resources.provider import Provider
from trueup.resources.resource import Resource

if TYPE_CHECKING:
    from trueup.puppet.compiler.compiler import Compiler
    from trueup.puppet.rubynode.interpreter import NodeRuby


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
        lib_dirs = tuple(os.path.join(folder, "lib") for folder in folders)
        self.facts: Facts = gather(
            say,
            external_dirs=[*shipped, *(options.external_dirs or default_external_dirs())],
            lib_dirs=lib_dirs,
            parse_yaml=_parse_yaml,
            legacy=options.legacy,
            time_limit=options.time_limit,
            cloud_metadata=options.cloud_metadata,
        )
        self._surroundings = Surroundings(self.facts, lib_dirs)
        self.facts.add_source(RubyFacts(self._surroundings, lambda: self._ruby))

    @classmethod
    def of_environment(
        cls, environment: Environment, options: FactOptions, say: Callable[[Diagnostic], None]
    ) -> "Plugins":
        return cls(environment, module_folders(environment), options, say)

    @classmethod
    def synced(
        cls, folder: str, environment_name: str, options: FactOptions, say: Callable[[Diagnostic], None]
    ) -> "Plugins":
        """For an agent's copy, which holds the `lib` and `facts.d` of all modules merged into one."""
        return cls(Environment(environment_name, root=folder), {"plugins": folder}, options, say)

    def default_certname(self) -> str:
        return str(self.facts.value("networking.fqdn") or self.facts.value("networking.hostname")).lower()

    def add_client_facts(self, certname: str, *, noop: bool) -> None:
        for name, value in client_facts(certname, noop=noop).items():
            self.facts.add_value(name, value)
        self._surroundings.settings.update(certname=certname, noop=noop)

    def keep_state_in(self, state_dir: str) -> None:
        """Modules put files of their own in `Puppet[:vardir]`, so it must be a folder that exists."""
        self._surroundings.settings.update(dict.fromkeys(("vardir", "statedir"), os.path.abspath(state_dir)))

    def services(self, files: FileServer) -> Services:
        """What the engine needs to apply Puppet's resources."""
        return Services(
            self.facts,
            files,
            self.call_function,
            self.find_type,
            ruby_formats=LazyRubyFormats(),
            find_provider=self.find_provider,
            lib_dirs=self._surroundings.lib_dirs,
            on_start=self._surroundings.attach,
        )

    def find_type(self, name: str) -> type[Resource] | None:
        """A type in Python takes the place of one in Ruby."""
        declared = find_module_type(name, self.modules.values())
        if declared or not (name.isidentifier() and self._surroundings.find(f"puppet/type/{name}")):
            return declared
        from trueup.puppet.rubynode.resources import declare_type

        return declare_type(self._ruby, name)

    def find_provider(self, declared: type[Resource], name: str) -> type[Provider[Any]] | None:
        if name not in self._surroundings.files_in(f"puppet/provider/{declared.type_name}"):
            return None
        from trueup.puppet.rubynode.providers import provider_of_built_in

        return provider_of_built_in(self._ruby, declared, name)

    def call_function(self, name: str, arguments: list[Value]) -> Value:
        from trueup.puppet.types.wire import from_catalog, to_catalog

        return to_catalog(self._top_scope.call(name, [from_catalog(value) for value in arguments]))

    @cached_property
    def _compiler(self) -> "Compiler":
        from trueup.puppet.compiler.compiler import Compiler

        return Compiler(self._environment, CompileOptions(cache_dir=default_cache_dir()))

    @cached_property
    def _top_scope(self) -> Context:
        return self._compiler.context(Node(self.facts["clientcert"], self.facts))

    @cached_property
    def _ruby(self) -> "NodeRuby":
        from trueup.puppet.rubynode.interpreter import NodeRuby

        return NodeRuby(self._compiler.context(Node("")), self._surroundings)


def module_folders(environment: Environment) -> dict[str, str]:
    found = Modules(environment, Recorder(Node(""), environment.name, FileCache(None)))
    return {module.name: module.path for module in found.all()}


def client_facts(certname: str, *, noop: bool) -> dict[str, Value]:
    """The facts that Puppet's agent adds to Facter's. Modules choose their behaviour by them."""
    return {
        "clientcert": certname,
        "clientversion": PUPPET_VERSION,
        "clientnoop": noop,
        "puppetversion": PUPPET_VERSION,
        "trueup_version": __version__,
    }


def _parse_yaml(text: str, file: str) -> Any:
    from trueup.ruby.formats.yaml_load import load

    return load(text, file, symbol=str, timestamp=str)
