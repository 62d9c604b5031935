"""Reads a hiera.yaml of version 5, 4 or 3 into one shape."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from trueup.model.diagnostics import Location, UnsupportedError
from trueup.model.values import Value
from trueup.puppet.hiera.keys import HieraError

Place = Literal["global", "environment", "module"]

FUNCTION_KINDS = ("data_hash", "lookup_key", "data_dig")
_LOCATORS = ("path", "paths", "glob", "globs", "uri", "uris", "mapped_paths")
_OLD_BACKENDS = {
    "yaml": ("data_hash", "yaml_data"),
    "json": ("data_hash", "json_data"),
    "eyaml": ("lookup_key", "eyaml_lookup_key"),
}


class Level(NamedTuple):
    """One entry of a hierarchy, before any interpolation."""

    name: str
    kind: str  # one of FUNCTION_KINDS
    function: str
    datadir: str
    locator: str | None  # "path", "glob", "uri" or "mapped_paths"
    patterns: tuple[str, ...]
    options: Mapping[str, Value]
    extension: str = ""  # which the older versions add to each path


class Config(NamedTuple):
    path: str
    text: str
    version: int
    hierarchy: tuple[Level, ...]
    default_hierarchy: tuple[Level, ...] = ()
    hash_merge: Value = None  # version 3: the merge that `hiera_hash` makes in this layer

    def locate(self, words: str) -> Location:
        return locate(self.path, self.text, words)


def locate(path: str, text: str, words: str) -> Location:
    """The first line of a file that starts with `words`, or else that holds them outside a comment."""
    escaped = re.escape(words)
    found = re.search(rf"(?m)^['\"]?{escaped}(?!\w|::)", text) or re.search(rf"(?m)^[^#\n]*{escaped}", text)
    return Location(path, text.count("\n", 0, found.start()) + 1 if found else 0)


def read_config(path: str, text: str, document: Value, place: Place, environment_dir: str | None) -> Config:
    """Check the parsed `document` of a hiera.yaml."""
    reader = _Reader(path, text)
    # Puppet takes an empty file for version 3 with all of its defaults.
    document = document if isinstance(document, dict) else {}
    version = document.get("version", 3)
    if isinstance(version, str):
        raise reader.error("the version must be a number, without quotes", "version")
    if version == 5:
        return reader.version_5(document, place)
    if version == 4 and place != "global":
        return reader.version_4(document)
    if version == 3:
        return reader.version_3(document, environment_dir or os.path.dirname(path))
    raise reader.error(f"version {version!r} of hiera.yaml cannot be used in the {place} layer", "version")


class _Shape(NamedTuple):
    description: str
    fits: Callable[[Value], bool]


def _is_text(value: Value) -> bool:
    return isinstance(value, str) and value != ""


def _is_texts(value: Value) -> bool:
    return isinstance(value, list) and all(map(_is_text, value))


_ANY = _Shape("anything", lambda value: True)
_TEXT = _Shape("a string", _is_text)
_TEXTS = _Shape("a list of one or more strings", lambda value: _is_texts(value) and value != [])
_TEXT_OR_TEXTS = _Shape("a string or a list of strings", lambda value: _is_text(value) or _is_texts(value))
_TRIPLE = _Shape("a list of three strings", lambda value: _is_texts(value) and len(value) == 3)
_HASH = _Shape("a hash", lambda value: isinstance(value, dict))
_LIST = _Shape("a list", lambda value: isinstance(value, list))

_DEFAULTS = {"datadir": _TEXT, "options": _HASH, **dict.fromkeys(FUNCTION_KINDS, _TEXT)}
_LEVEL = {
    **_DEFAULTS,
    **dict.fromkeys(("name", "path", "glob", "uri", "hiera3_backend"), _TEXT),
    **dict.fromkeys(("paths", "globs", "uris"), _TEXTS),
    "mapped_paths": _TRIPLE,
}
_LEVEL_4 = {"name": _TEXT, "backend": _TEXT, "datadir": _TEXT, "path": _TEXT, "paths": _TEXTS}
_TOP_5 = {
    "version": _ANY,
    "defaults": _HASH,
    **dict.fromkeys(("hierarchy", "default_hierarchy", "plan_hierarchy"), _LIST),
}
_TOP_3 = {
    "version": _ANY,
    "backends": _TEXT_OR_TEXTS,
    "hierarchy": _TEXT_OR_TEXTS,
    "logger": _TEXT,
    "merge_behavior": _Shape("native, deep or deeper", lambda value: value in ("native", "deep", "deeper")),
    "deep_merge_options": _HASH,
}


class _Reader:
    def __init__(self, path: str, text: str) -> None:
        self._path = path
        self._text = text
        self._root = os.path.dirname(path)

    def error(self, message: str, near: str) -> HieraError:
        return HieraError(message, locate(self._path, self._text, near))

    def version_5(self, document: Value, place: Place) -> Config:
        given = {key: value for key, value in document.items() if value is not None}
        self._check(given, _TOP_5, "hiera.yaml")
        if "default_hierarchy" in given and place != "module":
            raise self.error("only a module may have a default_hierarchy", "default_hierarchy")
        defaults = given.get("defaults", {"data_hash": "yaml_data"})
        self._check(defaults, _DEFAULTS, "'defaults'")
        hierarchies = (
            given.get("hierarchy", [{"name": "Common", "path": "common.yaml"}]),
            given.get("default_hierarchy", []),
        )
        main, fallback = (
            self._distinct([self._level_5(entry, defaults) for entry in entries]) for entries in hierarchies
        )
        return Config(self._path, self._text, 5, main, fallback)

    def _level_5(self, entry: Value, defaults: Value) -> Level:
        name = self._name_of(entry, _LEVEL)
        if "hiera3_backend" in entry:
            raise self._unsupported_backend(entry["hiera3_backend"])
        source = entry if entry.keys() & FUNCTION_KINDS else defaults
        kind = self._one_of(FUNCTION_KINDS, source, name)
        if kind is None:
            raise self.error(f"the level '{name}' needs a data_hash, a lookup_key or a data_dig", name)
        if source[kind] == "hocon_data":
            raise UnsupportedError(
                "hocon_data is not supported", locate(self._path, self._text, "hocon_data")
            )
        options = entry.get("options", defaults.get("options", {}))
        for option in options:
            if option in ("path", "uri") or not re.fullmatch(r"[A-Za-z]([\w-]*[0-9A-Za-z])?", str(option)):
                raise self.error(f"the level '{name}' cannot have an option named {option!r}", f"{option}:")
        locator = self._one_of(_LOCATORS, entry, name)
        return Level(
            name,
            kind,
            source[kind],
            os.path.join(self._root, entry.get("datadir", defaults.get("datadir", "data"))),
            locator.removesuffix("s") if locator in ("paths", "globs", "uris") else locator,
            _as_tuple(entry[locator]) if locator else (),
            options,
        )

    def version_4(self, document: Value) -> Config:
        self._check(document, {"version": _ANY, "datadir": _TEXT, "hierarchy": _LIST}, "hiera.yaml")
        levels = []
        for entry in document.get("hierarchy", [{"name": "common", "backend": "yaml"}]):
            name = self._name_of(entry, _LEVEL_4)
            backend = entry.get("backend")
            if backend not in ("yaml", "json"):
                raise self.error(f"the level '{name}' needs a backend of yaml or json", name)
            datadir = os.path.join(self._root, entry.get("datadir", document.get("datadir", "data")))
            patterns = _as_tuple(entry.get("paths", entry.get("path", name)))
            levels.append(Level(name, *_OLD_BACKENDS[backend], datadir, "path", patterns, {}, f".{backend}"))
        return Config(self._path, self._text, 4, self._distinct(levels))

    def version_3(self, document: Value, environment_dir: str) -> Config:
        given = {key: value for key, value in document.items() if value is not None}
        named = given.get("backends", "yaml")
        backends = _as_tuple(named) if _TEXT_OR_TEXTS.fits(named) else ()
        self._check(given, {**dict.fromkeys(backends, _HASH), **_TOP_3}, "a hiera.yaml of version 3")
        patterns = _as_tuple(given.get("hierarchy", ["nodes/%{::trusted.certname}", "common"]))
        levels = []
        for backend in backends:
            if backend not in _OLD_BACKENDS:
                raise self._unsupported_backend(backend)
            options = dict(given.get(backend, {}))
            datadir = str(options.pop("datadir", None) or os.path.join(environment_dir, "hieradata"))
            extension = f".{options.pop('extension', backend)}"
            options = options if backend == "eyaml" else {}
            levels.append(
                Level(backend, *_OLD_BACKENDS[backend], datadir, "path", patterns, options, extension)
            )
        strategy = {"deep": "reverse_deep", "deeper": "unconstrained_deep"}.get(
            given.get("merge_behavior", "")
        )
        merge = strategy and {**given.get("deep_merge_options", {}), "strategy": strategy}
        return Config(self._path, self._text, 3, self._distinct(levels), hash_merge=merge)

    def _name_of(self, entry: Value, shapes: Mapping[str, _Shape]) -> str:
        if not isinstance(entry, dict) or "name" not in entry:
            raise self.error("each level of a hierarchy should be a hash with a 'name'", "hierarchy")
        self._check(entry, shapes, f"the level '{entry['name']}'")
        return str(entry["name"])

    def _check(self, fields: Value, shapes: Mapping[str, _Shape], what: str) -> None:
        for key, value in fields.items():
            if key not in shapes:
                error = self.error(f"{what} has no setting named {key!r}", str(key))
                error.hint = f"it takes {', '.join(sorted(shapes))}"
                raise error
            if not shapes[key].fits(value):
                raise self.error(f"'{key}' of {what} should be {shapes[key].description}", f"{key}:")

    def _one_of(self, keys: tuple[str, ...], fields: Value, level: str) -> str | None:
        present = [key for key in keys if key in fields]
        if len(present) > 1:
            raise self.error(f"the level '{level}' may have only one of {' and '.join(present)}", level)
        return present[0] if present else None

    def _distinct(self, levels: list[Level]) -> tuple[Level, ...]:
        names = set()
        for level in levels:
            if level.name in names:
                raise self.error(f"two levels of the hierarchy are named '{level.name}'", level.name)
            names.add(level.name)
        return tuple(levels)

    def _unsupported_backend(self, backend: str) -> UnsupportedError:
        return UnsupportedError(
            f"the Hiera 3 back end '{backend}' is not supported",
            locate(self._path, self._text, backend),
            hint="use a Hiera 5 function for it, with data_hash, lookup_key or data_dig",
        )


def _as_tuple(value: str | list[str]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value)
