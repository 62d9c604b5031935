"""Prove in polynomial time that a pattern cannot match.

Ruby remembers where it has failed, so patterns such as `(\\w+/?)+\\z` are quick there and common in modules.
A plain backtracker takes for ever to reject a text with them. Following all positions at once does not.
"""

from __future__ import annotations

from typing import Any

import regex

from trueup.ruby.formats.regexp_translation import Shape

MAX_STEPS = 1_000_000


class _TooLong(Exception):
    pass


def cannot_match(shape: Shape, text: str, starts: range) -> bool:
    """False when it can, and also when that is not known."""
    try:
        return len(starts) < MAX_STEPS and not _Reach(text).after(shape, set(starts), 0)
    except _TooLong:
        return False


class _Reach:
    def __init__(self, text: str) -> None:
        self._text = text
        self._steps = 0
        self._leaves: dict[tuple[str, int], Any] = {}

    def after(self, shape: Shape, positions: set[int], flags: int) -> set[int]:
        """At least every position at which the shape can end, if it begins at one of these."""
        self._steps += 1 + len(positions)
        if self._steps > MAX_STEPS:
            raise _TooLong
        match shape if positions else None:
            case ("leaf", source):
                return self._after_leaf(source, positions, flags)
            case ("sequence", parts):
                for part in parts:
                    positions = self.after(part, positions, flags)
            case ("choice", branches):
                return {end for branch in branches for end in self.after(branch, positions, flags)}
            case ("repeat", body, least, most):
                return self._after_repeat(body, least, most, positions, flags)
            case ("case", ignored, body):
                return self.after(body, positions, regex.IGNORECASE if ignored else 0)
            case ("anything",):
                return set(range(min(positions), len(self._text) + 1))
        return positions

    def _after_leaf(self, source: str, positions: set[int], flags: int) -> set[int]:
        if (source, flags) not in self._leaves:
            self._leaves[source, flags] = regex.compile(source, flags | regex.VERSION0).match
        match = self._leaves[source, flags]
        return {found.end() for position in positions if (found := match(self._text, position))}

    def _after_repeat(
        self, body: Shape, least: int, most: int | None, positions: set[int], flags: int
    ) -> set[int]:
        for _ in range(least):
            positions = self.after(body, positions, flags)
        reached = set(positions)
        for _ in range(len(self._text) if most is None else most - least):
            positions = self.after(body, positions, flags) - reached
            if not positions:
                break
            reached |= positions
        return reached
