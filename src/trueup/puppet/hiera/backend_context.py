"""The `Puppet::LookupContext` that a back-end function is given."""

from __future__ import annotations

import os
from collections.abc import Callable

from trueup.model.values import Value
from trueup.puppet.context import Lambda
from trueup.puppet.hiera.interpolation import Interpolator
from trueup.puppet.hiera.keys import HieraError
from trueup.puppet.hiera.search import Search
from trueup.puppet.text_files import as_text
from trueup.puppet.types.base import Type
from trueup.puppet.types.keys import has_key, hash_get, pairs_of, store
from trueup.puppet.types.text import interpolate
from trueup.puppet.types.values import Member, RichValue

# For each member, the arguments that it may be given: `s` a string, `h` a hash, `v` any value, `b` a lambda.
_MEMBERS = {
    "not_found": ("",),
    "explain": ("b",),
    "interpolate": ("v",),
    "environment_name": ("",),
    "module_name": ("",),
    "cache": ("vv",),
    "cache_all": ("h",),
    "cache_has_key": ("v",),
    "cached_value": ("v",),
    "cached_entries": ("", "b"),
    "cached_file_data": ("s", "sb"),
}
_FITS: dict[str, Callable[[Value], bool]] = {
    "s": lambda value: isinstance(value, str),
    "h": lambda value: isinstance(value, dict),
    "v": lambda value: True,
    "b": callable,
}


class KeyNotFound(BaseException):
    """Leaves a back-end function. Like Ruby's `throw`, it is no error, and `rescue` lets it pass."""


class _ContextType(Type):
    __slots__ = ()

    @property
    def name(self) -> str:
        return "Puppet::LookupContext"

    def is_instance(self, value: Value) -> bool:
        return isinstance(value, BackendContext)


CONTEXT_TYPE = _ContextType()


class BackendContext(RichValue):
    def __init__(self, search: Search, module: str | None, cache: dict[Value, Value]) -> None:
        self.search = search
        self._module = module
        self._cache = cache

    def infer(self) -> Type:
        return CONTEXT_TYPE

    def __str__(self) -> str:
        return f"{CONTEXT_TYPE}()"

    def member(self, name: str) -> Member | None:
        def call(arguments: list[Value]) -> Value:
            for shape in _MEMBERS[name]:
                if len(shape) == len(arguments) and all(
                    map(lambda kind, each: _FITS[kind](each), shape, arguments)
                ):
                    return getattr(self, name)(*arguments)
            raise HieraError(f"these are not the arguments that a lookup context's {name} takes")

        return call if name in _MEMBERS else None

    def not_found(self) -> None:
        raise KeyNotFound

    def explain(self, text: Lambda) -> None:
        if self.search.observer.is_listening:
            self.search.observer.note(interpolate(text()))

    def interpolate(self, value: Value) -> Value:
        return Interpolator(self.search).interpolate(value)

    def environment_name(self) -> str:
        return self.search.scope.environment.name

    def module_name(self) -> str | None:
        return self._module

    def cache(self, key: Value, value: Value) -> Value:
        store(self._cache, key, value)
        return value

    def cache_all(self, entries: dict[Value, Value]) -> None:
        for key, value in entries.items():
            store(self._cache, key, value)

    def cache_has_key(self, key: Value) -> bool:
        return has_key(self._cache, key)

    def cached_value(self, key: Value) -> Value:
        return hash_get(self._cache, key)

    def cached_entries(self, visit: Lambda | None = None) -> Value:
        pairs = pairs_of(self._cache)
        if visit is None:
            return pairs
        for pair in pairs:
            visit(*pair) if visit.parameter_count == 2 else visit(pair)
        return None

    def cached_file_data(self, path: str, parse: Lambda | None = None) -> Value:
        """Kept for this compile only: the lambda's result may depend on the node."""
        parsed = self.search.scope.per_compile(_ParsedFiles)
        if path not in parsed:
            content = self.search.scope.recorder.read_file(os.path.abspath(path))
            if content is None:
                raise HieraError(f"{path} is not a file")
            text = as_text(path, content)
            parsed[path] = parse(text) if parse else text
        return parsed[path]


class _ParsedFiles(dict[str, Value]):
    def __init__(self, scope: object) -> None:
        super().__init__()
