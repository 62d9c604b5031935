"""Lengths of time as operators write them."""

from __future__ import annotations

import math

_UNITS = {"y": 365 * 86400, "d": 86400, "h": 3600, "m": 60, "s": 1}


def parse_duration(text: str) -> float:
    """Seconds in `90`, `90s`, `30m`, `1.5h`, `7d` or `5y`. Raises ValueError for anything else."""
    text = text.strip()
    number, unit = (text[:-1], text[-1]) if text[-1:] in _UNITS else (text, "s")
    seconds = float(number) * _UNITS[unit]
    if not 0 <= seconds < math.inf:
        raise ValueError(f"{text!r} is not a length of time")
    return seconds


def format_duration(seconds: float) -> str:
    """The length in its largest whole unit, such as `3m` for 200 seconds."""
    unit = next((unit for unit, size in _UNITS.items() if seconds >= size), "s")
    return f"{int(seconds // _UNITS[unit])}{unit}"
