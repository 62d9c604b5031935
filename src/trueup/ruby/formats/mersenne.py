"""Ruby's seeded random numbers, to the bit. The generator is Python's; seeding and scaling are Ruby's."""

from __future__ import annotations

import builtins
import random
from typing import Any

_WORD = 0xFFFFFFFF


class Random:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        # Both languages seed from an array of words, but Ruby takes a single word the classic way.
        self._generator = random.Random(abs(seed))
        if abs(seed) <= _WORD:
            self._generator.setstate((3, (*_classic_state(abs(seed)), 624), None))

    def real(self) -> float:
        """A float from 0 up to, but not including, 1."""
        return self._generator.random()

    def below(self, bound: int) -> int:
        """An integer from 0 up to, but not including, a positive bound."""
        while (drawn := self._draw(bound - 1)) is None:
            pass
        return drawn

    def _draw(self, highest: int) -> int | None:
        """Fill the bits from the top word down, giving up as soon as the value is too high."""
        mask, value = (1 << highest.bit_length()) - 1, 0
        for shift in reversed(range(0, highest.bit_length(), 32)):
            value = (value | self._generator.getrandbits(32) << shift) & mask
            if value > highest:
                return None
        return value

    def bytes(self, count: int) -> builtins.bytes:
        return self._generator.randbytes(-(-count // 4) * 4)[:count]

    def shuffle(self, items: list[Any]) -> None:
        for index in reversed(range(1, len(items))):
            other = self.below(index + 1)
            items[index], items[other] = items[other], items[index]

    def sample(self, items: list[Any], count: int) -> list[Any]:
        """Array#sample, which takes up to ten items from the ones left in order, and more by swapping."""
        rest, chosen = list(items), []
        for taken in range(min(count, len(items))):
            position = self.below(len(items) - taken)
            if min(count, len(items)) <= 10:
                chosen.append(rest.pop(position))
            else:
                chosen.append(rest[taken + position])
                rest[taken + position] = rest[taken]
        return chosen


def _classic_state(seed: int) -> list[int]:
    state = [seed]
    for index in range(1, 624):
        seed = (1812433253 * (seed ^ seed >> 30) + index) & _WORD
        state.append(seed)
    return state
