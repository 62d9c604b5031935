"""A Ruby interpreter in which Puppet seems to be loaded."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping, Sequence
from functools import cache

from trueup.dialect.disk_cache import DiskCache
from trueup.model.diagnostics import LimitError, TrueupError, UnsupportedError
from trueup.model.values import Value
from trueup.puppet.context import MISSING, Context
from trueup.puppet.rubyapi.blocks import RubyLambda
from trueup.puppet.rubyapi.classes import AUTOLOADS, NATIVE_CLASSES
from trueup.puppet.rubyapi.conversion import Converter
from trueup.puppet.rubyapi.library_path import library_folders, probable_owners
from trueup.puppet.rubyapi.world import RecordedWorld
from trueup.ruby.errors import LIBRARY_PREFIX, RubyError
from trueup.ruby.interpreter import Interpreter
from trueup.ruby.methods import Builtin
from trueup.ruby.modules import RModule
from trueup.ruby.real_ruby import has_library
from trueup.ruby.runtime import Limits
from trueup.ruby.sources import CodeCache
from trueup.ruby.values import Proc
from trueup.ruby.world import World

_PUPPET_FEATURES = ("puppet", "facter", "hiera", "semantic_puppet")
_NATIVE_FEATURES = (
    "puppet",
    "puppet/parser/functions",
    "puppet/util",
)  # often required, and never a module's


class _CodeCaches(dict[DiskCache, CodeCache]):
    def __missing__(self, store: DiskCache) -> CodeCache:
        return self.setdefault(store, CodeCache(store))


class PuppetRuby(Interpreter):
    """Each compile has its own, so no Ruby state passes from one node to the next."""

    only_declares = False  # whether it is used for nothing but learning a type's attributes
    counts_steps = True
    # The parts of the API that are written in Ruby. A file adds to the one of its name in an earlier folder.
    libraries: tuple[str, ...] = (os.path.join(os.path.dirname(__file__), "lib"),)
    native_classes: Mapping[str, Builtin] = NATIVE_CLASSES
    autoloads: Mapping[str, Mapping[str, str]] = AUTOLOADS

    def __init__(self, top: Context, world: World | None = None) -> None:
        self.top = top
        self.files = RecordedWorld(top)
        limits = top.options.limits
        super().__init__(
            top.per_compiler(_CodeCaches)[top.disk_cache],
            world or self.files,
            limits=Limits(steps=limits.ruby_steps if self.counts_steps else None, size=limits.string_size),
            classes=self.native_classes,
            require_hook=lambda rt, feature: self._provide_feature(feature),
        )
        converter = Converter(self)
        self.to_ruby = converter.to_ruby
        self.to_legacy = converter.to_legacy
        self.to_puppet = converter.to_puppet
        self.object_class.add_table("trueup.puppet.rubyapi.puppet_module:OBJECT")
        for namespace, features in self.autoloads.items():
            module = self.builtin(namespace)
            module.autoloads = {**(module.autoloads or {}), **features}

    def refuel(self) -> None:
        super().refuel()
        self.check_budget()

    def check_budget(self) -> None:
        """Ruby's time counts against the limit of the whole compile."""
        self.top.check_time()

    def log(self, severity: str, message: str) -> None:
        self.top.log(severity, message)

    def setting(self, name: str) -> Value:
        """`Puppet[:name]`, or None if there is no such setting."""
        value = self.top.variable(f"settings::{name}")
        return None if value is MISSING else value

    def library_module(self, name: str) -> RModule:
        """A module of the API that is written in Ruby."""
        with self.guard():
            return self.builtin(name)

    def call_puppet(
        self, scope: Context, name: str, arguments: Sequence[Value], block: Proc | None = None
    ) -> Value:
        """Call any of Puppet's functions with Ruby values."""
        name = name.removeprefix("::")
        try:
            if scope.find_function(name) is None:
                raise self.error("ArgumentError", f"there is no function named '{name}'")
            converted = [self.to_puppet(argument) for argument in arguments]
            return self.to_ruby(scope.call(name, converted, RubyLambda(self, block) if block else None))
        except TrueupError as error:
            raise self.rescuable(error) from None

    def rescuable(self, error: TrueupError, ruby_class: str = "Puppet::ParseError") -> TrueupError:
        """An error from Puppet's side, in the form that Ruby's `rescue` can catch."""
        if isinstance(error, (RubyError, LimitError, UnsupportedError)):
            return error
        if isinstance(error.__cause__, RubyError):
            return error.__cause__
        raised = self.error(ruby_class, error.message)
        raised.exception.origin = error
        return raised

    def has_feature(self, feature: str) -> bool:
        """Whether `require` would find it."""
        feature = feature.removesuffix(".rb")
        return bool(
            _is_puppets(feature)
            or has_library(feature)
            or _library_sources(self.libraries, feature)
            or self.module_file(feature)
        )

    def _provide_feature(self, feature: str) -> bool:
        """Load a part of this API or a module's file. False leaves the feature to Ruby's own libraries."""
        if feature.startswith(("/", ".")):
            return False
        if sources := _library_sources(self.libraries, feature):
            for source in sources:
                self.evaluate(source, f"{LIBRARY_PREFIX}{feature}.rb")
            return True
        if feature in _NATIVE_FEATURES or feature.startswith("puppet/type/file/"):
            return True
        if not has_library(feature) and (path := self.module_file(feature)):
            self.require(path)
            return True
        # Code requires many of Puppet's files for little. What it then uses and we lack fails by name.
        return _is_puppets(feature)

    def module_file(self, feature: str) -> str | None:
        paths = (f"{folder}/{feature}.rb" for folder in library_folders(self.top, *probable_owners(feature)))
        return next(filter(self.files.is_file, paths), None)


def _is_puppets(feature: str) -> bool:
    return feature.partition("/")[0] in _PUPPET_FEATURES


def as_function_error(error: TrueupError, name: str) -> TrueupError:
    """What a function raises is about its arguments, so the place to show is the call and not the Ruby."""
    if not isinstance(error, RubyError):
        return error
    if isinstance(error.exception.origin, TrueupError):
        return error.exception.origin
    named = error.message if name in error.message else f"{name}(): {error.message}"
    moved = TrueupError(named, hint=f"raised at {error.location}" if error.location else None)
    moved.__cause__ = error
    return moved


@cache
def _library_sources(libraries: tuple[str, ...], feature: str) -> tuple[str, ...]:
    sources = []
    for library in libraries:
        path = f"{library}/{feature}.rb"
        with contextlib.suppress(OSError, ValueError), open(path, encoding="utf-8") as file:
            sources.append(file.read())
    return tuple(sources)
