"""Time#strftime."""

from __future__ import annotations

import re
from datetime import datetime, timedelta

from trueup.model.diagnostics import LimitError
from trueup.ruby.formats.errors import ValueFault, check_text_length

NANOSECONDS = 10**9
EPOCH = datetime(1970, 1, 1)
# Not from the calendar module, whose names follow the locale.
MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")

_DIRECTIVE = r"%([-0^#_]*)([0-9]{0,12})(:{1,3}(?=z)|E(?=[cCxXyY])|O(?=[deHkIlmMSuUVwWy])|)([A-Za-z%]|\Z)"
COMPOSITES = {
    "c": "%a %b %e %H:%M:%S %Y",
    "D": "%m/%d/%y",
    "F": "%Y-%m-%d",
    "R": "%H:%M",
    "r": "%I:%M:%S %p",
    "T": "%H:%M:%S",
    "v": "%e-%^b-%Y",
    "X": "%H:%M:%S",
    "x": "%m/%d/%y",
}


def wall_clock(nanoseconds: int, utc_offset: int) -> datetime:
    """The date and time, to the second, that a clock at that offset shows."""
    try:
        return EPOCH + timedelta(seconds=nanoseconds // NANOSECONDS + utc_offset)
    except OverflowError:
        raise LimitError("a time is outside the supported years, 1 to 9999") from None


def strftime(template: str, nanoseconds: int, utc_offset: int = 0, zone: str = "UTC") -> str:
    clock = wall_clock(nanoseconds, utc_offset)
    counts = _counts(clock) | {"s": (nanoseconds // NANOSECONDS, 1, "0")}
    words = _words(clock) | {"Z": zone}

    widths = 0

    def expand(found: re.Match[str]) -> str:
        nonlocal widths
        flags, written_width, modifier, letter = found.groups()
        if not letter:
            raise ValueFault(f"invalid format: {template}")
        width = int(written_width or 0)
        widths = check_text_length(widths + width)
        padding = {"0": "0", "_": " ", "": ""}[re.sub("[^0_]", "", flags)[-1:]]
        if letter in counts:
            count, usual_width, usual_padding = counts[letter]
            width = 0 if "-" in flags else width or usual_width
            return str(count).zfill(width) if (padding or usual_padding) == "0" else str(count).rjust(width)
        if letter in "LN":
            width = width or (3 if letter == "L" else 9)
            return f"{nanoseconds % NANOSECONDS:09}"[:width].ljust(width, "0")
        if letter == "z" and "-" in flags and zone == "UTC":
            return "-" + _offset(0, len(modifier), width, "0")[1:]  # RFC 3339's "offset unknown"
        if letter == "z":
            return _offset(utc_offset, len(modifier), width, padding)
        if letter in COMPOSITES:
            word = re.sub(_DIRECTIVE, expand, COMPOSITES[letter])
        elif letter in words:
            word = _swap_case(words[letter]) if "#" in flags else words[letter]
            width = 0 if "-" in flags or not word else width
        else:
            return found[0]
        return (word.upper() if "^" in flags and not (letter in "pZ" and "#" in flags) else word).rjust(
            width, padding or " "
        )

    return re.sub(_DIRECTIVE, expand, template)


def _swap_case(word: str) -> str:
    return word.lower() if word.isupper() else word.upper()


def _counts(clock: datetime) -> dict[str, tuple[int, int, str]]:
    """Each numeric directive's value, width and padding."""
    iso_year, iso_week, iso_weekday = clock.isocalendar()
    day_of_year, hour_of_twelve = clock.timetuple().tm_yday, (clock.hour - 1) % 12 + 1
    return {
        "C": (clock.year // 100, 2, "0"),
        "d": (clock.day, 2, "0"),
        "e": (clock.day, 2, " "),
        "G": (iso_year, 4, "0"),
        "g": (iso_year % 100, 2, "0"),
        "H": (clock.hour, 2, "0"),
        "I": (hour_of_twelve, 2, "0"),
        "j": (day_of_year, 3, "0"),
        "k": (clock.hour, 2, " "),
        "l": (hour_of_twelve, 2, " "),
        "M": (clock.minute, 2, "0"),
        "m": (clock.month, 2, "0"),
        "S": (clock.second, 2, "0"),
        "U": ((day_of_year + 6 - iso_weekday % 7) // 7, 2, "0"),
        "u": (iso_weekday, 1, "0"),
        "V": (iso_week, 2, "0"),
        "W": ((day_of_year + 7 - iso_weekday) // 7, 2, "0"),
        "w": (iso_weekday % 7, 1, "0"),
        "Y": (clock.year, 4, "0"),
        "y": (clock.year % 100, 2, "0"),
    }


def _words(clock: datetime) -> dict[str, str]:
    month, weekday = MONTHS[clock.month - 1], WEEKDAYS[clock.isoweekday() % 7]
    half = "AM" if clock.hour < 12 else "PM"
    names = {"A": weekday, "a": weekday[:3], "B": month, "b": month[:3], "h": month[:3]}
    return names | {"p": half, "P": half.lower(), "n": "\n", "t": "\t", "%": "%"}


def _offset(offset: int, colons: int, width: int, padding: str) -> str:
    hours, minutes, seconds = abs(offset) // 3600, abs(offset) // 60 % 60, abs(offset) % 60
    if colons == 3:
        colons = 2 if seconds else 1 if minutes else 3
    rest = (f"{minutes:02}", f":{minutes:02}", f":{minutes:02}:{seconds:02}", "")[colons]
    signed, width = f"{'-' if offset < 0 else '+'}{hours}", max(width - len(rest), 3)
    return (signed.rjust(width) if padding == " " else signed.zfill(width)) + rest
