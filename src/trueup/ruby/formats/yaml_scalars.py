"""What an unquoted YAML scalar means to Ruby, which is neither YAML 1.1 nor 1.2."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

from trueup.ruby.formats import numbers

_WORDS = {"null": None, "~": None, "": None}
_TRUTHS = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}
_SPECIAL_FLOATS = {".inf": math.inf, "+.inf": math.inf, "-.inf": -math.inf, ".nan": math.nan}

_INTEGER = r"[-+]?(?:0b[01_,]+|0x[0-9a-fA-F_,]+|0[0-7_,]*|[1-9](?:[,_]?[0-9])*)"
_FLOAT = r"[-+]?(?:[0-9][0-9_,]*)?\.[0-9]*(?:[eE][-+][0-9]+)?"
_CLOCK = r"[-+]?[0-9][0-9_]*(?::[0-5]?[0-9]){1,2}(\.[0-9_]*)?"
_MOMENT = (
    r"(?a)(\d{4})-(\d\d?)-(\d\d?)"
    r"(?:(?:[Tt]|\s+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?\s*(?:Z|([-+]\d\d?):?(\d\d)?)?)?"
)


class Symbol(NamedTuple):
    name: str


def resolve(text: str) -> object:
    """None, a bool, a number, a Symbol, a date, a datetime, or the text itself."""
    if len(text) <= 5:
        word = text.lower()
        for table in (_WORDS, _TRUTHS, _SPECIAL_FLOATS):
            if word in table:
                return table[word]
    if text[0] not in "0123456789+-.:" or "\n" in text:
        return text
    if text[0] == ":":
        return _symbol(text) if len(text) > 1 else text
    if re.fullmatch(_INTEGER, text):
        return numbers.parse_integer(_without_separators(text))
    if re.fullmatch(_FLOAT, text) and text.lstrip("-+") != ".":
        return numbers.parse_float(re.sub(r"\.(?![0-9])", "", _without_separators(text)))
    if ":" in text and (clock := re.fullmatch(_CLOCK, text)):
        # The first part is always hours, and a sign belongs to it alone.
        read = numbers.leading_float if clock[1] else numbers.leading_integer
        return sum(read(part) * unit for part, unit in zip(text.split(":"), (3600, 60, 1), strict=False))
    if text[4:5] == "-" and (moment := re.fullmatch(_MOMENT, text)):
        return _moment(moment)
    return text


def _without_separators(text: str) -> str:
    return text.replace(",", "").replace("_", "")


def _symbol(text: str) -> Symbol:
    quote = text[1]
    if quote in "'\"" and quote in text[2:]:
        return Symbol(text[2 : text.rindex(quote)].removeprefix(":"))
    return Symbol(text[1:])


def _moment(found: re.Match[str]) -> object:
    from datetime import date, datetime, timedelta, timezone

    year, month, day, hour, minute, second = (int(part or 0) for part in found.groups()[:6])
    try:
        if found[4] is None:
            return date(year, month, day)
        hours, minutes = int(found[8] or 0), int(found[9] or 0)
        zone = timezone(timedelta(hours=hours, minutes=-minutes if hours < 0 else minutes))
        return datetime(year, month, day, hour, minute, second, int((found[7] or "").ljust(6, "0")[:6]), zone)
    except ValueError:
        return found[0]
