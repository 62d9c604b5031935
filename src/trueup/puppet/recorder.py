"""The one door through which a compile reads the world, and the record of what came through it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple, TypeVar, cast

from trueup.model import values
from trueup.model.diagnostics import TrueupError
from trueup.model.values import Value
from trueup.puppet.file_cache import FileCache, Kind, Snapshot
from trueup.puppet.fleet import ExportedResource, Fleet
from trueup.puppet.node import Node

T = TypeVar("T")

# A top-scope variable's name, then keys: ("facts", "os", "family"), ("osfamily",), ("trusted", "certname").
NodePath = tuple[str, ...]


class Record(NamedTuple):
    """What one compile read. While all three `holds_*` are true, a new compile would give the same catalog.

    It is plain data for `pickle` or `marshal`, and holds fingerprints, never values.
    """

    environment: str
    identity: str  # of the node's name and classes
    node_values: dict[NodePath, str]
    node_keys: dict[NodePath, bool]  # paths of which only the presence mattered
    files: dict[str, str | None]  # None for a file found absent
    kinds: dict[str, Kind | None]
    globs: dict[str, tuple[str, ...]]
    listings: dict[str, tuple[str, ...]]
    exports: dict[tuple[str, str], str]  # by type, and the node that asked
    queries: list[tuple[Value, str]]
    volatile: list[str]  # reasons why no two compiles need agree, such as "read the clock"

    @property
    def cacheable(self) -> bool:
        return not self.volatile

    def holds_for_node(self, node: Node) -> bool:
        if self.volatile or self.identity != _identity(node):
            return False
        variables = node.variables(self.environment)
        return all(
            _fingerprint(_follow(variables, path)) == seen for path, seen in self.node_values.items()
        ) and all(_is_present(variables, path) == seen for path, seen in self.node_keys.items())

    def holds_for_files(self, files: FileCache) -> bool:
        try:
            return (
                all(_digest(files.snapshot(path)) == seen for path, seen in self.files.items())
                and all(files.kind(path) == seen for path, seen in self.kinds.items())
                and all(files.glob(pattern) == seen for pattern, seen in self.globs.items())
                and all(files.listing(folder) == seen for folder, seen in self.listings.items())
            )
        except TrueupError:
            return False

    def holds_for_fleet(self, fleet: Fleet) -> bool:
        return all(
            _exports_fingerprint(fleet.exported_resources(*asked)) == seen
            for asked, seen in self.exports.items()
        ) and all(_fingerprint(fleet.query(query)) == seen for query, seen in self.queries)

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


class Recorder:
    """Reads on behalf of one compile. Each file is looked at once, so the compile sees one version of it."""

    def __init__(self, node: Node, environment: str, files: FileCache, fleet: Fleet | None = None) -> None:
        self.node_variables = node.variables(environment)  # whoever uses one must call `read_node`
        self.secrets: set[str] = set()
        self._node = node
        self._environment = environment
        self._files = files
        self._fleet = fleet
        self._node_paths: set[NodePath] = set()
        self._node_keys: set[NodePath] = set()
        self._snapshots: dict[str, Snapshot | None] = {}
        self._kinds: dict[str, Kind | None] = {}
        self._globs: dict[str, tuple[str, ...]] = {}
        self._listings: dict[str, tuple[str, ...]] = {}
        self._exports: dict[str, Sequence[ExportedResource]] = {}
        self._queries: list[tuple[Value, str]] = []
        self._volatile: set[str] = set()

    def read_node(self, path: NodePath) -> None:
        """Note that the whole value at `path` was used, or found absent."""
        self._node_paths.add(path)

    def read_node_key(self, path: NodePath) -> None:
        """Note that it mattered only whether there is a value at `path`."""
        self._node_keys.add(path)

    def read_file(self, path: str) -> bytes | None:
        """A file's content, or None if there is no such file."""
        snapshot = self._snapshot(path)
        return snapshot.content if snapshot else None

    def load(self, path: str, make: Callable[[str, bytes], T]) -> T | None:
        """`make(path, content)`, or None if there is no such file.

        The product is kept under `make`, which must be the same (or an equal) object each time, for as long as
        the file is unchanged. Later compiles share it, so it must never be changed.
        """
        snapshot = self._snapshot(path)
        if snapshot is None:
            return None
        if make not in snapshot.products:
            snapshot.products[make] = make(path, snapshot.content)
        return cast("T", snapshot.products[make])

    def kind(self, path: str) -> Kind | None:
        """Whether a path is a file, a folder or absent, without depending on its content."""
        if path not in self._kinds:
            self._kinds[path] = self._files.kind(path)
        return self._kinds[path]

    def glob(self, pattern: str) -> tuple[str, ...]:
        if pattern not in self._globs:
            self._globs[pattern] = self._files.glob(pattern)
        return self._globs[pattern]

    def listing(self, folder: str) -> tuple[str, ...]:
        if folder not in self._listings:
            self._listings[folder] = self._files.listing(folder)
        return self._listings[folder]

    def exported_resources(self, type_name: str) -> Sequence[ExportedResource]:
        if self._fleet is None:
            return ()
        if type_name not in self._exports:
            self._exports[type_name] = self._fleet.exported_resources(type_name, self._node.name)
        return self._exports[type_name]

    def query(self, query: Value) -> Value:
        if self._fleet is None:
            raise TrueupError("there are no other nodes to query: only a server knows them")
        answer = self._fleet.query(query)
        self._queries.append((query, _fingerprint(answer)))
        return answer

    def volatile(self, reason: str) -> None:
        """Note a read that cannot be checked later: "read the clock", "used randomness", "ran a program"."""
        self._volatile.add(reason)

    def secret(self, text: str) -> None:
        """Note decrypted text, so that parameters and messages that hold it are kept from view."""
        if text.strip():
            self.secrets.add(text.strip())

    def record(self) -> Record:
        variables = self.node_variables
        return Record(
            environment=self._environment,
            identity=_identity(self._node),
            node_values={path: _fingerprint(_follow(variables, path)) for path in self._node_paths},
            node_keys={path: _is_present(variables, path) for path in self._node_keys},
            files={path: _digest(snapshot) for path, snapshot in self._snapshots.items()},
            kinds=self._kinds,
            globs=self._globs,
            listings=self._listings,
            exports={
                (type_name, self._node.name): _exports_fingerprint(found)
                for type_name, found in self._exports.items()
            },
            queries=self._queries,
            volatile=sorted(self._volatile),
        )

    def _snapshot(self, path: str) -> Snapshot | None:
        if path not in self._snapshots:
            self._snapshots[path] = self._files.snapshot(path)
        return self._snapshots[path]


def _follow(variables: Mapping[str, Value], path: NodePath) -> tuple[int, bool, Value]:
    """How far the path leads, whether it ends at a hash that lacks the next key, and else what it ends at."""
    value: Any = variables
    for depth, key in enumerate(path):
        if not isinstance(value, dict):
            return depth, False, value
        if key not in value:
            return depth, True, None
        value = value[key]
    return len(path), False, value


def _is_present(variables: Mapping[str, Value], path: NodePath) -> bool:
    return _follow(variables, path)[0] == len(path)


def _digest(snapshot: Snapshot | None) -> str | None:
    return snapshot.digest if snapshot else None


def _fingerprint(value: Value) -> str:
    # Unlike `==`, `repr` tells 1 from 1.0 and true, and sees the order of a hash.
    text = repr(value)
    if "[value redacted]" in text:
        text += repr(values.unwrapped(list(value) if isinstance(value, tuple) else value))
    return blake2b(text.encode(errors="backslashreplace"), digest_size=16).hexdigest()


def _identity(node: Node) -> str:
    return _fingerprint([node.name, {name: dict(given) for name, given in node.classes.items()}])


def _exports_fingerprint(exports: Sequence[ExportedResource]) -> str:
    return _fingerprint([[node, resource.to_wire(mark_secrets=True)] for node, resource in exports])
