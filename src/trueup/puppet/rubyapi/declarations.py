"""What a module's resource type declares, kept so that later compiles need not run its Ruby."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache, partial
from hashlib import blake2b
from typing import NamedTuple

from trueup.model.values import Value
from trueup.puppet.context import Context
from trueup.puppet.resource_type import ResourceType
from trueup.puppet.rubyapi.library_path import find_plugin, probable_owners
from trueup.ruby.formats import regexps

_MAKERS = ("puppet/rubyapi", "puppet/rubyapi/lib/puppet", "puppet/rubyapi/lib/trueup", "ruby")

TitlePattern = tuple[str, int, tuple[str, ...]]  # a regexp's source and options, and what its groups set
Read = tuple[str, bool]  # a path, and whether its content mattered or only its presence


class Declaration(NamedTuple):
    """Plain data, fit for the disk cache."""

    attributes: tuple[str, ...]
    key_attributes: tuple[str, ...]
    isomorphic: bool
    title_patterns: tuple[TitlePattern, ...] | None  # None if they run Ruby code
    takes_provider: bool  # whether it would have a `provider`, if any module held one for it
    reads: tuple[Read, ...]
    state: bytes  # of those reads, when the declaration was made


class _Declarations(dict[bytes, Declaration]):
    """One compiler's, by the content that they were made from."""


def declared_type(scope: Context, name: str, path: str) -> ResourceType:
    declaration = _declaration(scope, name, path)
    has_providers = cache(partial(_has_providers, scope, name)) if declaration.takes_provider else None
    keys, patterns = declaration.key_attributes, declaration.title_patterns
    parse_title = None
    if patterns is None:
        from trueup.puppet.rubyapi.type_reader import parse_title_in_ruby

        parse_title = partial(parse_title_in_ruby, scope, name)
    elif len(keys) != 1 or patterns != (("(.*)", regexps.MULTILINE, keys),):
        parse_title = partial(_parse_title, patterns)
    attributes = frozenset(declaration.attributes)
    return ResourceType(name, attributes, keys, parse_title, declaration.isomorphic, has_providers)


def state_of(scope: Context, reads: tuple[Read, ...]) -> bytes:
    recorder = scope.recorder
    answers = [recorder.load(path, _digest) if whole else recorder.kind(path) for path, whole in reads]
    return _digest("", repr(answers).encode())


def _declaration(scope: Context, name: str, path: str) -> Declaration:
    def make() -> tuple[Value, ...]:
        from trueup.puppet.rubyapi.type_reader import read_declaration

        return tuple(read_declaration(scope, name, path))

    known = scope.per_compiler(_Declarations)
    key = repr((path, scope.environment.modulepath)).encode() + state_of(scope, ((path, True),))
    while True:
        if key not in known:
            known[key] = Declaration(*scope.disk_cache.get(_MAKERS, key, make))
        state = state_of(scope, known[key].reads)
        if state == known[key].state:
            return known[key]
        # A file that the type requires has changed. That version has an entry of its own.
        key += state


def _digest(path: str, content: bytes) -> bytes:
    return blake2b(content, digest_size=16).digest()


def _has_providers(scope: Context, name: str) -> bool:
    folder = find_plugin(scope, f"puppet/provider/{name}", *probable_owners(name))
    return folder is not None and any(file.endswith(".rb") for file in scope.recorder.listing(folder))


def _parse_title(patterns: tuple[TitlePattern, ...], title: str) -> Mapping[str, Value] | None:
    for source, options, attributes in patterns:
        if match := regexps.pattern(source, options).search(title):
            return dict(zip(attributes, match.groups(), strict=False))
    return None
