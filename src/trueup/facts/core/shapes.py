"""How Facter writes sizes and shares, and leaves out what is unknown."""

from __future__ import annotations

from typing import Any

Fact = dict[str, Any]


def known(**parts: Any) -> Fact:
    """The parts that have a value. Zero and false are values."""
    return {name: part for name, part in parts.items() if part not in (None, "", {}, [])}


def sized(name: str, size: int) -> Fact:
    return {name: readable_size(size), f"{name}_bytes": size}


def readable_size(size: int) -> str:
    if size < 1024:
        return f"{size} bytes"
    for power, unit in enumerate(("KiB", "MiB", "GiB", "TiB", "PiB", "EiB"), 1):
        hundredths = (200 * size // 1024**power + 1) // 2  # halves round up
        if hundredths < 1024_00:
            return f"{hundredths / 100:.2f} {unit}"
    return f"{size} bytes"


def percentage(part: int, whole: int) -> str:
    return f"{part / whole * 100:.2f}%"
