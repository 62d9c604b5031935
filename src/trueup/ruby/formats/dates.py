"""Reading dates and times from text: the usual layouts of Time.parse, and strptime."""

from __future__ import annotations

import re

from trueup.model.diagnostics import UnsupportedError
from trueup.ruby.formats.errors import ValueFault
from trueup.ruby.formats.strftime import COMPOSITES, MONTHS, WEEKDAYS

MAX_LENGTH = 128  # as in Ruby

# Those that were found of: year month day yday hour minute second nanosecond offset utc seconds
# unknown_zone (an abbreviation such as CEST, which Time takes for local time).
Fields = dict[str, int]

_ZONE_HOURS = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_UTC_NAMES = ("UTC", "UT", "Z", "-00:00", "-0000", "-00")
_ZONE = r"(?P<zone>(?:GMT|UTC)?[-+]\d\d?(?::?\d\d)?|(?:UTC?|Z|GMT|(?-i:[A-Z]{2,4}T))\b)"
_MONTH = rf"(?P<month>{'|'.join([*MONTHS, *(name[:3] for name in MONTHS)])})"
_WEEKDAY = rf"(?:{'|'.join([*WEEKDAYS, *(name[:3] for name in WEEKDAYS)])})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_FRACTION = r"(?:[.,](?P<nanosecond>\d+))?"

_CLOCK = (
    r"T?(?<!\d)(?P<hour>\d\d?):(?P<minute>\d\d)"
    rf"(?::(?P<second>\d\d){_FRACTION})? *(?P<half>[ap]m)? *{_ZONE}?"
)
_CALENDARS = (
    r"(?P<year>\d{4})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)",
    r"(?P<day>\d\d?)([-/.])(?P<month>\d\d?)\2(?P<year>\d{4})",
    r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)"
    rf"(?:T?(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d){_FRACTION})?",
    rf"{_DAY}[- ]+{_MONTH}(?:[-,. ]+(?P<year>\d{{4}}|\d\d))?",
    rf"{_MONTH}[. ]+{_DAY}(?:[, ]+(?P<year>\d{{4}}))?",
    rf"{_MONTH}[,. ]+(?P<year>\d{{4}})",
    "",
)
_DIRECTIVES = {
    **dict.fromkeys("Aa", _WEEKDAY),
    **dict.fromkeys("Bbh", _MONTH),
    **dict.fromkeys("de", r" ?(?P<day>\d\d?)"),
    **dict.fromkeys("HkIl", r" ?(?P<hour>\d\d?)"),
    **dict.fromkeys("LN", r"(?P<nanosecond>\d+)"),
    **dict.fromkeys("nt", r"\s*+"),
    **dict.fromkeys("Pp", "(?P<half>[ap]m)"),
    **dict.fromkeys("Zz", _ZONE),
    "j": r"(?P<yday>\d{1,3})",
    "M": r"(?P<minute>\d\d?)",
    "m": r"(?P<month>\d\d?)",
    "S": r"(?P<second>\d\d?)",
    "s": r"(?P<seconds>-?\d{1,100})",
    "Y": r"(?P<year>\d{1,100})",
    "y": r"(?P<short_year>\d\d?)",
    "%": "%",
}
_RANGES = {
    **dict.fromkeys("de", range(1, 32)),
    **dict.fromkeys("Hk", range(25)),
    **dict.fromkeys("Ilm", range(1, 13)),
    "j": range(1, 367),
    "M": range(60),
    "S": range(61),
}
_USUAL_WIDTHS = {"L": 3, "N": 9, "Y": 4}  # all that these take when another number follows at once
_NUMBER_AHEAD = r"\d|%[deHIjkLlMmNSsYy]"


def parse(text: str) -> Fields:
    """Empty if the text holds no date. Ruby also guesses at stranger layouts, which are refused here."""
    if len(text) > MAX_LENGTH:
        raise ValueFault(f"string length ({len(text)}) exceeds the limit {MAX_LENGTH}")
    clock = re.search(_CLOCK, text, re.IGNORECASE | re.ASCII)
    rest = f"{text[: clock.start()]} {text[clock.end() :]}" if clock else text
    for calendar in _CALENDARS:
        found = re.fullmatch(
            rf"\s*(?:{_WEEKDAY}[,. ]+)?{calendar}[,\s]*{_ZONE}?\s*", rest, re.IGNORECASE | re.ASCII
        )
        if found:
            parts = _present(found) | (_present(clock) if clock else {})
            if len(parts.get("year", "")) == 2:
                parts["short_year"] = parts.pop("year")
            return _fields(parts)
    if re.search(rf"\d|\b{_MONTH}|\b{_WEEKDAY}", text, re.IGNORECASE):
        raise UnsupportedError(
            "this layout of a date is not supported", hint="write it as 2024-01-31 12:00:00"
        )
    return {}


def strptime(text: str, template: str) -> Fields | None:
    """None if the text does not begin as the template says."""
    expanded = re.sub("(?s)%(.)", lambda found: COMPOSITES.get(found[1], found[0]), template)
    parts: dict[str, str] = {}
    position = 0
    for token in re.finditer(r"(?s)%[-0^#_:]*(.)|(.)", expanded):
        letter, other = token.groups()
        if letter and letter not in _DIRECTIVES:
            raise UnsupportedError(f"the directive %{letter} of strptime is not supported")
        piece = _DIRECTIVES[letter] if letter else r"\s*" if other.isspace() else re.escape(other)
        is_packed = letter in _USUAL_WIDTHS and re.compile(_NUMBER_AHEAD).match(expanded, token.end())
        end = position + _USUAL_WIDTHS[letter] if is_packed else len(text)
        found = re.compile(piece, re.IGNORECASE | re.ASCII).match(text, position, end)
        if not found or (letter in _RANGES and int(found[0]) not in _RANGES[letter]):
            return None
        parts, position = parts | _present(found), found.end()
    return _fields(parts)


def _present(found: re.Match[str]) -> dict[str, str]:
    return {name: text for name, text in found.groupdict().items() if text is not None}


def _fields(parts: dict[str, str]) -> Fields:
    zone, half = parts.pop("zone", "").upper(), parts.pop("half", "").lower()
    if parts.get("month", "").isalpha():
        parts["month"] = str([name[:3] for name in MONTHS].index(parts["month"][:3].title()) + 1)
    if "nanosecond" in parts:
        parts["nanosecond"] = parts["nanosecond"].ljust(9, "0")[:9]
    fields = {name: int(text) for name, text in parts.items()}
    if (short_year := fields.pop("short_year", None)) is not None:
        fields["year"] = short_year + (1900 if short_year >= 69 else 2000)
    if half and "hour" in fields:
        fields["hour"] = fields["hour"] % 12 + 12 * (half == "pm")
    if zone.isalpha() and zone not in (*_ZONE_HOURS, *_UTC_NAMES, "GMT"):
        fields["unknown_zone"] = True
    elif zone:
        fields |= {"offset": _offset(zone), "utc": zone in _UTC_NAMES}
    return fields


def _offset(zone: str) -> int:
    found = re.search(r"([-+])(\d\d?):?(\d\d)?$", zone)
    if not found:
        return _ZONE_HOURS.get(zone, 0) * 3600
    return int(found[1] + found[2]) * 3600 + int(found[1] + (found[3] or "0")) * 60
