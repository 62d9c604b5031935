"""Ruby's seeded random numbers, to the bit. The generator is Python's; seeding and scaling are Ruby's."""

from __future__ import annotations

import builtins
import random
from typing import Any

_WORD = 0xFFFFFFFF


class Random:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        # Python can seed only from an array of words. Ruby takes a single word the classic way.
        self._generator = random.Random(_as_python_seed(abs(seed)))
        if abs(seed) <= _WORD:
            self._generator.setstate((3, (*_classic_state(abs(seed)), 624), None))

    def real(self, inclusive: bool = False) -> float:
        """A float from 0 up to 1, which it may be only if `inclusive`."""
        if not inclusive:
            return self._generator.random()
        drawn = self._generator.getrandbits(32) << 32 | self._generator.getrandbits(32)
        return (drawn * (2**53 + 1) >> 64) / 2**53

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


def _as_python_seed(seed: int) -> int:
    """Ruby leaves out a top word of 1, which it takes for a guard over leading zeros."""
    count = max(seed.bit_length() - 1, 0) // 32
    if seed >> 32 * count != 1:
        return seed
    # Python would drop those zeros. The generator cycles through word + index, so the words followed by
    # themselves less their count make the same cycle, and end in no zero.
    words = [seed >> 32 * index & _WORD for index in range(count)]
    if words and not words[-1]:
        words += [(word - count) & _WORD for word in words]
    return sum(word << 32 * index for index, word in enumerate(words))


def _classic_state(seed: int) -> list[int]:
    state = [seed]
    for index in range(1, 624):
        seed = (1812433253 * (seed ^ seed >> 30) + index) & _WORD
        state.append(seed)
    return state
