"""Iteration, and other functions that call a lambda."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from trueup.model.diagnostics import LimitError, TrueupError
from trueup.puppet.context import MISSING, BreakIteration, Context, Lambda
from trueup.puppet.functions.declaration import builtin
from trueup.puppet.types.iteration import ValueIterator, iterate, sequence_of
from trueup.puppet.types.keys import Hash, hash_get, same, store
from trueup.puppet.types.values import Regexp, Value


def _holds(outcome: Value) -> bool:
    return outcome is not None and outcome is not False


def _takes_two(block: Lambda) -> bool:
    return block.min_arguments <= 2 <= block.max_arguments


def _keyed(values: Value) -> Iterable[tuple[Value, Value]]:
    return values.items() if isinstance(values, dict) else enumerate(iterate(values))


def _outcomes(values: Value, block: Lambda) -> Iterator[tuple[Value, Value]]:
    """Each item, and what the lambda makes of it. The items of a hash are pairs."""
    takes_two, is_hash = _takes_two(block), isinstance(values, dict)
    for position, item in enumerate(iterate(values)):
        if not takes_two:
            yield item, block(item)
        else:
            yield item, block(*item) if is_hash else block(position, item)


@builtin("Iterable, &1|2")
def each(values: Value, *, block: Lambda) -> Value:
    """Calls the lambda with each item, or with each index or key and its value. Returns its argument."""
    try:
        if _takes_two(block):
            for key, item in _keyed(values):
                block(key, item)
        else:
            for item in iterate(values):
                block(item)
    except BreakIteration:
        pass
    return values


@builtin("Iterable, &1|2")
def map_(values: Value, *, block: Lambda) -> list[Value]:
    """An array of what the lambda returns for each item."""
    results = []
    with suppress(BreakIteration):
        for _, result in _outcomes(values, block):
            results.append(result)
    return results


@builtin("Iterable, &1|2")
def filter_(values: Value, *, block: Lambda) -> Value:
    """The items for which the lambda holds: a hash for a hash, else an array."""
    if isinstance(values, dict):
        return dict(pair for pair, outcome in _outcomes(values, block) if _holds(outcome))
    kept = []
    with suppress(BreakIteration):
        for item, outcome in _outcomes(values, block):
            if _holds(outcome):
                kept.append(item)
    return kept


@builtin("Iterable, &1|2")
def all_(values: Value, *, block: Lambda) -> bool:
    """Whether the lambda holds for every item."""
    return all(_holds(outcome) for _, outcome in _outcomes(values, block))


@builtin("Iterable, &1|2")
def any_(values: Value, *, block: Lambda) -> bool:
    """Whether the lambda holds for some item."""
    return any(_holds(outcome) for _, outcome in _outcomes(values, block))


@builtin("Iterable, Any?, &2")
def reduce(ctx: Context, values: Value, start: Value = MISSING, *, block: Lambda) -> Value:
    """Folds the items into one value, beginning with the second argument or else with the first item."""
    items = iter(iterate(values))
    result = next(items, None) if start is MISSING else start
    with suppress(BreakIteration):
        for count, item in enumerate(items, 1):
            result = block(result, item)
            if count >= 8 and count & (count - 1) == 0:  # ever more rarely, so that it costs linear time
                _count_entries(result, ctx.options.limits.collection_size, {})
    _count_entries(result, ctx.options.limits.collection_size, {})
    return result


def _count_entries(value: Value, limit: int, counted: dict[int, int]) -> int:
    """A fold such as `[$memo, $memo]` doubles its result at no cost, until something has to walk it."""
    if type(value) is not list and type(value) is not dict:
        return 1
    if id(value) not in counted:
        items = value.values() if isinstance(value, dict) else value
        counted[id(value)] = sum(_count_entries(item, limit, counted) for item in items) or 1
        if counted[id(value)] > limit:
            raise LimitError(
                f"the result of reduce() passes the limit of {limit:,} entries, nested ones counted"
            )
    return counted[id(value)]


@builtin("Collection, &1|2")
def group_by(values: Value, *, block: Lambda) -> Hash:
    """A hash from each result of the lambda to the items that gave it."""
    groups: Hash = {}
    for item, key in _outcomes(values, block):
        group = hash_get(groups, key)
        if group is None:
            store(groups, key, group := [])
        group.append(item)
    return groups


@builtin("Collection, &1|2")
def partition(values: Value, *, block: Lambda) -> list[list[Value]]:
    """Two arrays: the items for which the lambda holds, and the others."""
    parts: list[list[Value]] = [[], []]
    for item, outcome in _outcomes(values, block):
        parts[not _holds(outcome)].append(item)
    return parts


@builtin("Iterable, &1|2", "Iterable, Any")
def index(values: Value, wanted: Value = None, *, block: Lambda | None = None) -> Value:
    """The first index or key of a value, or of one that the lambda holds for; or of a substring."""
    if block is not None:
        two = _takes_two(block)
        return next(
            (key for key, item in _keyed(values) if _holds(block(key, item) if two else block(item))), None
        )
    if isinstance(values, str) and isinstance(wanted, Regexp):
        found = wanted.search(values)
        return found.start() if found else None
    if isinstance(values, str) and isinstance(wanted, str):
        return values.find(wanted) if wanted in values else None
    return next((key for key, item in _keyed(values) if same(item, wanted)), None)


@builtin("Iterable, Integer[1], &?")
def slice_(values: Value, size: int, *, block: Lambda | None = None) -> Value:
    """The items in groups of a size. A lambda takes each group whole, or as one parameter for each item."""
    source = iterate(values)
    # Puppet counts a range of integers one short, and makes no group longer than that.
    longest = min(size, len(source) - 1 or 1) if isinstance(source, range) and source else size
    items = iter(source)
    groups = iter(lambda: list(islice(items, longest)), [])
    if block is None:
        return list(groups)
    spread = size if block.min_arguments != block.max_arguments else block.parameter_count
    if spread not in (1, size):
        raise TrueupError(f"slice() needs a lambda with 1 or {size} parameters, got one with {spread}")
    filler: Value = [] if isinstance(values, dict) else None
    with suppress(BreakIteration):
        for group in groups:
            block(*([group] if spread == 1 else group + [filler] * (size - len(group))))
    return values


@builtin("Iterable, &1?")
def reverse_each(values: Value, *, block: Lambda | None = None) -> ValueIterator | None:
    """Iterates from the last item to the first. With no lambda, returns an iterator that does."""
    return _stride(values, -1, block)


@builtin("Iterable, Integer[1], &1?")
def step(values: Value, size: int, *, block: Lambda | None = None) -> ValueIterator | None:
    """Iterates over every n-th item. With no lambda, returns an iterator that does."""
    return _stride(values, size, block)


def _stride(values: Value, size: int, block: Lambda | None) -> ValueIterator | None:
    iterator = ValueIterator((sequence_of(values) or [])[::size], values)
    if block is None:
        return iterator
    with suppress(BreakIteration):
        for item in iterator:
            block(item)
    return None


@builtin("Any, &1")
def then(value: Value, *, block: Lambda) -> Value:
    """Calls the lambda with the value, unless that is undef."""
    return None if value is None else block(value)


@builtin("Any, &0")
def lest(value: Value, *, block: Lambda) -> Value:
    """The value, or what the lambda returns if the value is undef."""
    return block() if value is None else value


@builtin("Any*, &")
def with_(*values: Value, block: Lambda) -> Value:
    """Calls the lambda with the arguments."""
    return block(*values)
