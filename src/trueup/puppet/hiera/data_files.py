"""Parses YAML and JSON files of data, once for each content."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from trueup.dialect.disk_cache import DiskCache
from trueup.model.diagnostics import Location
from trueup.model.values import Value
from trueup.puppet.hiera.config import Config, Place, locate, read_config
from trueup.puppet.hiera.interpolation import needs_interpolation
from trueup.puppet.hiera.keys import HieraError
from trueup.puppet.text_files import as_text

_MAKERS = ("puppet/hiera", "ruby/formats")


class Data(NamedTuple):
    """A hash of data, from a file or a function."""

    entries: dict[str, Value]
    dynamic: frozenset[str]  # the keys whose values need interpolation
    symbolic: frozenset[str] = frozenset()  # the keys whose values hold a Ruby symbol, such as :present
    is_hash: bool = True  # false for a file that holds something else, and so counts as empty
    text: str = ""

    @classmethod
    def of(cls, entries: dict[str, Value]) -> Data:
        return cls(entries, frozenset(key for key, value in entries.items() if needs_interpolation(value)))


class YamlLoader(NamedTuple):
    """For `Recorder.load`, which keeps what equal loaders have made."""

    disk_cache: DiskCache

    def __call__(self, path: str, content: bytes) -> Data:
        text = as_text(path, content)
        parts = self.disk_cache.get(_MAKERS, b"data:" + content, lambda: _parse_yaml_data(path, text))
        return Data(*parts, text)


class ConfigLoader(NamedTuple):
    """For `Recorder.load`."""

    disk_cache: DiskCache
    place: Place
    environment_dir: str | None

    def __call__(self, path: str, content: bytes) -> Config:
        text = as_text(path, content)
        document = self.disk_cache.get(_MAKERS, b"config:" + content, lambda: _parse_yaml(path, text, str))
        return read_config(path, text, document, self.place, self.environment_dir)


def load_json(path: str, content: bytes) -> Data:
    from trueup.ruby.formats import json_text

    text = as_text(path, content)
    document = json_text.load(text, path)
    if not isinstance(document, dict):
        raise HieraError("a file of data should hold one JSON object", Location(path))
    return Data.of(document)._replace(text=text)


def place_of(key: str, path: str, data: Data) -> Location:
    return locate(path, data.text, key)


def _parse_yaml(path: str, text: str, symbol: Callable[[str], object]) -> Any:
    from trueup.ruby.formats import yaml_load

    return yaml_load.load(text, path, symbol=symbol)


class _Symbol(str):
    """Puppet takes a symbol for a string where it is a key, and refuses it as a value."""


def _parse_yaml_data(path: str, text: str) -> tuple[dict[str, Value], frozenset[str], frozenset[str], bool]:
    symbols: list[str] = []

    def symbol(name: str) -> _Symbol:
        symbols.append(name)
        return _Symbol(name)

    document = _parse_yaml(path, text, symbol)
    if not isinstance(document, dict):
        return {}, frozenset(), frozenset(), document is None or document is False
    symbolic: frozenset[str] = frozenset()
    if symbols:
        symbolic = frozenset(_plain(key) for key, value in document.items() if _holds_symbol(value))
        document = _plain(document)
    return document, Data.of(document).dynamic, symbolic, True


def _holds_symbol(value: Value) -> bool:
    if isinstance(value, (dict, list)):
        return any(map(_holds_symbol, value.values() if isinstance(value, dict) else value))
    return isinstance(value, _Symbol)


def _plain(value: Value) -> Value:
    if isinstance(value, dict):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, _Symbol) else value
