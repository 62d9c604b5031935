"""The `schedule` type."""

from __future__ import annotations

import time

from trueup.model.values import Value
from trueup.resources.attributes import Namevar, Parameter
from trueup.resources.kinds import Integer, Kind, ListOf, OneOf, Text
from trueup.resources.resource import InvalidResource, Resource

_DAY = 86_400
_PERIOD_SECONDS = {"hourly": 3600, "daily": _DAY, "weekly": 7 * _DAY, "monthly": 30 * _DAY}
_PERIOD_NUMBERS = {"hourly": "%Y %j %H", "daily": "%Y %j", "weekly": "%Y %U", "monthly": "%Y %m"}
_WEEKDAYS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")


def _second_of_day(text: str) -> int:
    hour, minute, second = (*map(Integer.parse, text.split(":")), 0, 0)[:3]
    if hour > 23 or minute > 59 or second > 59:
        raise ValueError
    return hour * 3600 + minute * 60 + second


def _range(value: Value) -> tuple[int, int]:
    start, _, end = Text.parse(value).partition("-")
    return _second_of_day(start), _second_of_day(end)


def _weekday(value: Value) -> int:
    word = Text.parse(value).lower()
    for number, name in enumerate(_WEEKDAYS):
        if word == str(number) or (len(word) >= 3 and name.startswith(word)):
            return number
    raise ValueError


class Schedule(Resource):
    """When resources that name it with `schedule => NAME` may be applied. It never starts a run.

    `hourly`, `daily`, `weekly`, `monthly`, `never` and `puppet` (twice an hour) exist without being declared.
    """

    name = Namevar(Text, "The schedule's name.")
    range = Parameter(
        ListOf(Kind("a range of local time such as '2 - 4' or '22:30 - 01:15'", _range)), "The times of day."
    )
    weekday = Parameter(
        ListOf(Kind("a day such as 'Mon', or 0 (Sunday) to 6", _weekday)),
        "The days. A range that passes midnight belongs to the day on which it starts.",
    )
    period = Parameter(OneOf(*_PERIOD_SECONDS, "never"), "How often at most.")
    periodmatch = Parameter(
        OneOf("distance", "number"),
        "Whether a whole period must have passed, or only the hour, day, week or month must be another.",
        default="distance",
    )
    repeat = Parameter(Integer, "How many times in each period.", default=1)

    @classmethod
    def predefined(cls, name: str) -> Schedule | None:
        if name == "puppet":
            return cls.build(name, {"period": "hourly", "repeat": 2})
        return cls.build(name, {"period": name}) if name in (*_PERIOD_SECONDS, "never") else None

    def validate(self) -> None:
        if self.repeat < 1 or (self.repeat > 1 and self.periodmatch == "number"):
            raise InvalidResource("'repeat' must be at least 1, and exactly 1 with periodmatch => number")

    def allows(self, last_applied: float, now: float) -> bool:
        return self._is_open(time.localtime(now)) and self._period_passed(last_applied, now)

    def _is_open(self, now: time.struct_time) -> bool:
        today = (now.tm_wday + 1) % 7
        second = now.tm_hour * 3600 + now.tm_min * 60 + now.tm_sec
        starting_days = []
        for start, end in self.range or [(0, _DAY)]:
            overnight = end <= start
            if start <= second and (overnight or second <= end):
                starting_days.append(today)
            elif overnight and second <= end:
                starting_days.append((today - 1) % 7)
        return any(not self.weekday or day in self.weekday for day in starting_days)

    def _period_passed(self, last_applied: float, now: float) -> bool:
        if self.period is None or self.period == "never":
            return self.period is None
        if self.periodmatch == "distance":
            # A time that is far ahead comes from a wrong clock, and must not be waited for.
            return abs(now - last_applied) >= _PERIOD_SECONDS[self.period] / self.repeat
        pattern = _PERIOD_NUMBERS[self.period]
        return time.strftime(pattern, time.localtime(last_applied)) != time.strftime(
            pattern, time.localtime(now)
        )
