"""Points in time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from trueup.model.diagnostics import TrueupError
from trueup.puppet.types.base import Type, exactly
from trueup.puppet.types.text import quote
from trueup.puppet.types.time_parsing import read_time, zone_offset
from trueup.puppet.types.times import SECOND, TimeType, TimeValue
from trueup.puppet.types.timespans import Timespan
from trueup.puppet.types.values import Value, is_number
from trueup.ruby.formats.strftime import strftime

_LOCAL_FORMATS = ("%FT%T.%N", "%FT%T", "%F %T.%N", "%F %T", "%F")
_DEFAULT_FORMATS = (*(f"{each} %Z" for each in _LOCAL_FORMATS), *_LOCAL_FORMATS)


class Timestamp(TimeValue):
    """Nanoseconds since the epoch."""

    __slots__ = ()

    @classmethod
    def parse(cls, text: str, formats: str | Sequence[str] | None = None, zone: str | None = None) -> Self:
        formats = [formats] if isinstance(formats, str) else formats or _DEFAULT_FORMATS
        for format_ in formats:
            read = read_time(text, format_)
            if read is not None and not (zone and read.zone):
                return cls(read.nanoseconds - zone_offset(zone or read.zone or "UTC") * SECOND)
        beside = ", with no time zone of its own" if zone else ""
        raise TrueupError(f"{quote(text)} is not a Timestamp in the format {' or '.join(formats)}{beside}")

    @classmethod
    def from_hash(cls, fields: dict[str, Value]) -> Self:
        return cls.parse(fields.get("string", ""), fields.get("format"), fields.get("timezone"))

    def format(self, format_: str, zone: str | None = None) -> str:
        # A zone stands only for its offset, so it has no name to print.
        return strftime(format_, self.nanoseconds, *((zone_offset(zone), "") if zone else ()))

    def infer(self) -> Type:
        return TimestampType(exactly(self.nanoseconds))

    def calculate(self, operator: str, other: Value, reflected: bool) -> Value:
        if is_number(other):
            other = Timespan.from_seconds(other)
        if operator == "+" and isinstance(other, Timespan):
            return Timestamp(self.nanoseconds + other.nanoseconds)
        if operator == "-" and not reflected and isinstance(other, TimeValue):
            return (Timestamp if isinstance(other, Timespan) else Timespan)(
                self.nanoseconds - other.nanoseconds
            )
        return None

    def __str__(self) -> str:
        return self.format(_DEFAULT_FORMATS[0])


class TimestampType(TimeType):
    __slots__ = ()
    value_class = Timestamp


TIMESTAMP = TimestampType()
