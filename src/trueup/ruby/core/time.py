"""Time, to the nanosecond. The clock and the local zone come from the world."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Hashable, Sequence
from datetime import datetime
from fractions import Fraction
from typing import TYPE_CHECKING

from trueup.ruby.core.arguments import rescuable
from trueup.ruby.core.ordering import order_of
from trueup.ruby.core.rational import RRational, exact
from trueup.ruby.formats.strftime import EPOCH, MONTHS, NANOSECONDS, WEEKDAYS, strftime, wall_clock
from trueup.ruby.methods import Methods
from trueup.ruby.signatures import describe_arity
from trueup.ruby.values import UNSET, RArray, RObject, RString, Value

if TYPE_CHECKING:
    from trueup.ruby.modules import RModule
    from trueup.ruby.runtime import Runtime

TIME = Methods()

UTC = "UTC"
_UNITS = {"millisecond": 10**6, "usec": 1000, "microsecond": 1000, "nsec": 1, "nanosecond": 1}
_DAY = 86400

Zone = int | str | None  # a fixed offset in seconds, UTC, or None for local time


class RTime(RObject):
    class_name = "Time"

    def __init__(self, nanoseconds: int, zone: Zone = None) -> None:
        self.nanoseconds = nanoseconds
        self.zone = zone

    def hash_key(self) -> Hashable:
        return self.nanoseconds

    def offset(self, rt: Runtime) -> tuple[int, str]:
        """Seconds east of Greenwich, and the zone's abbreviation if it has one."""
        if self.zone is None:
            wall_clock(self.nanoseconds, 0)
            return rt.world.utc_offset(self.nanoseconds // NANOSECONDS)
        return (self.zone, "") if isinstance(self.zone, int) else (0, UTC)

    def clock(self, rt: Runtime) -> datetime:
        return wall_clock(self.nanoseconds, self.offset(rt)[0])

    def format(self, rt: Runtime, template: str) -> str:
        return rescuable(rt, strftime, template, self.nanoseconds, *self.offset(rt))


def zone_from(rt: Runtime, written: Value) -> Zone:
    if not isinstance(written, RString):
        if written is not None and abs(rt.integer(written)) >= _DAY:
            raise rt.error("ArgumentError", "argument out of range")
        return None if written is None else rt.integer(written)
    if written.text in (UTC, "Z", "-00:00"):
        return UTC
    found = re.fullmatch(r"([-+])([01][0-9]|2[0-3])(?::?([0-5][0-9])(?::?([0-5][0-9]))?)?", written.text)
    if not found:
        expected = '"+HH:MM", "-HH:MM", "UTC" or "A".."I","K".."Z" expected for utc_offset'
        raise rt.error("ArgumentError", f"{expected}: {written.text}")
    hours, minutes, seconds = (int(found[1] + (part or "0")) for part in found.groups()[1:])
    return hours * 3600 + minutes * 60 + seconds


def _in_nanoseconds(rt: Runtime, value: Value, unit: int = NANOSECONDS) -> int:
    if type(value) not in (int, float, RRational):
        raise rt.error("TypeError", f"can't convert {rt.class_name(value)} into an exact number")
    return math.floor(exact(rt, value) * unit)


def _field(rt: Runtime, value: Value, default: int) -> int:
    if not isinstance(value, RString):
        return default if value is None else rt.integer(value)
    months = [month[:3].lower() for month in MONTHS]
    text = value.text.lower()
    return months.index(text) + 1 if text in months else rt.integer(rt.send(value, "Integer", value, 10))


def from_fields(rt: Runtime, fields: Sequence[Value], zone: Zone) -> RTime:
    """From the year, and as many as are given of month, day, hour, minute, second and microsecond."""
    *whole, second, microsecond = [*fields, *[None] * 7][:7]
    year, month, day, hour, minute = map(_field, [rt] * 5, whole, (0, 1, 1, 0, 0))
    fraction = _in_nanoseconds(rt, second if type(second) in (float, RRational) else _field(rt, second, 0))
    if not 1 <= month <= 12:
        raise rt.error("ArgumentError", "mon out of range")
    if not (1 <= day <= 31 and 0 <= hour <= 24 and 0 <= minute < 60 and 0 <= fraction < 61 * NANOSECONDS):
        raise rt.error("ArgumentError", "argument out of range")
    if not datetime.min.year <= year <= datetime.max.year:
        raise rt.unsupported(f"the year {year}")
    shown = ((datetime(year, month, 1) - EPOCH).days + day - 1) * _DAY + hour * 3600 + minute * 60
    fraction += 0 if microsecond is None else _in_nanoseconds(rt, microsecond, 1000)
    return RTime((shown - _offset_of_wall_time(rt, shown, zone)) * NANOSECONDS + fraction, zone)


def _offset_of_wall_time(rt: Runtime, shown: int, zone: Zone) -> int:
    """When clocks go back, the later of the two times; when they go forward, the offset from before."""

    def offset_at(seconds: int) -> int:
        return RTime(seconds * NANOSECONDS, zone).offset(rt)[0]

    before, after = offset_at(shown - _DAY), offset_at(shown + _DAY)
    return after if offset_at(shown - after) == after else before


def _check_count(rt: Runtime, fields: Sequence[Value], least: int, most: int) -> None:
    if not least <= len(fields) <= most:
        raise rt.error("ArgumentError", describe_arity(len(fields), least, most))


@TIME.singleton("now")
def now(rt: Runtime, cls: RModule, *, in_: Value = None) -> RTime:
    return RTime(rt.world.now(), zone_from(rt, in_))


@TIME.constructor()
def new(rt: Runtime, cls: RModule, *fields: Value, in_: Value = None) -> RTime:
    _check_count(rt, fields, 0, 7)
    if not fields:
        return now(rt, cls, in_=in_)
    if len(fields) == 1 and isinstance(fields[0], RString) and not fields[0].text.isdigit():
        found = re.fullmatch(r"(\d+)-(\d\d)-(\d\d)[ T](\d\d):(\d\d):(\d\d(?:\.\d+)?) *(.+)?", fields[0].text)
        if not found:
            raise rt.error("ArgumentError", f"no time information in {rt.inspect(fields[0])}")
        parts = [None if part is None else RString(part) for part in found.groups()]
        fields = (*parts[:5], rt.send(parts[5], "to_r"), parts[6])
    return from_fields(
        rt, fields[:6], zone_from(rt, fields[6] if len(fields) > 6 and fields[6] is not None else in_)
    )


@TIME.singleton("at")
def at(
    rt: Runtime, cls: RModule, seconds: Value, part: Value = 0, unit: Value = UNSET, *, in_: Value = None
) -> RTime:
    if isinstance(seconds, RTime):
        return RTime(seconds.nanoseconds, seconds.zone if in_ is None else zone_from(rt, in_))
    size = 1000 if unit is UNSET else _UNITS.get(rt.name(unit))
    if size is None:
        raise rt.error("ArgumentError", f"unexpected unit: {rt.name(unit)}")
    return RTime(_in_nanoseconds(rt, seconds) + _in_nanoseconds(rt, part, size), zone_from(rt, in_))


def _in_usual_order(rt: Runtime, fields: Sequence[Value]) -> Sequence[Value]:
    """Ten fields are those of `to_a`, which begin with the second."""
    if len(fields) == 10:
        return fields[5::-1]
    _check_count(rt, fields, 1, 8)
    return fields


@TIME.singleton("utc", "gm")
def in_utc(rt: Runtime, cls: RModule, *fields: Value) -> RTime:
    return from_fields(rt, _in_usual_order(rt, fields), UTC)


@TIME.singleton("local", "mktime")
def in_local_time(rt: Runtime, cls: RModule, *fields: Value) -> RTime:
    return from_fields(rt, _in_usual_order(rt, fields), None)


def _declare_field(names: Sequence[str], read: Callable[[datetime], Value]) -> None:
    TIME.method(*names)(lambda rt, self: read(self.clock(rt)))


def _declare_weekday(number: int) -> None:
    _declare_field([f"{WEEKDAYS[number].lower()}?"], lambda clock: clock.isoweekday() % 7 == number)


_declare_field(["year"], lambda clock: clock.year)
_declare_field(["month", "mon"], lambda clock: clock.month)
_declare_field(["day", "mday"], lambda clock: clock.day)
_declare_field(["hour"], lambda clock: clock.hour)
_declare_field(["min"], lambda clock: clock.minute)
_declare_field(["sec"], lambda clock: clock.second)
_declare_field(["wday"], lambda clock: clock.isoweekday() % 7)
_declare_field(["yday"], lambda clock: clock.timetuple().tm_yday)
for _number in range(7):
    _declare_weekday(_number)


@TIME.method("to_i", "tv_sec")
def to_i(rt: Runtime, self: RTime) -> int:
    return self.nanoseconds // NANOSECONDS


@TIME.method("to_f")
def to_f(rt: Runtime, self: RTime) -> float:
    return self.nanoseconds / NANOSECONDS


@TIME.method("to_r")
def to_r(rt: Runtime, self: RTime) -> RRational:
    return RRational(Fraction(self.nanoseconds, NANOSECONDS))


@TIME.method("nsec", "tv_nsec")
def nsec(rt: Runtime, self: RTime) -> int:
    return self.nanoseconds % NANOSECONDS


@TIME.method("usec", "tv_usec")
def usec(rt: Runtime, self: RTime) -> int:
    return nsec(rt, self) // 1000


@TIME.method("subsec")
def subsec(rt: Runtime, self: RTime) -> Value:
    return nsec(rt, self) and to_r(rt, RTime(nsec(rt, self)))


@TIME.method("to_a")
def to_a(rt: Runtime, self: RTime) -> RArray:
    names = ("sec", "min", "hour", "day", "month", "year", "wday", "yday", "isdst", "zone")
    return RArray([rt.send(self, name) for name in names])


@TIME.method("zone")
def zone_name(rt: Runtime, self: RTime) -> RString | None:
    return None if isinstance(self.zone, int) else RString(self.offset(rt)[1])


@TIME.method("utc_offset", "gmt_offset", "gmtoff")
def utc_offset(rt: Runtime, self: RTime) -> int:
    return self.offset(rt)[0]


@TIME.method("utc?", "gmt?")
def is_utc(rt: Runtime, self: RTime) -> bool:
    return self.zone == UTC


@TIME.method("dst?", "isdst")
def is_summer_time(rt: Runtime, self: RTime) -> bool:
    winter = min(utc_offset(rt, from_fields(rt, (self.clock(rt).year, month), self.zone)) for month in (1, 7))
    return utc_offset(rt, self) > winter


@TIME.method("utc", "gmtime")
def to_utc(rt: Runtime, self: RTime) -> RTime:
    return self if self.zone == UTC else to_local(rt, self, RString(UTC))


@TIME.method("localtime")
def to_local(rt: Runtime, self: RTime, zone: Value = None) -> RTime:
    rt.check_frozen(self)
    self.zone = zone_from(rt, zone)
    return self


@TIME.method("getutc", "getgm")
def copy_in_utc(rt: Runtime, self: RTime) -> RTime:
    return RTime(self.nanoseconds, UTC)


@TIME.method("getlocal")
def copy_in_local_time(rt: Runtime, self: RTime, zone: Value = None) -> RTime:
    return RTime(self.nanoseconds, zone_from(rt, zone))


@TIME.method("+")
def plus(rt: Runtime, self: RTime, seconds: Value) -> RTime:
    if isinstance(seconds, RTime):
        raise rt.error("TypeError", "time + time?")
    return RTime(self.nanoseconds + _in_nanoseconds(rt, seconds), self.zone)


@TIME.method("-")
def minus(rt: Runtime, self: RTime, other: Value) -> Value:
    if isinstance(other, RTime):
        return (self.nanoseconds - other.nanoseconds) / NANOSECONDS
    return RTime(self.nanoseconds + _in_nanoseconds(rt, other, -NANOSECONDS), self.zone)


@TIME.method("<=>")
def order(rt: Runtime, self: RTime, other: Value) -> int | None:
    return order_of(self.nanoseconds, other.nanoseconds) if isinstance(other, RTime) else None


def _declare_rounding(name: str) -> None:
    @TIME.method(name)
    def rounded(rt: Runtime, self: RTime, places: Value = 0) -> RTime:
        return RTime(_in_nanoseconds(rt, rt.send(to_r(rt, self), name, places)), self.zone)


for _name in ("round", "floor", "ceil"):
    _declare_rounding(_name)


@TIME.method("strftime")
def formatted(rt: Runtime, self: RTime, template: Value) -> RString:
    return RString(self.format(rt, rt.text(template)))


@TIME.method("ctime", "asctime")
def ctime(rt: Runtime, self: RTime) -> RString:
    return RString(self.format(rt, "%c"))


@TIME.method("to_s")
def to_s(rt: Runtime, self: RTime) -> RString:
    return RString(self.format(rt, "%F %T UTC" if self.zone == UTC else "%F %T %z"))


@TIME.method("inspect")
def inspect(rt: Runtime, self: RTime) -> RString:
    fraction = f".{nsec(rt, self):09}".rstrip("0").rstrip(".")
    return RString(self.format(rt, f"%F %T{fraction} {UTC if self.zone == UTC else '%z'}"))
