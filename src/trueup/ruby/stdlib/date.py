"""The library `date`: Date and DateTime, in the Gregorian calendar."""

from __future__ import annotations

import calendar
import re
from collections.abc import Callable, Hashable
from datetime import datetime
from fractions import Fraction
from typing import TYPE_CHECKING

from trueup.ruby.core import numeric
from trueup.ruby.core.arguments import rescuable
from trueup.ruby.core.iteration import yield_all
from trueup.ruby.core.ordering import order_of
from trueup.ruby.core.rational import RRational, exact
from trueup.ruby.core.time import UTC, RTime, from_fields, zone_from
from trueup.ruby.formats import dates
from trueup.ruby.formats.strftime import EPOCH, MONTHS, NANOSECONDS, WEEKDAYS, strftime, wall_clock
from trueup.ruby.methods import Methods
from trueup.ruby.stdlib.time import HTTP_DATE, iso_template, time_from
from trueup.ruby.values import UNSET, Proc, RArray, RObject, RString, Value, frozen_string

if TYPE_CHECKING:
    from trueup.ruby.modules import RModule
    from trueup.ruby.runtime import Runtime

DATE = Methods()
DATE_TIME = Methods()

_DAY = 86400 * NANOSECONDS
_EPOCH_JULIAN_DAY = 2440588
_FIRST_GREGORIAN_DAY = 2299161

DATE.constant("MONTHNAMES", lambda rt: RArray([None, *map(frozen_string, MONTHS)]))
DATE.constant("ABBR_MONTHNAMES", lambda rt: RArray([None, *(frozen_string(name[:3]) for name in MONTHS)]))
DATE.constant("DAYNAMES", lambda rt: RArray(map(frozen_string, WEEKDAYS)))
DATE.constant("ABBR_DAYNAMES", lambda rt: RArray([frozen_string(name[:3]) for name in WEEKDAYS]))


class RDate(RObject):
    """A Date is its midnight at offset zero."""

    class_name = "Date"

    def __init__(self, nanoseconds: int, offset: int = 0) -> None:
        self.nanoseconds = nanoseconds
        self.offset = offset

    def hash_key(self) -> Hashable:
        return self.nanoseconds

    @property
    def days(self) -> int:
        """Since the epoch, by the local calendar."""
        return (self.nanoseconds + self.offset * NANOSECONDS) // _DAY

    def clock(self, rt: Runtime) -> datetime:
        if self.days + _EPOCH_JULIAN_DAY < _FIRST_GREGORIAN_DAY:
            raise rt.unsupported("dates in the Julian calendar, before October 1582")
        return wall_clock(self.nanoseconds, self.offset)

    def later(self, nanoseconds: int) -> RDate:
        return type(self)(self.nanoseconds + nanoseconds, self.offset)


class RDateTime(RDate):
    class_name = "DateTime"


def _of_class(rt: Runtime, cls: RModule, moment: RDateTime) -> RDate:
    return moment if rt.builtin("DateTime") in cls.ancestors() else to_date(rt, moment)


def _days_of(year: int, month: int, day: int) -> int | None:
    """None if there is no such date. A negative month or day counts from the end."""
    month += 13 * (month < 0)
    if not (1 <= month <= 12 and datetime.min.year <= year <= datetime.max.year):
        return None
    last = calendar.monthrange(year, month)[1]
    day += (last + 1) * (day < 0)
    return (datetime(year, month, day) - EPOCH).days if 1 <= day <= last else None


def _offset(rt: Runtime, written: Value) -> int:
    if not isinstance(written, RString):
        return round(exact(rt, written) * 86400)
    zone = zone_from(rt, written)
    return zone if isinstance(zone, int) else 0


@DATE.constructor("civil")
def new(rt: Runtime, cls: RModule, year: Value, month: Value = 1, day: Value = 1) -> RDate:
    days = _days_of(rt.integer(year), rt.integer(month), rt.integer(day))
    if days is None:
        raise rt.error("Date::Error", "invalid date")
    return RDate(days * _DAY)


@DATE_TIME.constructor("civil")
def new_with_time(
    rt: Runtime, cls: RModule, year: Value, month: Value = 1, day: Value = 1, *time: Value
) -> RDateTime:
    hour, minute, second, zone = [*time, 0, 0, 0, 0][:4]
    if not (0 <= rt.integer(hour) <= 24 and 0 <= rt.integer(minute) < 60 and 0 <= exact(rt, second) < 60):
        raise rt.error("Date::Error", "invalid date")
    seconds = rt.integer(hour) * 3600 + rt.integer(minute) * 60 + exact(rt, second) - _offset(rt, zone)
    return RDateTime(
        new(rt, cls, year, month, day).nanoseconds + round(seconds * NANOSECONDS), _offset(rt, zone)
    )


@DATE.singleton("valid_date?", "valid_civil?")
def is_valid(rt: Runtime, cls: RModule, year: Value, month: Value, day: Value) -> bool:
    return all(type(part) is int for part in (year, month, day)) and _days_of(year, month, day) is not None


@DATE.singleton("leap?", "gregorian_leap?")
def is_leap_year(rt: Runtime, cls: RModule, year: Value) -> bool:
    return calendar.isleap(rt.integer(year))


@DATE.singleton("jd")
def from_julian_day(rt: Runtime, cls: RModule, number: Value) -> RDate:
    return _of_class(rt, cls, RDateTime((rt.integer(number) - _EPOCH_JULIAN_DAY) * _DAY))


@DATE.singleton("today")
@DATE_TIME.singleton("now")
def now(rt: Runtime, cls: RModule) -> RDate:
    return _of_class(rt, cls, rt.send(RTime(rt.world.now()), "to_datetime"))


def _from_fields(rt: Runtime, cls: RModule, fields: dates.Fields | None) -> RDate:
    if not fields:
        raise rt.error("Date::Error", "invalid date")
    if "unknown_zone" in fields and rt.builtin("DateTime") in cls.ancestors():
        raise rt.unsupported("a DateTime in a zone that is given by its abbreviation")
    new(rt, cls, fields.get("year", 2000), fields.get("month", 1), fields.get("day", 1))
    return _of_class(rt, cls, rt.send(time_from(rt, {"offset": 0} | fields), "to_datetime"))


@DATE.singleton("iso8601", "xmlschema", "rfc3339")
def from_iso8601(rt: Runtime, cls: RModule, text: Value) -> RDate:
    if not re.fullmatch(r"(?i)\s*[-+\dW]+(T\S+)?\s*", rt.text(text)):
        raise rt.error("Date::Error", "invalid date")
    return parse(rt, cls, text)


@DATE.singleton("parse", "rfc2822", "httpdate")
def parse(rt: Runtime, cls: RModule, text: Value) -> RDate:
    return _from_fields(rt, cls, rescuable(rt, dates.parse, rt.text(text)))


@DATE.singleton("strptime")
def strptime(rt: Runtime, cls: RModule, text: Value, template: Value = UNSET) -> RDate:
    usual = "%FT%T%z" if rt.builtin("DateTime") in cls.ancestors() else "%F"
    return _from_fields(
        rt, cls, dates.strptime(rt.text(text), usual if template is UNSET else rt.text(template))
    )


def _declare_field(table: Methods, names: str, read: Callable[[datetime], Value]) -> None:
    table.method(*names.split())(lambda rt, self: read(self.clock(rt)))


def _declare_weekday(number: int) -> None:
    _declare_field(DATE, f"{WEEKDAYS[number].lower()}?", lambda clock: clock.isoweekday() % 7 == number)


_declare_field(DATE, "year", lambda clock: clock.year)
_declare_field(DATE, "month mon", lambda clock: clock.month)
_declare_field(DATE, "day mday", lambda clock: clock.day)
_declare_field(DATE, "wday", lambda clock: clock.isoweekday() % 7)
_declare_field(DATE, "yday", lambda clock: clock.timetuple().tm_yday)
_declare_field(DATE, "cwyear", lambda clock: clock.isocalendar().year)
_declare_field(DATE, "cweek", lambda clock: clock.isocalendar().week)
_declare_field(DATE, "cwday", lambda clock: clock.isoweekday())
_declare_field(DATE, "leap?", lambda clock: calendar.isleap(clock.year))
_declare_field(DATE_TIME, "hour", lambda clock: clock.hour)
_declare_field(DATE_TIME, "minute min", lambda clock: clock.minute)
_declare_field(DATE_TIME, "second sec", lambda clock: clock.second)
for _number in range(7):
    _declare_weekday(_number)


@DATE.method("jd")
def julian_day(rt: Runtime, self: RDate) -> int:
    return self.days + _EPOCH_JULIAN_DAY


@DATE.method("mjd")
def modified_julian_day(rt: Runtime, self: RDate) -> int:
    return julian_day(rt, self) - 2400001


def _in_nanoseconds(rt: Runtime, days: Value) -> int:
    if not rt.is_a(days, "Numeric"):
        raise rt.error("TypeError", "expected numeric")
    return round(exact(rt, days) * _DAY)


@DATE.method("+", "next_day")
def plus(rt: Runtime, self: RDate, days: Value = 1) -> RDate:
    return self.later(_in_nanoseconds(rt, days))


@DATE.method("succ", "next")
def succ(rt: Runtime, self: RDate) -> RDate:
    return self.later(_DAY)


@DATE.method("-", "prev_day")
def minus(rt: Runtime, self: RDate, other: Value = 1) -> Value:
    if isinstance(other, RDate):
        return RRational(Fraction(self.nanoseconds - other.nanoseconds, _DAY))
    return self.later(-_in_nanoseconds(rt, other))


def _declare_shift(names: str, months_each: int) -> None:
    @DATE.method(*names.split())
    def shifted(rt: Runtime, self: RDate, count: Value = 1) -> RDate:
        clock = self.clock(rt)
        year, month = divmod(clock.year * 12 + clock.month - 1 + months_each * rt.integer(count), 12)
        last = new(rt, rt.builtin("Date"), year, month + 1, -1)
        return self.later((last.days - max(last.clock(rt).day - clock.day, 0) - self.days) * _DAY)


_declare_shift(">> next_month", 1)
_declare_shift("<< prev_month", -1)
_declare_shift("next_year", 12)
_declare_shift("prev_year", -12)


@DATE.iterator("step", "upto")
def step(rt: Runtime, self: RDate, last: Value, stride: Value = 1, *, block: Proc) -> Value:
    numeric.check_stride(rt, stride)
    offsets = numeric.steps(rt, 0, rt.send(last, "-", self), stride)
    return yield_all(rt, self, (plus(rt, self, days) for days in offsets), block)


@DATE.iterator("downto")
def downto(rt: Runtime, self: RDate, last: Value, *, block: Proc) -> Value:
    return step(rt, self, last, -1, block=block)


@DATE.method("<=>")
def order(rt: Runtime, self: RDate, other: Value) -> int | None:
    return order_of(self.nanoseconds, other.nanoseconds) if isinstance(other, RDate) else None


@DATE.method("===")
def is_same_day(rt: Runtime, self: RDate, other: Value) -> bool:
    return isinstance(other, RDate) and self.days == other.days


@DATE.method("to_date")
def to_date(rt: Runtime, self: RDate) -> RDate:
    return RDate(self.days * _DAY)


@DATE.method("to_datetime")
def to_datetime(rt: Runtime, self: RDate) -> RDateTime:
    return RDateTime(self.nanoseconds, self.offset)


@DATE.method("to_time")
def to_time(rt: Runtime, self: RDate) -> RTime:
    if isinstance(self, RDateTime):
        return RTime(self.nanoseconds, self.offset)
    clock = self.clock(rt)
    return from_fields(rt, (clock.year, clock.month, clock.day), None)


def _formatted(rt: Runtime, self: RDate, template: str) -> RString:
    self.clock(rt)
    zone = strftime("%:z", 0, self.offset, "")
    return RString(rescuable(rt, strftime, template, self.nanoseconds, self.offset, zone))


@DATE.method("strftime")
def formatted(rt: Runtime, self: RDate, template: Value = UNSET) -> Value:
    return rt.send(self, "to_s") if template is UNSET else _formatted(rt, self, rt.text(template))


def _declare_layout(names: str, template: str) -> None:
    DATE.method(*names.split())(lambda rt, self: _formatted(rt, self, template))


_declare_layout("to_s iso8601 xmlschema", "%F")
_declare_layout("rfc3339", "%FT%T%:z")
_declare_layout("rfc2822 rfc822", "%a, %-d %b %Y %T %z")
_declare_layout("ctime asctime", "%c")


@DATE.method("httpdate")
def http_date(rt: Runtime, self: RDate) -> RString:
    return RString(RTime(self.nanoseconds, UTC).format(rt, HTTP_DATE))


@DATE.method("inspect")
def inspect(rt: Runtime, self: RDate) -> RString:
    days, rest = divmod(self.nanoseconds, _DAY)
    instant = f"({days + _EPOCH_JULIAN_DAY}j,{rest // NANOSECONDS}s,{rest % NANOSECONDS}n)"
    return RString(
        f"#<{rt.class_name(self)}: {rt.to_s(self)} ({instant},{self.offset:+}s,{_FIRST_GREGORIAN_DAY}j)>"
    )


@DATE_TIME.method("to_s", "iso8601", "xmlschema", "rfc3339")
def iso8601(rt: Runtime, self: RDateTime, digits: Value = 0) -> RString:
    return _formatted(rt, self, iso_template(rt, digits) + "%:z")


@DATE_TIME.method("zone")
def zone_name(rt: Runtime, self: RDateTime) -> RString:
    return _formatted(rt, self, "%:z")


@DATE_TIME.method("offset")
def offset_in_days(rt: Runtime, self: RDateTime) -> RRational:
    return RRational(Fraction(self.offset, 86400))


@DATE_TIME.method("new_offset")
def at_offset(rt: Runtime, self: RDateTime, zone: Value = 0) -> RDateTime:
    return RDateTime(self.nanoseconds, _offset(rt, zone))
