"""The one door through which a compile reads the world."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol, TypeVar

from trueup.model.diagnostics import TrueupError
from trueup.model.values import Value
from trueup.puppet.file_cache import FileCache, Kind, Snapshot
from trueup.puppet.fleet import ExportedResource, Fleet
from trueup.puppet.node import RESERVED_VARIABLES, Node
from trueup.puppet.record import (
    ALWAYS,
    NodePath,
    Record,
    digest,
    exports_fingerprint,
    fingerprint,
    follow,
    identity,
    is_present,
    keys_fingerprint,
)

__all__ = ["NodePath", "Record", "Recorder"]

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


class Maker(Protocol[T_co]):
    def __call__(self, path: str, content: bytes, /) -> T_co: ...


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
        self._node_key_lists: set[NodePath] = set()
        self._node_hashes: set[NodePath] = set()
        self._snapshots: dict[str, Snapshot | None] = {}
        self._kinds: dict[str, Kind | None] = {}
        self._globs: dict[str, tuple[str, ...]] = {}
        self._listings: dict[str, tuple[str, ...]] = {}
        self._exports: dict[str, Sequence[ExportedResource]] = {}
        self._queries: list[tuple[Value, str]] = []
        self._period = ALWAYS
        self._volatile: set[str] = set()

    def read_node(self, path: NodePath) -> None:
        """Note that the whole value at `path` was used, or found absent."""
        self._node_paths.add(path)

    def read_node_key(self, path: NodePath) -> None:
        """Note that it mattered only whether there is a value at `path`."""
        self._node_keys.add(path)

    def read_node_keys(self, path: NodePath) -> None:
        """Note that only the keys of the hash at `path` were used; all of it, if it is no hash."""
        self._node_key_lists.add(path)

    def read_node_hash(self, path: NodePath) -> None:
        """Note that it mattered, at the least, that the value at `path` is a hash."""
        if len(path) > 1 or path[0] not in RESERVED_VARIABLES:
            self._node_hashes.add(path)

    def read_file(self, path: str) -> bytes | None:
        """A file's content, or None if there is no such file."""
        snapshot = self._snapshot(path)
        return snapshot.content if snapshot else None

    def load(self, path: str, make: Maker[T]) -> T | None:
        """`make(path, content)`, or None if there is no such file.

        The product is kept under `make`, which must be the same (or an equal) object each time, while the
        file is unchanged. Later compiles share it, so it must never be changed.
        """
        snapshot = self._snapshot(path)
        if snapshot is None:
            return None
        if make not in snapshot.products:
            snapshot.products[make] = make(path, snapshot.content)
        product: T = snapshot.products[make]
        return product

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
        self._queries.append((query, fingerprint(answer)))
        return answer

    def volatile(self, reason: str) -> None:
        """Note a read that cannot be checked later: "read the clock", "used randomness", "ran a program"."""
        self._volatile.add(reason)

    def limit_period(self, start: float, end: float) -> None:
        """Note a use of the clock that has the same result from `start` until just before `end`."""
        self._period = max(self._period[0], start), min(self._period[1], end)

    def secret(self, text: str) -> None:
        """Note decrypted text, so that parameters and messages that hold it are kept from view."""
        if text.strip():
            self.secrets.add(text.strip())

    def record(self) -> Record:
        variables = self.node_variables
        # A value read from within a hash also shows when that is no longer one. Failing that, its keys do.
        passed = {path[:length] for path in self._node_paths for length in range(1, len(path) + 1)}
        key_lists = self._node_key_lists | (self._node_hashes - passed)
        return Record(
            environment=self._environment,
            identity=identity(self._node),
            node_values={path: fingerprint(follow(variables, path)) for path in self._node_paths},
            node_keys={path: is_present(variables, path) for path in self._node_keys},
            node_key_lists={path: keys_fingerprint(variables, path) for path in key_lists},
            files={path: digest(snapshot) for path, snapshot in self._snapshots.items()},
            kinds=self._kinds,
            globs=self._globs,
            listings=self._listings,
            exports={
                (type_name, self._node.name): exports_fingerprint(found)
                for type_name, found in self._exports.items()
            },
            queries=self._queries,
            period=self._period,
            volatile=sorted(self._volatile),
        )

    def _snapshot(self, path: str) -> Snapshot | None:
        if path not in self._snapshots:
            self._snapshots[path] = self._files.snapshot(path)
        return self._snapshots[path]
