"""Automatic parameter lookup."""

from __future__ import annotations

from trueup.model.values import Value
from trueup.puppet.context import MISSING, Context
from trueup.puppet.hiera.keys import NOT_FOUND
from trueup.puppet.hiera.lookup import Hiera


def lookup_parameter(scope: Context, key: str) -> Value:
    """The data for `class::parameter`, or MISSING."""
    hiera = scope.per_compile(Hiera)
    value = hiera.find(key, hiera.search(scope))
    return MISSING if value is NOT_FOUND else value
