"""One hiera.yaml's hierarchy, as it stands for one node."""

from __future__ import annotations

import os
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from trueup.model.diagnostics import TrueupError
from trueup.model.values import Value
from trueup.puppet.hiera.config import Config, Level
from trueup.puppet.hiera.globs import matching_files
from trueup.puppet.hiera.interpolation import ConfigInterpolator
from trueup.puppet.hiera.keys import NOT_FOUND, HieraError, Key
from trueup.puppet.hiera.merges import FIRST, Merge
from trueup.puppet.hiera.search import Search
from trueup.puppet.hiera.sources import FILE_FUNCTIONS, EncryptedYamlFile, JsonFile, Source, YamlFile


class _Place(NamedTuple):
    name: str  # a path, a URI, or the function that needs neither
    pattern: str
    source: Source | None  # None where a path does not exist


class Layer:
    def __init__(self, title: str, config: Config, levels: tuple[Level, ...], module: str | None) -> None:
        self.title = title
        self.config = config
        self._levels = levels
        self.module = module
        self._sources: dict[tuple[str, str, str], Source] = {}
        self._places: list[tuple[Level, list[_Place]]] | None = None
        self._present: list[Source] = []  # of those places, in order
        self._watched: dict[str, Value] = {}
        self._key_sets: list[Container[str] | None] | None = None

    def may_hold(self, roots: Sequence[str], search: Search) -> set[str]:
        """The keys for which a search is not sure to fail."""
        if self._key_sets is None or self._watched:
            self._resolve(search)
            if self._key_sets is None:
                self._key_sets = [source.keys(search) for source in self._present]
        held: set[str] = set()
        for keys in self._key_sets:
            held.update(roots if keys is None else filter(keys.__contains__, roots))
        return held

    def find(self, key: Key, search: Search, merge: Merge) -> Value:
        observer = search.observer

        def in_level(entry: tuple[Level, list[_Place]]) -> Value:
            with observer.step(f"level {entry[0].name!r}"):
                return merge.over(entry[1], in_place)

        def in_place(place: _Place) -> Value:
            if place.source is None:
                observer.note(f"{_describe(place)} does not exist")
                return NOT_FOUND
            if not observer.is_listening:
                return place.source.find(key, search)
            with observer.step(_describe(place)):
                value = place.source.find(key, search)
                observer.note("no such key" if value is NOT_FOUND else "found", value)
            return value

        if search.extra_paths and self.config.version == 3:
            levels = tuple(
                level._replace(patterns=search.extra_paths + level.patterns) for level in self._levels
            )
            return Layer(self.title, self.config, levels, None).find(
                key, search._replace(extra_paths=()), merge
            )
        if not observer.is_listening:
            if not self.may_hold((key.root,), search):
                return NOT_FOUND
            if merge is FIRST:
                return merge.fold(source.find(key, search) for source in self._present)
        with observer.step(f"{self.title} ({self.config.path})"):
            return merge.over(self._resolve(search), in_level)

    def _resolve(self, search: Search) -> list[tuple[Level, list[_Place]]]:
        """The places of each level. They are worked out again when a variable that they use is different."""
        if self._places is not None and not self._watched:
            return self._places
        interpolator = ConfigInterpolator(search, self.config.version)
        interpolator.allows_undefined = True
        if self._places is None or any(
            interpolator.variable(key) != was for key, was in self._watched.items()
        ):
            self._places = [(level, self._places_of(level, interpolator)) for level in self._levels]
            self._present = [each.source for _, places in self._places for each in places if each.source]
            self._watched = interpolator.watched
            self._key_sets = None
        return self._places

    def _places_of(self, level: Level, interpolator: ConfigInterpolator) -> list[_Place]:
        recorder = interpolator.search.scope.recorder
        try:
            interpolator.allows_undefined = False
            datadir = os.path.abspath(interpolator.interpolate(level.datadir))
            options = interpolator.interpolate(level.options)
            interpolator.allows_undefined = self.config.version == 5
            if level.locator is None:
                return [_Place(f"{level.function}()", "", self._source(level, options))]
            if level.locator == "uri":
                uris = [(interpolator.interpolate(pattern), pattern) for pattern in level.patterns]
                return [_Place(uri, text, self._source(level, {**options, "uri": uri})) for uri, text in uris]
            return [
                _Place(
                    path,
                    text,
                    self._source(level, {**options, "path": path}) if recorder.kind(path) else None,
                )
                for path, text in _paths(level, datadir, interpolator)
            ]
        except TrueupError as error:
            error.location = error.location or self.config.locate(level.name)
            raise

    def _source(self, level: Level, options: Mapping[str, Value]) -> Source:
        identity = (level.name, level.function, repr(options))
        if identity not in self._sources:
            self._sources[identity] = self._open(level, options)
        return self._sources[identity]

    def _open(self, level: Level, options: Mapping[str, Value]) -> Source:
        if level.function not in FILE_FUNCTIONS:
            from trueup.puppet.hiera.function_sources import Backend, function_source

            declared_at = self.config.locate(level.function)
            return function_source(level.kind, Backend(level.function, options, self.module, declared_at, {}))
        if level.kind != (kind := FILE_FUNCTIONS[level.function]):
            raise HieraError(f"{level.function} is a {kind} function, not a {level.kind} function")
        if "path" not in options:
            raise HieraError(f"{level.function} needs a path, paths, glob, globs or mapped_paths")
        if level.function == "eyaml_lookup_key":
            return EncryptedYamlFile(options["path"], options)
        return (YamlFile if level.function == "yaml_data" else JsonFile)(options["path"], self.module)


def _describe(place: _Place) -> str:
    return (
        f"{place.name} (from {place.pattern})"
        if "%{" in place.pattern or "*" in place.pattern
        else place.name
    )


def _paths(level: Level, datadir: str, interpolator: ConfigInterpolator) -> Iterator[tuple[str, str]]:
    """Each path of a level, with the pattern that gave it."""
    if level.locator == "mapped_paths":
        collection, name, pattern = level.patterns
        for item in _mapped_items(collection, interpolator):
            yield _within(datadir, interpolator.with_variable(name, item).interpolate(pattern)), pattern
        return
    recorder = interpolator.search.scope.recorder
    for pattern in level.patterns:
        name = interpolator.interpolate(pattern)
        if level.locator == "path":
            yield (
                _within(datadir, name if name.endswith(level.extension) else name + level.extension),
                pattern,
            )
        else:
            yield from ((path, pattern) for path in matching_files(_within(datadir, name), recorder))


def _within(datadir: str, name: str) -> str:
    return os.path.normpath(os.path.join(datadir, name))


def _mapped_items(collection: str, interpolator: ConfigInterpolator) -> list[Value]:
    items = interpolator.variable(collection)
    if isinstance(items, dict):
        return [list(pair) for pair in items.items()]
    if isinstance(items, list):
        return items
    if items is None or isinstance(items, str):
        return [items] if items else []
    raise HieraError(f"mapped_paths needs an array or a string in ${collection}")
