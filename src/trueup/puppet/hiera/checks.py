"""What `trueup validate` checks in Hiera's files, with no node."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from trueup.dialect.disk_cache import DiskCache
from trueup.model.diagnostics import Diagnostic, Location, TrueupError
from trueup.puppet.file_cache import FileCache
from trueup.puppet.hiera.config import Config, Level, Place
from trueup.puppet.hiera.data_files import ConfigLoader, YamlLoader, load_json, place_of
from trueup.puppet.hiera.globs import matching_files
from trueup.puppet.hiera.sources import FILE_FUNCTIONS


def check_config(path: str, place: Place) -> list[Diagnostic]:
    """The faults of a hiera.yaml, and of every file of data that it could lead any node to."""
    cache = DiskCache(None)
    try:
        config = ConfigLoader(cache, place, None)(path, _read(path))
    except TrueupError as error:
        return [error.diagnostic]
    if config.version == 3 and place != "global":
        return [
            Diagnostic("without `version: 5`, this can serve only as the global hiera.yaml", Location(path))
        ]
    return [
        problem for file, function in _data_files(config).items() for problem in _check(file, function, cache)
    ]


def _data_files(config: Config) -> dict[str, str]:
    levels = (
        level for level in config.hierarchy + config.default_hierarchy if level.function in FILE_FUNCTIONS
    )
    return {file: level.function for level in levels for file in _files_of(level)}


def _files_of(level: Level) -> Iterator[str]:
    for pattern in level.patterns[2:] if level.locator == "mapped_paths" else level.patterns:
        name = pattern if pattern.endswith(level.extension) else pattern + level.extension
        any_node = re.sub(r"%\{[^}]*\}", "*", os.path.join(level.datadir, name))
        yield from matching_files(os.path.abspath(any_node), FileCache())


def _check(path: str, function: str, cache: DiskCache) -> Iterator[Diagnostic]:
    try:
        data = (load_json if function == "json_data" else YamlLoader(cache))(path, _read(path))
    except TrueupError as error:
        yield error.diagnostic
        return
    if not data.is_hash:
        yield Diagnostic("a file of data should hold a hash of keys and values", Location(path))
    for key in sorted(data.symbolic):
        message = f"the value of '{key}' holds a word that starts with a colon, and needs quotes"
        yield Diagnostic(message, place_of(key, path, data))
    if function == "eyaml_lookup_key":
        for number, line in enumerate(data.text.split("\n"), start=1):
            if scheme := re.search(r"^[^#]*ENC\[(?!PKCS7,)(\w+),", line, re.IGNORECASE):
                message = f"eyaml values encrypted with {scheme[1]} are not supported, only PKCS7"
                yield Diagnostic(message, Location(path, number))


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise TrueupError(f"cannot be read: {error.strerror}", Location(path)) from error
