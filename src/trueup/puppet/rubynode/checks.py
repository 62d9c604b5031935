"""What `trueup validate` checks in modules' types, providers and facts."""

from __future__ import annotations

import errno
import os
import re

from trueup.dialect.ruby_world import NodeWorld
from trueup.facts.gather import gather
from trueup.model.diagnostics import Diagnostic, Location, TrueupError
from trueup.puppet.context import Context
from trueup.puppet.rubyapi.checks import gaps_in
from trueup.puppet.rubyapi.library_path import library_folders
from trueup.puppet.rubynode.interpreter import NodeRuby
from trueup.puppet.rubynode.providers import provider_of_built_in
from trueup.puppet.rubynode.resources import declare_type
from trueup.puppet.rubynode.surroundings import Surroundings
from trueup.resources.registry import builtin_type
from trueup.ruby.world import Command, Finished

_PLUGIN = r"/lib/(?:puppet/type/(\w+)|puppet/provider/(\w+)/(\w+)|facter/[^/]+)\.rb$"


class _IdleWorld(NodeWorld):
    """Validating runs no program: to code that asks as it loads, none is installed."""

    def run(self, command: Command) -> Finished:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))


def check_plugin(path: str, scope: Context) -> list[Diagnostic]:
    """Loads a type or provider as a node would, and warns of what its code uses and trueup lacks.

    All are warnings: a module often has providers for other systems, which no node of the site needs.
    """
    found = re.search(_PLUGIN, path)
    if not found:
        return []
    type_name, provider = found[1] or found[2], found[3]
    rt = scope.per_compile(_interpreter)
    is_built_in = builtin_type(type_name or "") is not None
    if is_built_in and not _is_foreign_provider(path, type_name, provider):
        return []  # trueup's own takes its place
    try:
        if is_built_in or (type_name and rt.surroundings.find(f"puppet/type/{type_name}")):
            _load(rt, type_name, provider)
    except TrueupError as error:
        what = f"the provider {provider} of {type_name}" if provider else f"the type {type_name}"
        hint = f"raised at {error.location}" if error.location else None
        return [Diagnostic(f"{what} cannot be loaded: {error.message}", Location(path), "warning", hint=hint)]
    return gaps_in(rt, path)


def _is_foreign_provider(path: str, type_name: str, provider: str | None) -> bool:
    """Whether it adds to a built-in type, rather than come with the Ruby type that trueup replaces."""
    own_type = f"{path.partition('/lib/puppet/provider/')[0]}/lib/puppet/type/{type_name}.rb"
    return provider is not None and not os.path.exists(own_type)


def _load(rt: NodeRuby, type_name: str, provider: str | None) -> None:
    built_in = builtin_type(type_name)
    if built_in and provider:
        provider_of_built_in(rt, built_in, provider)
        rt.tell(rt.library_module("Trueup::Node"), "load_provider", type_name, provider)
    else:
        declare_type(rt, type_name)
    if provider and (error := rt.broken_providers.get((type_name, provider))):
        raise error


def _interpreter(top: Context) -> NodeRuby:
    def ignore(*_: object) -> None:
        pass

    surroundings = Surroundings(gather(ignore), tuple(library_folders(top)))
    return NodeRuby(top, surroundings, _IdleWorld(ignore, ignore))
