"""What a compile read, and whether it still holds."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple, TypeVar

from trueup.model import values
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Json, Value
from trueup.puppet.file_cache import FileCache, Kind, Snapshot
from trueup.puppet.fleet import ExportedResource, Fleet
from trueup.puppet.node import Node

T = TypeVar("T")

# A top-scope variable's name, then keys: ("facts", "os", "family"), ("osfamily",), ("trusted", "certname").
NodePath = tuple[str, ...]

ALWAYS = (0.0, float(2**53))
_KEYED_BY_TUPLES = ("node_values", "node_keys", "node_key_lists", "exports")


class Record(NamedTuple):
    """What one compile read. While all three `holds_*` are true, a new compile would give the same catalog.

    It holds fingerprints, never the values themselves.
    """

    environment: str
    identity: str  # of the node's name and classes
    node_values: dict[NodePath, str]
    node_keys: dict[NodePath, bool]  # paths of which only the presence mattered
    node_key_lists: dict[NodePath, str]  # hashes of which only the keys mattered
    files: dict[str, str | None]  # None for a file found absent
    kinds: dict[str, Kind | None]
    globs: dict[str, tuple[str, ...]]
    listings: dict[str, tuple[str, ...]]
    exports: dict[tuple[str, str], str]  # by type, and the node that asked
    queries: list[tuple[Value, str]]
    period: tuple[float, float]  # the times between which it holds
    volatile: list[str]  # reasons why no two compiles need agree, such as "read the clock"

    @property
    def cacheable(self) -> bool:
        return not self.volatile

    def holds_for_node(self, node: Node) -> bool:
        if (
            self.volatile
            or self.identity != identity(node)
            or not self.period[0] <= time.time() < self.period[1]
        ):
            return False
        variables = node.variables(self.environment)
        return (
            all(fingerprint(follow(variables, path)) == seen for path, seen in self.node_values.items())
            and all(is_present(variables, path) == seen for path, seen in self.node_keys.items())
            and all(keys_fingerprint(variables, path) == seen for path, seen in self.node_key_lists.items())
        )

    def holds_for_files(self, files: FileCache) -> bool:
        try:
            return (
                all(digest(files.snapshot(path)) == seen for path, seen in self.files.items())
                and all(files.kind(path) == seen for path, seen in self.kinds.items())
                and all(files.glob(pattern) == seen for pattern, seen in self.globs.items())
                and all(files.listing(folder) == seen for folder, seen in self.listings.items())
            )
        except TrueupError:
            return False

    def holds_for_fleet(self, fleet: Fleet) -> bool:
        return all(
            exports_fingerprint(fleet.exported_resources(*asked)) == seen
            for asked, seen in self.exports.items()
        ) and all(fingerprint(fleet.query(query)) == seen for query, seen in self.queries)

    def without_files_under(self, folder: str) -> Record:
        """For a folder that cannot change: `holds_for_files` then checks only what lies outside it."""
        is_inside = FileCache(folder).is_immutable

        def outside(reads: dict[str, T]) -> dict[str, T]:
            return {path: seen for path, seen in reads.items() if not is_inside(path)}

        return self._replace(
            files=outside(self.files),
            kinds=outside(self.kinds),
            globs=outside(self.globs),
            listings=outside(self.listings),
        )

    def to_wire(self) -> Json:
        fields = self._asdict()
        return {**fields, **{name: list(fields[name].items()) for name in _KEYED_BY_TUPLES}}

    @classmethod
    def from_wire(cls, data: Json) -> Record:
        keyed = {name: {tuple(key): seen for key, seen in data[name]} for name in _KEYED_BY_TUPLES}
        listed = {
            name: {key: tuple(seen) for key, seen in data[name].items()} for name in ("globs", "listings")
        }
        paired = {"queries": list(map(tuple, data["queries"])), "period": tuple(data["period"])}
        return cls(**{**data, **keyed, **listed, **paired})


def follow(variables: Mapping[str, Value], path: NodePath) -> tuple[int, bool, Value]:
    """How far the path leads, whether it ends at a hash that lacks the next key, and else what it ends at."""
    value: Any = variables
    for depth, key in enumerate(path):
        if not isinstance(value, dict):
            return depth, False, value
        if key not in value:
            return depth, True, None
        value = value[key]
    return len(path), False, value


def is_present(variables: Mapping[str, Value], path: NodePath) -> bool:
    return follow(variables, path)[0] == len(path)


def keys_fingerprint(variables: Mapping[str, Value], path: NodePath) -> str:
    depth, is_absent, value = follow(variables, path)
    return fingerprint(
        [depth, is_absent, isinstance(value, dict), list(value) if isinstance(value, dict) else value]
    )


def digest(snapshot: Snapshot | None) -> str | None:
    return snapshot.digest if snapshot else None


def fingerprint(value: Value) -> str:
    # Unlike `==`, `repr` tells 1 from 1.0 and true, and sees the order of a hash.
    text = repr(value)
    if "[value redacted]" in text:
        text += repr(values.unwrapped(list(value) if isinstance(value, tuple) else value))
    return blake2b(text.encode(errors="backslashreplace"), digest_size=16).hexdigest()


def identity(node: Node) -> str:
    return fingerprint([node.name, {name: dict(given) for name, given in node.classes.items()}])


def exports_fingerprint(exports: Sequence[ExportedResource]) -> str:
    return fingerprint([[node, resource.to_wire(mark_secrets=True)] for node, resource in exports])
