"""Reads a date and time by a strptime format, as Puppet does.

Python's own strptime has no nanoseconds, few zone names and follows the locale.
"""

from __future__ import annotations

import calendar
import re
import time
from typing import NamedTuple

from trueup.model.diagnostics import TrueupError, UnsupportedError
from trueup.puppet.types.text import quote
from trueup.puppet.types.times import SECOND

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "sunday monday tuesday wednesday thursday friday saturday"
_ZONE = r"(?:gmt|utc?)?[-+][0-9]+(?::[0-9]+){0,2}|[a-z]+\b"

_SHORTHANDS = {
    "F": "%Y-%m-%d",
    "T": "%H:%M:%S",
    "X": "%H:%M:%S",
    "R": "%H:%M",
    "D": "%m/%d/%y",
    "x": "%m/%d/%y",
    "r": "%I:%M:%S %p",
    "v": "%e-%b-%Y",
    "c": "%a %b %e %H:%M:%S %Y",
    "+": "%a %b %e %H:%M:%S %Z %Y",
    "n": " ",
    "t": " ",
}
_SYNONYMS = {"e": "d", "k": "H", "l": "I", "B": "b", "h": "b", "A": "a", "P": "p", "z": "Z", "L": "N"}
_RANGES = {"m": (1, 12), "d": (1, 31), "H": (0, 24), "I": (1, 12), "M": (0, 59), "S": (0, 60), "y": (0, 99)}
_ZONES_BY_HOURS = {
    -10: "hst",
    -9: "akst",
    -8: "pst akdt",
    -7: "mst pdt",
    -6: "cst mdt",
    -5: "est cdt",
    -4: "edt ast",
    -3.5: "nst",
    -3: "adt brt art",
    0: "utc ut gmt z wet",
    1: "cet met mez bst west wat",
    2: "cest mest mesz eet sast cat",
    3: "eest msk eat",
    5.5: "ist",
    8: "sgt hkt awst",
    9: "jst kst",
    9.5: "acst",
    10: "aest",
    11: "aedt",
    12: "nzst",
    13: "nzdt",
}


class ReadTime(NamedTuple):
    nanoseconds: int  # as if the zone were UTC
    zone: str | None


def zone_offset(zone: str) -> int:
    """In seconds east of UTC. `current` is the zone of this machine."""
    name = zone.lower()
    if name == "current":
        return time.localtime().tm_gmtoff
    if found := re.fullmatch(r"(?:gmt|utc?)?([-+])([0-9]{1,2}?)(?::?([0-9]{2}))?(?::([0-9]{2}))?", name):
        hours, minutes, seconds = (int(part or 0) for part in found.groups()[1:])
        return (hours * 3600 + minutes * 60 + seconds) * (-1 if found[1] == "-" else 1)
    for offset, names in _ZONES_BY_HOURS.items():
        if name in names.split():
            return int(offset * 3600)
    raise TrueupError(f"the time zone {quote(zone)} is not known", hint="give an offset such as +02:00")


def read_time(text: str, format_: str) -> ReadTime | None:
    """None if the text does not have that format."""
    expanded = re.sub(r"%[-0^#_EO]?(.)", lambda found: _SHORTHANDS.get(found[1], f"%{found[1]}"), format_)
    pieces = re.findall(r"%:*.|.", expanded, re.DOTALL)
    fields: dict[str, str] = {}
    position = 0
    for piece, following in zip(pieces, [*pieces[1:], ""], strict=True):
        letter = _SYNONYMS.get(piece[-1], piece[-1]) if len(piece) > 1 and piece != "%%" else ""
        found = re.compile(_pattern(piece, letter, following), re.IGNORECASE if letter else 0).match(
            text, position
        )
        if found is None or (
            letter in _RANGES and not _RANGES[letter][0] <= int(found[0]) <= _RANGES[letter][1]
        ):
            return None
        fields[letter], position = found[0], found.end()
    return ReadTime(_instant(fields), fields.get("Z")) if position == len(text) else None


def _pattern(piece: str, letter: str, following: str) -> str:
    if not letter:
        return r"\s*" if piece.isspace() else re.escape(piece[-1])
    if letter in _RANGES:
        return " [0-9]|[0-9]{1,2}" if letter in "dHI" else "[0-9]{1,2}"
    if letter in "YN":
        # Only when a number follows at once is there a limit to the digits.
        crowded = re.fullmatch(r"[0-9]|%[CdeHIkLlMmNSYy]", following)
        most = {"Y": 4, "N": 9, "L": 3}[piece[-1]] if crowded else 18
        return f"{'[-+]?' if letter == 'Y' else ''}[0-9]{{1,{most}}}"
    if letter in "ab":
        return "|".join(f"{name}|{name[:3]}" for name in (_MONTHS if letter == "b" else _WEEKDAYS).split())
    if letter in "pZ":
        return _ZONE if letter == "Z" else r"[ap](?:m\b|\.m\.)"
    raise UnsupportedError(f"{piece} is not supported in the format that a Timestamp is read by")


def _instant(fields: dict[str, str]) -> int:
    if "Y" in fields:
        year = int(fields["Y"])
    elif "y" in fields:
        year = int(fields["y"]) + (1900 if int(fields["y"]) >= 69 else 2000)
    else:
        raise TrueupError("the format of a Timestamp must have a year")
    if not 1 <= year <= 9999:
        raise UnsupportedError("a Timestamp outside the years 1 to 9999 is not supported")
    month = int(fields.get("m", 1))
    if "b" in fields:
        month = [name[:3] for name in _MONTHS.split()].index(fields["b"][:3].lower()) + 1
    hour = int(fields.get("H") or fields.get("I", "0"))
    if "p" in fields:
        hour = hour % 12 + (12 if fields["p"][0] in "pP" else 0)
    day, minute, second = int(fields.get("d", 1)), int(fields.get("M", 0)), int(fields.get("S", 0))
    seconds = calendar.timegm((year, month, day, hour, minute, second))
    return seconds * SECOND + int(fields.get("N", "")[:9].ljust(9, "0"))
