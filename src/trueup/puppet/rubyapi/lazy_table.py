"""The inside of a Ruby Hash whose entries are made when Ruby asks for them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from typing import Any

from trueup.model.values import Value
from trueup.puppet.recorder import NodePath, Recorder
from trueup.ruby.values import UNSET, to_key

Convert = Callable[[Value, NodePath | None], Value]


class PartialTable:
    """Makes one entry when Ruby asks for it by name, and all of them on any other use.

    It acts as a `dict` without being one, so that nothing can read around it.
    """

    def __init__(self) -> None:
        self._known: dict[Hashable, Value] = {}
        self._is_whole = False

    def entry(self, key: str) -> Value:
        """UNSET if there is none."""
        raise NotImplementedError

    def all_entries(self, known: dict[Hashable, Value]) -> dict[Hashable, Value]:
        raise NotImplementedError

    def whole(self) -> dict[Hashable, Value]:
        if not self._is_whole:
            self._known = self.all_entries(self._known)
            self._is_whole = True
        return self._known

    def get(self, key: Hashable, default: Value = None) -> Value:
        if self._is_whole or type(key) is not str:
            return self.whole().get(key, default)
        value = self._known.get(key, UNSET)
        if value is UNSET:
            value = self.entry(key)
            if value is UNSET:
                return default
            self._known[key] = value
        return value

    def __getitem__(self, key: Hashable) -> Value:
        value = self.get(key, UNSET)
        if value is UNSET:
            raise KeyError(key)
        return value

    def __contains__(self, key: Hashable) -> bool:
        return self.get(key, UNSET) is not UNSET

    def __len__(self) -> int:
        return len(self.whole())

    def __getattr__(self, name: str) -> Any:
        return getattr(self.whole(), name)

    def __setitem__(self, key: Hashable, value: Value) -> None:
        self.whole()[key] = value

    def __delitem__(self, key: Hashable) -> None:
        del self.whole()[key]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.whole())

    def __reversed__(self) -> Iterator[Hashable]:
        return reversed(self.whole())

    def __eq__(self, other: object) -> bool:
        return self.whole() == other

    def __hash__(self) -> int:
        raise TypeError("a table can change, so it has no hash")

    def __or__(self, other: dict[Hashable, Value]) -> dict[Hashable, Value]:
        return {**self.whole(), **other}

    def __ror__(self, other: dict[Hashable, Value]) -> dict[Hashable, Value]:
        return {**other, **self.whole()}


class LazyTable(PartialTable):
    """Stands for a big Puppet hash, or for a node's data at `path`, of which it records what is used."""

    def __init__(
        self, source: dict[Value, Value], path: NodePath | None, convert: Convert, recorder: Recorder
    ) -> None:
        super().__init__()
        self._source = source
        self._path = path
        self._convert = convert
        self._recorder = recorder
        if path:
            recorder.read_node_hash(path)

    def entry(self, key: str) -> Value:
        path = (*self._path, key) if self._path else None
        if path:
            self._recorder.read_node_key(path)
        return self._convert(self._source[key], path) if key in self._source else UNSET

    def all_entries(self, known: dict[Hashable, Value]) -> dict[Hashable, Value]:
        self._record_whole()
        convert = self._convert
        return {
            key if type(key) is str else to_key(convert(key, None)): known[key]
            if key in known
            else convert(item, None)
            for key, item in self._source.items()
        }

    def __contains__(self, key: Hashable) -> bool:
        if self._is_whole or type(key) is not str:
            return key in self.whole()
        if self._path:
            self._recorder.read_node_key((*self._path, key))
        return key in self._source

    def __len__(self) -> int:
        if self._path:
            self._recorder.read_node_keys(self._path)
        return len(self._known if self._is_whole else self._source)

    def unchanged_source(self) -> dict[Value, Value] | None:
        """The Puppet hash itself, if Ruby has had no chance to change it."""
        self._record_whole()
        return None if self._is_whole or self._known else self._source

    def _record_whole(self) -> None:
        if self._path:
            self._recorder.read_node(self._path)
