"""Phrases that messages share."""

from __future__ import annotations

from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    """Such as `1 node` or `1,200 nodes`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(things: Sequence[object], most: int) -> str:
    """Such as `a, b and 7 more`."""
    more = f" and {len(things) - most} more" if len(things) > most else ""
    return ", ".join(map(str, things[:most])) + more
