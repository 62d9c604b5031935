"""All that a node's catalog depended on, in a form that can be held against any version of the code.

A compile is a function of what it reads. So if each read has the recorded answer in both versions, both give
the recorded catalog, whichever version the record was made from.
"""

from __future__ import annotations

import functools
import glob
import json
import os
import stat
import zlib
from collections.abc import Callable, Collection

from trueup import __version__
from trueup.model.catalog import Catalog
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Json
from trueup.plan.code import Code, Roots, served_urls
from trueup.puppet.environment import Environment
from trueup.puppet.file_cache import FileCache, Kind, Snapshot
from trueup.puppet.fleet import Fleet
from trueup.puppet.node import Node
from trueup.puppet.options import CompileOptions
from trueup.puppet.record import Record, digest

FORMAT = 1
_MAX_BYTES = 64 << 20


def take_footprint(
    record: Record, catalog: Catalog, environment: Environment, options: CompileOptions
) -> bytes | None:
    """None where it could prove nothing."""
    root = environment.root
    # Reads are moved to another version as text, so the folder must have one spelling in all of them.
    if record.volatile or not root or json.dumps(glob.escape(root), ensure_ascii=False) != f'"{root}"':
        return None
    footprint = [_setting(environment, options), record.to_wire(), sorted(served_urls(catalog))]
    text = Roots(environment).generalized(json.dumps(footprint, ensure_ascii=False, separators=(",", ":")))
    return zlib.compress(text.encode(errors="surrogateescape"), 1)


class Reach:
    """Which nodes the difference between two versions cannot touch."""

    def __init__(self, before: Code, after: Code, options: CompileOptions, keys: Collection[str]) -> None:
        """`keys` are the files of eyaml's keys, which cannot be looked at and are no part of the change."""
        self._before, self._after = before, after
        self._settings = [
            json.loads(code.roots.generalized(json.dumps(setting, ensure_ascii=False)))
            for code in (before, after)
            for setting in [_setting(code.environment, options)]
        ]
        self._files = _Agreed(before, after)
        self._is_key = functools.cache(lambda path: os.path.realpath(before.path(path)) in keys)

    def spares(self, footprint: bytes, node: Node, fleet: Fleet) -> Record | None:
        """The node's record, if it shows that both versions give the same."""
        try:
            text = zlib.decompressobj().decompress(footprint, _MAX_BYTES).decode(errors="surrogateescape")
            setting, wire, urls = json.loads(text)
            if self._settings != [setting, setting]:
                return None
            record = Record.from_wire(wire)
            files = {path: seen for path, seen in record.files.items() if not self._is_key(path)}
            holds = (
                record.holds_for_node(node)
                and record._replace(files=files).holds_for_files(self._files)
                and serve_alike(self._before, self._after, urls)
                and record.holds_for_fleet(fleet)
            )
        except (TrueupError, zlib.error, ValueError, TypeError, KeyError):
            return None  # then the node is compiled, which is always right
        return record if holds else None


def serve_alike(before: Code, after: Code, urls: Collection[str]) -> bool:
    return all(before.served_state(url) == after.served_state(url) for url in urls)


def _setting(environment: Environment, options: CompileOptions) -> Json:
    """What a compile depends on without reading it."""
    layout = [environment.name, environment.manifest, environment.modulepath, environment.config_version]
    return [FORMAT, __version__, layout, options.strict, options.hiera_config, options.storeconfigs]


class _Agreed(FileCache):
    """Answers for generalized paths as both versions do. Where they differ, it raises TrueupError."""

    def __init__(self, before: Code, after: Code) -> None:
        super().__init__()
        self._sides = before, after
        self._differing: set[tuple[object, str]] = set()
        self._agreed: set[tuple[object, str]] = set()

    def snapshot(self, path: str) -> Snapshot | None:
        self._require_same(_digest, path)
        self._require_same(_nature, path)
        return self._sides[0].files.snapshot(self._sides[0].path(path))

    def kind(self, path: str) -> Kind | None:
        self._require_same(_nature, path)
        return self._sides[0].files.kind(self._sides[0].path(path))

    def glob(self, pattern: str) -> tuple[str, ...]:
        self._require_same(_matches, pattern)
        return _matches(self._sides[0], pattern)

    def listing(self, folder: str) -> tuple[str, ...]:
        self._require_same(_names, folder)
        return _names(self._sides[0], folder)

    def _require_same(self, question: Callable[[Code, str], object], path: str) -> None:
        asked = question, path
        if asked not in self._agreed:
            if asked in self._differing or question(self._sides[0], path) != question(self._sides[1], path):
                self._differing.add(asked)
                raise TrueupError(f"{path} differs")
            self._agreed.add(asked)


def _digest(code: Code, path: str) -> str | None:
    return digest(code.files.snapshot(code.path(path)))


def _nature(code: Code, path: str) -> object:
    """Ruby can also learn whether a file may be run and where it leads, and the record does not say so."""
    path = code.path(path)
    if not os.path.lexists(path):
        return None
    kind = code.files.kind(path)
    runs = kind == "file" and bool(os.stat(path).st_mode & stat.S_IXUSR)
    return kind, runs, code.roots.generalized(os.path.realpath(path))


def _matches(code: Code, pattern: str) -> tuple[str, ...]:
    return tuple(map(code.roots.generalized, code.files.glob(code.path(pattern))))


def _names(code: Code, folder: str) -> tuple[str, ...]:
    return code.files.listing(code.path(folder))
