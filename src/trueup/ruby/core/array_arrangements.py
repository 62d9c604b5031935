"""Array: products, combinations, chance, binary search and packing."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from trueup.ruby.core.array_edits import become
from trueup.ruby.core.iteration import yield_all
from trueup.ruby.methods import Methods
from trueup.ruby.values import UNSET, Proc, RArray, RString, Value

if TYPE_CHECKING:
    from trueup.ruby.runtime import Runtime

ARRANGEMENTS = Methods()


@ARRANGEMENTS.method("product")
def product(rt: Runtime, self: RArray, *others: Value, block: Proc | None = None) -> Value:
    arrays = [self, *map(rt.array, others)]
    if block:
        return yield_all(rt, self, map(RArray, itertools.product(*arrays)), block)
    rt.reserve(math.prod(map(len, arrays)) * len(arrays))
    return RArray(map(RArray, itertools.product(*arrays)))


def _declare_choice(name: str, choose: Callable[[RArray, int], Iterable[Iterable[Value]]]) -> None:
    @ARRANGEMENTS.iterator(name)
    def each_choice(rt: Runtime, self: RArray, size: Value = None, *, block: Proc) -> Value:
        count = len(self) if size is None and name == "permutation" else rt.integer(size)
        rt.reserve(count)
        return yield_all(rt, self, map(RArray, choose(self, count)) if count >= 0 else (), block)


_declare_choice("combination", itertools.combinations)
_declare_choice("permutation", itertools.permutations)
_declare_choice("repeated_combination", itertools.combinations_with_replacement)
_declare_choice("repeated_permutation", lambda items, count: itertools.product(items, repeat=count))


@ARRANGEMENTS.method("transpose")
def transpose(rt: Runtime, self: RArray) -> RArray:
    rows = [rt.array(row) for row in self]
    for row in rows:
        if len(row) != len(rows[0]):
            raise rt.error("IndexError", f"element size differs ({len(row)} should be {len(rows[0])})")
    return RArray(map(RArray, zip(*rows, strict=True)))


@ARRANGEMENTS.method("shuffle")
def shuffle(rt: Runtime, self: RArray, *, random: Value = UNSET) -> RArray:
    from trueup.ruby.core.random import generator_of

    shuffled = RArray(self)
    generator_of(rt, random).shuffle(shuffled)
    return shuffled


@ARRANGEMENTS.method("shuffle!")
def shuffle_in_place(rt: Runtime, self: RArray, *, random: Value = UNSET) -> RArray:
    return become(rt, self, shuffle(rt, self, random=random))


@ARRANGEMENTS.method("sample")
def sample(rt: Runtime, self: RArray, count: Value = UNSET, *, random: Value = UNSET) -> Value:
    from trueup.ruby.core.random import generator_of

    wanted = 1 if count is UNSET else rt.integer(count)
    if wanted < 0:
        raise rt.error("ArgumentError", "negative sample number")
    chosen = RArray(generator_of(rt, random).sample(self, wanted))
    return chosen if count is not UNSET else chosen[0] if chosen else None


def binary_search(rt: Runtime, low: int, high: int, ask: Callable[[int], Value]) -> int | None:
    """The first position below `high` that `ask` answers with true, or any that it answers with 0."""
    found = None
    while low < high:
        middle = (low + high) // 2
        answer = ask(middle)
        if type(answer) in (int, float):
            if answer == 0:
                return middle
            answer = answer < 0
        elif answer is True:
            found = middle
        elif answer is not None and answer is not False:
            problem = f"wrong argument type {rt.class_name(answer)} (must be numeric, true, false or nil)"
            raise rt.error("TypeError", problem)
        low, high = (low, middle) if answer else (middle + 1, high)
    return found


@ARRANGEMENTS.iterator("bsearch_index")
def bsearch_index(rt: Runtime, self: RArray, *, block: Proc) -> int | None:
    items = list(self)
    return binary_search(rt, 0, len(items), lambda position: block.call(items[position]))


@ARRANGEMENTS.iterator("bsearch")
def bsearch(rt: Runtime, self: RArray, *, block: Proc) -> Value:
    position = bsearch_index(rt, self, block=block)
    return None if position is None else rt.send(self, "at", position)


@ARRANGEMENTS.method("pack")
def pack(rt: Runtime, self: RArray, template: Value) -> RString:
    from trueup.ruby.core.packing import Packer

    return Packer(rt, self).pack(rt.text(template))
