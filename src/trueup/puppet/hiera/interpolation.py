"""`%{variable}` and `%{function('argument')}` in data and in hiera.yaml."""

from __future__ import annotations

import re
from collections.abc import Sequence

from trueup.model.diagnostics import LimitError
from trueup.model.values import Value
from trueup.puppet.context import MISSING
from trueup.puppet.hiera.keys import NOT_FOUND, HieraError, Segment, dig, split_key
from trueup.puppet.hiera.search import Search
from trueup.puppet.node import RESERVED_VARIABLES
from trueup.puppet.types.keys import make_hash
from trueup.ruby.formats.inspection import to_s

_EMPTY = frozenset({"", "::", '""', "''", '"::"', "'::'"})


def needs_interpolation(value: Value) -> bool:
    if isinstance(value, str):
        return "%{" in value
    if isinstance(value, dict):
        return any(map(needs_interpolation, value)) or any(map(needs_interpolation, value.values()))
    return isinstance(value, list) and any(map(needs_interpolation, value))


class Interpolator:
    """Interpolates data."""

    def __init__(self, search: Search) -> None:
        self.search = search

    def interpolate(self, value: Value) -> Value:
        if isinstance(value, str):
            return self._string(value) if "%{" in value else value
        if isinstance(value, list):
            return [self.interpolate(item) for item in value]
        if isinstance(value, dict):
            return make_hash([(self.interpolate(key), self.interpolate(item)) for key, item in value.items()])
        return value

    def variable(self, key: str) -> Value:
        """The value of a variable or of a part of it, such as `facts.os.family`; undef if there is none."""
        name, path = split_key(key)
        value = dig(self._root(name, path), path, key)
        return None if value is NOT_FOUND else value

    def _root(self, name: str, path: Sequence[Segment]) -> Value:
        search = self.search
        if name in search.overrides:
            return search.overrides[name]
        value = search.scope.variable_at(name, path)
        if value is not MISSING:
            return value
        if name in search.defaults:
            return search.defaults[name]
        return self._undefined(name)

    def _undefined(self, name: str) -> Value:
        self.search.scope.unknown_variable(name)
        return None

    def _string(self, text: str) -> Value:
        parts = re.split(r"%\{([^}]*)\}", text)
        with self.search.observer.step(f"interpolating {text!r}"):
            for index in range(1, len(parts), 2):
                function, argument = _parse(parts[index].strip())
                if function == "alias":
                    if parts[::2] != ["", ""]:
                        raise HieraError(f"alias() must be all of its string, but {text!r} holds more")
                    return self._call(function, argument)
                parts[index] = to_s(self._expand(function, argument))
        if sum(map(len, parts)) > (limit := self.search.scope.options.limits.string_size):
            raise LimitError(f"interpolation makes a string longer than the limit of {limit} characters")
        return "".join(parts)

    def _expand(self, function: str | None, argument: str) -> Value:
        """An expression's value, which is itself interpolated once more."""
        if function is None and argument in _EMPTY:
            return None
        is_variable = function in (None, "scope")
        value = self._call(function, argument) if function else self.variable(argument)
        if is_variable:
            self.search.observer.note(f"${argument}", value)
        if not needs_interpolation(value):
            return value
        if is_variable and self.search.scope.peek(split_key(argument)[0])[1] is not None:
            # Puppet would expand it, and so let any node read any key by way of a fact.
            raise HieraError(f"the node's '{argument}' holds '%{{', which Hiera will not take from a node")
        self.search.trail.enter(f"${argument}" if is_variable else argument)
        try:
            return self.interpolate(value)
        finally:
            self.search.trail.leave()

    def _call(self, function: str, argument: str) -> Value:
        search = self.search
        if function == "literal":
            return argument
        if function == "scope":
            return self.variable(argument)
        if function not in ("lookup", "hiera", "alias"):
            raise HieraError(
                f"there is no interpolation function named '{function}'",
                hint="the functions are lookup, alias, literal, scope and hiera",
            )
        if argument in search.overrides:
            return search.overrides[argument]
        search.scope.check_time()
        value = search.find(argument, search)
        return search.defaults.get(argument, "") if value is NOT_FOUND else value


class ConfigInterpolator(Interpolator):
    """Interpolates a hiera.yaml, and remembers the variables that may be different for a later lookup."""

    def __init__(self, search: Search, version: int) -> None:
        super().__init__(search._replace(overrides={}, defaults={}))
        self.watched: dict[str, Value] = {}
        self.allows_undefined = False
        self._version = version

    def with_variable(self, name: str, value: Value) -> ConfigInterpolator:
        inner = ConfigInterpolator(self.search, self._version)
        inner.search = inner.search._replace(overrides={name: value})
        inner.watched = self.watched
        inner.allows_undefined = self.allows_undefined
        return inner

    def variable(self, key: str) -> Value:
        value = super().variable(key)
        name = split_key(key)[0]
        is_fixed = name.removeprefix("::") in RESERVED_VARIABLES or (name[:2] == "::" and value is not None)
        if not is_fixed and name not in self.search.overrides:
            self.watched[key] = value
        return value

    def _undefined(self, name: str) -> Value:
        scope = self.search.scope
        if self._version == 3 and name.startswith("calling_"):
            return {
                "calling_module": scope.module_name,
                "calling_class": scope.source_name,
                "calling_class_path": scope.source_name.replace("::", "/"),
            }.get(name)
        if not self.allows_undefined:
            return super()._undefined(name)
        if scope.options.strict != "off":
            scope.log("warning", f"a path in hiera.yaml uses ${name}, which is not set", once=True)
        return None

    def _call(self, function: str, argument: str) -> Value:
        raise HieraError(f"hiera.yaml may interpolate variables, but not functions such as {function}()")


def _parse(expression: str) -> tuple[str | None, str]:
    """The function that an expression calls, if any, and its argument."""
    if expression.endswith(")") and (
        call := re.fullmatch(r"""(\w+)\((?:"([^"]+)"|'([^']+)')\)""", expression)
    ):
        return call[1], call[2] or call[3]
    return None, expression
