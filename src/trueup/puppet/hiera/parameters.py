"""Automatic parameter lookup."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from trueup.model.values import Value
from trueup.puppet.context import Context
from trueup.puppet.hiera.keys import NOT_FOUND, module_of
from trueup.puppet.hiera.lookup import Hiera


def lookup_parameters(scope: Context, class_name: str, names: Sequence[str]) -> Iterator[tuple[str, Value]]:
    """Those of a class's parameters for which there is data, each with its value."""
    hiera = scope.per_compile(Hiera)
    search = hiera.search(scope)
    prefix = f"{class_name}::"
    for key in hiera.worth_finding(module_of(prefix), [prefix + name for name in names], search):
        if (value := hiera.find(key, search)) is not NOT_FOUND:
            yield key.removeprefix(prefix), value
