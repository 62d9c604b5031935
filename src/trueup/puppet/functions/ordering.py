"""Comparing values and versions."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from trueup.model.diagnostics import TrueupError
from trueup.puppet.context import Context, Lambda
from trueup.puppet.functions.declaration import builtin
from trueup.puppet.types.inference import type_name
from trueup.puppet.types.keys import same
from trueup.puppet.types.operators import order
from trueup.puppet.types.ruby_text import to_s
from trueup.puppet.types.values import RichValue, Value, is_number
from trueup.ruby.formats.numbers import leading_float

Comparison = Callable[[Value, Value], int]

_VERSION_PARTS = re.compile(r"[-.]|[0-9]+|[^-.0-9]+")
_NUMBER_LIKE = r"-?[0-9]+(?:[._eE][0-9]+)?"


def _sign(left: Value, right: Value) -> int:
    return int(left > right) - int(left < right)


def natural_order(left: Value, right: Value) -> int:
    """Ruby's `<=>`: case counts, and arrays are ordered by their items."""
    if isinstance(left, list) and isinstance(right, list):
        return next(filter(None, map(natural_order, left, right)), len(left) - len(right))
    return 0 if same(left, right) else order(left, right, ignore_case=False)


def by_lambda(block: Lambda) -> Comparison:
    def comparison(left: Value, right: Value) -> int:
        result = block(left, right)
        if not is_number(result):
            raise TrueupError(f"a lambda that compares must return a number, got {type_name(result)}")
        return _sign(result, 0)

    return comparison


@builtin("String, String, Boolean?", "Scalar, Scalar")
def compare(left: Value, right: Value, ignore_case: bool = True) -> int:
    """-1, 0 or 1, for numbers, strings, times or versions. Case counts if the third argument is false."""
    return _sign(order(left, right, ignore_case=ignore_case), 0)


@builtin("Any*, &2?")
def max_(ctx: Context, *values: Value, block: Lambda | None = None) -> Value:
    """The greatest of the arguments, or of the items of one array. A lambda may compare them."""
    return _extreme(ctx, values, block, 1)


@builtin("Any*, &2?")
def min_(ctx: Context, *values: Value, block: Lambda | None = None) -> Value:
    """The least of the arguments, or of the items of one array. A lambda may compare them."""
    return _extreme(ctx, values, block, -1)


def _extreme(ctx: Context, values: Sequence[Value], block: Lambda | None, direction: int) -> Value:
    if len(values) == 1 and isinstance(values[0], list):
        values = values[0]
    if not values:
        if block:
            return None
        raise TrueupError(f"{'max' if direction > 0 else 'min'}() needs at least one value")
    comparison = (
        by_lambda(block) if block else order if _ordered_alike(values) else partial(_order_as_text, ctx)
    )
    best = values[0]
    for value in values[1:]:
        if comparison(value, best) * direction > 0:
            best = value
    return best


def _ordered_alike(values: Sequence[Value]) -> bool:
    first = values[0]
    if isinstance(first, RichValue) and first.compare(first) is not None:
        return all(type(value) is type(first) for value in values)
    return all(map(is_number, values))


def _order_as_text(ctx: Context, left: Value, right: Value) -> int:
    texts = to_s(left), to_s(right)
    as_numbers = all(re.fullmatch(_NUMBER_LIKE, text) for text in texts)
    if as_numbers or not (isinstance(left, str) and isinstance(right, str)):
        ctx.log(
            "warning",
            "min() and max() convert their arguments to compare them: that is deprecated",
            once=True,
        )
    return _sign(*map(leading_float, texts)) if as_numbers else _sign(*texts)


@builtin("String, String, Boolean?")
def versioncmp(left: str, right: str, ignore_trailing_zeros: bool = False) -> int:
    """-1, 0 or 1, comparing two version strings part by part."""
    if ignore_trailing_zeros:
        left, right = _without_trailing_zeros(left), _without_trailing_zeros(right)
    return _compare_versions(left, right)


@lru_cache(maxsize=256)  # modules ask about the same few versions for each resource
def _compare_versions(left: str, right: str) -> int:
    for one, other in zip(_VERSION_PARTS.findall(left), _VERSION_PARTS.findall(right), strict=False):
        if one != other:
            return _compare_parts(one, other)
    return _sign(left, right)


def _compare_parts(one: str, other: str) -> int:
    for separator in "-.":
        if separator in (one, other):
            return -1 if one == separator else 1
    if "1" <= one[0] <= "9" and "1" <= other[0] <= "9":
        return _sign((len(one), one), (len(other), other))
    return _sign(one.upper(), other.upper())


def _without_trailing_zeros(version: str) -> str:
    release, dash, rest = version.rstrip("-").partition("-")
    return release.rstrip(".0") + dash + rest
