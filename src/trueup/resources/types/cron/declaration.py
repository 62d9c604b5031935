"""What a `cron` resource can say."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from trueup.model.values import Value
from trueup.resources.attributes import Namevar, Parameter, Property
from trueup.resources.kinds import (
    Kind,
    ListOf,
    Matching,
    OneOf,
    Text,
    flatten,
)
from trueup.resources.resource import InvalidResource, Relation
from trueup.resources.types.ensurable import Ensurable

if TYPE_CHECKING:
    from trueup.resources.context import Context
    from trueup.resources.provider import Provider


TIME_FIELDS = ("minute", "hour", "monthday", "month", "weekday")  # in a crontab's order
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "sunday monday tuesday wednesday thursday friday saturday"
_Span = Matching(r"\*(/\d+)?|\d+-\d+(/\d+)?", "a range such as 1-5 or */10")


def _times(lowest: int, highest: int, names: str = "") -> Kind[list[str]]:
    def parse(value: Value) -> str:
        text = Text.parse(value)
        if text.isascii() and text.isdigit() and lowest <= int(text) <= highest:
            return text
        for number, name in enumerate(names.split(), lowest):
            if text.lower() in (name, name[:3]):
                return str(number)
        return "*" if text == "absent" else _Span.parse(text)

    single = f"a number from {lowest} to {highest}, {'a name, ' if names else ''}{_Span.description}"
    return ListOf(Kind(single, parse))


def _environment(value: Value) -> list[str]:
    setting = Matching(r"\s*\w+\s*=.*\s*", "")
    return [setting.parse(line).strip() for line in flatten(value) if line != "absent"]


_SPECIALS = ("reboot", "yearly", "annually", "monthly", "weekly", "daily", "midnight", "hourly", "absent")


class Cron(Ensurable):
    """A job in a user's crontab. A time field that is not given stays as it is, or is `*` in a new job."""

    name = Namevar(Text, "Names the job, in a comment above it.")
    command = Property(Kind("a string", lambda value: Text.parse(value).strip()), "What cron runs.")
    minute = Property(_times(0, 59), "The minutes when it runs.")
    hour = Property(_times(0, 23), "The hours when it runs.")
    monthday = Property(_times(1, 31), "The days of the month when it runs.")
    month = Property(_times(1, 12, _MONTHS), "The months when it runs.")
    weekday = Property(_times(0, 7, _WEEKDAYS), "The days of the week when it runs; 0 and 7 are Sunday.")
    special = Property(OneOf(*_SPECIALS), "A schedule in place of the time fields.")
    environment = Property(
        Kind("settings such as `PATH=/bin`, or `absent`", _environment),
        "Variables set above the job. Cron gives them to all later jobs too.",
        matches=lambda wanted, current: sorted(wanted) == sorted(current or ()),
    )
    user = Parameter(Text, "Whose crontab it is in. Defaults to the user that trueup runs as.")
    target = Parameter(Text, "The same as `user`, and wins over it.")
    provider = Parameter(Text, "crontab.")

    @classmethod
    def providers(cls) -> Sequence[type[Provider[Any]]]:
        from trueup.resources.types.cron.crontab import Crontab

        return (Crontab,)

    @property
    def has_times(self) -> bool:
        return any(self.values.get(field) not in (None, [], ["*"]) for field in TIME_FIELDS)

    def validate(self) -> None:
        if self.special not in (None, "absent") and self.has_times:
            raise InvalidResource("a job has either a 'special' schedule or time fields, not both")

    def relations(self, context: Context) -> Iterable[Relation]:
        return [Relation("user", self.user)] if self.user else []
