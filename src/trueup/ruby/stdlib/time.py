"""The library `time`: reading a Time from text, and the standard ways of writing one."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from trueup.ruby.core.arguments import rescuable
from trueup.ruby.core.time import UTC, RTime, from_fields
from trueup.ruby.formats import dates
from trueup.ruby.formats.strftime import NANOSECONDS
from trueup.ruby.methods import Methods
from trueup.ruby.values import RString, Value

if TYPE_CHECKING:
    from trueup.ruby.modules import RModule
    from trueup.ruby.runtime import Runtime

TIME_FORMATS = Methods()

RFC_2822 = "%a, %d %b %Y %T %z"
HTTP_DATE = "%a, %d %b %Y %T GMT"

_UNITS = ("year", "month", "day", "hour", "minute", "second")


def time_from(rt: Runtime, fields: dates.Fields, now: Value = None) -> RTime:
    """Units larger than the first that was given come from the present; smaller ones are at their lowest."""
    zone = UTC if fields.get("utc") else fields.get("offset")
    if "seconds" in fields:
        return RTime(fields["seconds"] * NANOSECONDS + fields.get("nanosecond", 0), zone)
    days_later = fields.get("yday", 1) - 1
    values = [fields.get(unit) for unit in _UNITS]
    if values[0] is None:
        present = RTime(now.nanoseconds if isinstance(now, RTime) else rt.world.now(), zone).clock(rt)
        given = (
            1 if "yday" in fields else next((at for at, value in enumerate(values) if value is not None), 6)
        )
        values[:given] = [getattr(present, unit) for unit in _UNITS[:given]]
    time = from_fields(rt, values, zone)
    time.nanoseconds += days_later * 86400 * NANOSECONDS + fields.get("nanosecond", 0)
    return time


@TIME_FORMATS.singleton("parse")
def parse(rt: Runtime, cls: RModule, text: Value, now: Value = None) -> RTime:
    fields = rescuable(rt, dates.parse, rt.text(text))
    if not fields:
        raise rt.error("ArgumentError", f"no time information in {rt.inspect(text)}")
    return time_from(rt, fields, now)


@TIME_FORMATS.singleton("strptime")
def strptime(rt: Runtime, cls: RModule, text: Value, template: Value, now: Value = None) -> RTime:
    fields = dates.strptime(rt.text(text), rt.text(template))
    if not fields:
        problem = f"invalid date or strptime format - `{rt.text(text)}' `{rt.text(template)}'"
        raise rt.error("ArgumentError", problem)
    return time_from(rt, fields, now)


def _parse_in_layout(rt: Runtime, cls: RModule, text: Value, layout: str, problem: str) -> RTime:
    if not re.fullmatch(layout, rt.text(text).strip(), re.IGNORECASE):
        raise rt.error("ArgumentError", f"{problem}: {rt.inspect(text)}")
    return parse(rt, cls, text)


@TIME_FORMATS.singleton("iso8601", "xmlschema")
def from_iso8601(rt: Runtime, cls: RModule, text: Value) -> RTime:
    layout = r"\d+-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d(:?\d\d)?)?"
    return _parse_in_layout(rt, cls, text, layout, "invalid xmlschema format")


@TIME_FORMATS.singleton("rfc2822", "rfc822")
def from_rfc2822(rt: Runtime, cls: RModule, text: Value) -> RTime:
    layout = r"(\w{3},\s*)?\d\d?\s+\w{3}\s+\d{2,4}\s+\d\d:\d\d(:\d\d)?\s+\S+"
    return _parse_in_layout(rt, cls, text, layout, "not RFC 2822 compliant date")


@TIME_FORMATS.singleton("httpdate")
def from_http_date(rt: Runtime, cls: RModule, text: Value) -> RTime:
    layout = r"\w+, \d\d[- ]\w{3}[- ]\d+ \d\d:\d\d:\d\d GMT"
    return RTime(_parse_in_layout(rt, cls, text, layout, "not RFC 2616 compliant date").nanoseconds, UTC)


def iso_template(rt: Runtime, digits: Value) -> str:
    return f"%FT%T.%{rt.integer(digits)}N" if rt.integer(digits) > 0 else "%FT%T"


@TIME_FORMATS.method("iso8601", "xmlschema")
def iso8601(rt: Runtime, self: RTime, digits: Value = 0) -> RString:
    return RString(self.format(rt, iso_template(rt, digits) + ("Z" if self.zone == UTC else "%:z")))


@TIME_FORMATS.method("rfc2822", "rfc822")
def rfc2822(rt: Runtime, self: RTime) -> RString:
    return RString(self.format(rt, RFC_2822.replace("%z", "%-z") if self.zone == UTC else RFC_2822))


@TIME_FORMATS.method("httpdate")
def http_date(rt: Runtime, self: RTime) -> RString:
    return RString(RTime(self.nanoseconds, UTC).format(rt, HTTP_DATE))


@TIME_FORMATS.method("to_time")
def to_time(rt: Runtime, self: RTime) -> RTime:
    return self


@TIME_FORMATS.method("to_date")
def to_date(rt: Runtime, self: RTime) -> Value:
    return rt.send(to_datetime(rt, self), "to_date")


@TIME_FORMATS.method("to_datetime")
def to_datetime(rt: Runtime, self: RTime) -> Value:
    from trueup.ruby.stdlib.date import RDateTime

    return RDateTime(self.nanoseconds, self.offset(rt)[0])
