"""Back ends that modules supply, in Ruby or in Puppet's language."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from trueup.model.diagnostics import Location
from trueup.model.values import Value
from trueup.puppet.hiera.backend_context import BackendContext, KeyNotFound
from trueup.puppet.hiera.data_files import Data
from trueup.puppet.hiera.keys import NOT_FOUND, HieraError, Key, bury
from trueup.puppet.hiera.search import Search
from trueup.puppet.hiera.sources import HashSource, Source


class Backend(NamedTuple):
    """A function, as one level uses it for one path or URI."""

    function: str
    options: Mapping[str, Value]
    module: str | None
    declared_at: Location
    cache: dict[Value, Value]

    def ask(self, search: Search, *question: Value) -> Value:
        context = BackendContext(search, self.module, self.cache)
        try:
            return self.call(search, *question, dict(self.options), context)
        except KeyNotFound:
            return NOT_FOUND

    def call(self, search: Search, *arguments: Value) -> Value:
        if search.scope.find_function(self.function) is None:
            raise HieraError(f"there is no function named '{self.function}'", self.declared_at)
        return search.scope.call(self.function, arguments)


def function_source(kind: str, backend: Backend) -> Source:
    if kind in ("lookup_key", "data_dig"):
        return _KeyFunction(backend, digs=kind == "data_dig")
    return _HashFunction(backend, takes_arguments=kind == "data_hash")


class _HashFunction(HashSource):
    def __init__(self, backend: Backend, *, takes_arguments: bool) -> None:
        super().__init__(str(backend.options.get("path", f"{backend.function}()")), backend.module)
        self._backend = backend
        self._takes_arguments = takes_arguments

    def read(self, search: Search) -> Data:
        backend = self._backend
        entries = backend.ask(search) if self._takes_arguments else backend.call(search)
        if entries is NOT_FOUND:
            return Data.of({})
        if not isinstance(entries, dict):
            raise HieraError(f"the function '{backend.function}' should return a hash", backend.declared_at)
        return Data.of(entries)


class _KeyFunction(Source):
    def __init__(self, backend: Backend, *, digs: bool) -> None:
        self._backend = backend
        self._digs = digs
        self._answers: dict[str, Value] = {}

    def keys(self, search: Search) -> None:
        return None

    def find(self, key: Key, search: Search) -> Value:
        name = key.text if self._digs else key.root
        if name not in self._answers:
            value = self._backend.ask(search, [key.root, *key.path] if self._digs else key.root)
            if value is NOT_FOUND:
                return NOT_FOUND
            self._answers[name] = bury(value, key.path) if self._digs else value
        return self._answers[name]
