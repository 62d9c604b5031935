"""The resources `cron` and `cron_d`."""

from __future__ import annotations

import os
import re

from trueup.chef.declarations import Prop, spelled
from trueup.chef.resources.adapter import HEADER, Access, Adapter, refused, text_of
from trueup.model.diagnostics import TrueupError
from trueup.resources.types.cron import declaration

_SPECIALS = ("reboot", "yearly", "annually", "monthly", "weekly", "daily", "midnight", "hourly")
_DAYS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
_HIGHEST = {"minute": 59, "hour": 23, "day": 31, "month": 12, "weekday": 7}


def _field(doc: str) -> Prop:
    return Prop("String Integer Symbol", doc, default="*")


class _Scheduled(Adapter):
    default_action = "create"

    command = Prop("String", "What cron runs.", required=("create", "create_if_missing"))
    user = Prop("String", "Who runs it.", default="root")
    minute = _field("The minutes when it runs.")
    hour = _field("The hours when it runs.")
    day = _field("The days of the month when it runs.")
    month = _field("The months when it runs.")
    weekday = _field("The days of the week when it runs, by number or name.")
    mailto = Prop("String", "Sets MAILTO.")
    path = Prop("String", "Sets PATH.")
    shell = Prop("String", "Sets SHELL.")
    home = Prop("String", "Sets HOME.")
    environment = Prop("Hash", "More variables.", default={})
    time_out = refused("Start the command with timeout(1).")

    def times(self) -> list[str]:
        given = {name: self.job.value(name) for name in _HIGHEST}
        fields = {name: "*" if value is None else spelled(value) for name, value in given.items()}
        for number, day in enumerate(_DAYS):
            if fields["weekday"].lower() in (day, day[:3]):
                fields["weekday"] = str(number)
        for name, text in fields.items():
            numbers = re.findall(r"(?<![/\d])\d+", text)
            if not re.fullmatch(r"[\w*,/~-]+", text) or any(int(each) > _HIGHEST[name] for each in numbers):
                raise TrueupError(f"{text!r} cannot be the '{name}' of a job")
        return list(fields.values())

    def usual_variables(self) -> dict[str, str]:
        values = {name.upper(): self.job.value(name) for name in ("mailto", "path", "shell", "home")}
        return {name: value for name, value in values.items() if value is not None}


class Cron(_Scheduled):
    """A job in a user's crontab. It has the comment that Chef gives it, so Chef's own jobs are taken over."""

    time = Prop("Symbol", "A schedule in place of the time fields.", equal_to=_SPECIALS)

    def action_create(self) -> None:
        """Adds it, or brings it up to date."""
        variables = [f'{name}="{value}"' for name, value in self.usual_variables().items()]
        variables += [f"{name}={spelled(value)}" for name, value in (self.environment or {}).items()]
        texts = ["*"] * len(_HIGHEST) if self.time else self.times()
        times = {field: text.split(",") for field, text in zip(declaration.TIME_FIELDS, texts, strict=True)}
        job = self._job(command=self.command, special=self.time or "absent", environment=variables)
        self.job.converge([job.but(**times)])

    def action_delete(self) -> None:
        """Removes it."""
        self.job.converge([self._job(ensure="absent")])

    def _job(self, **values: object) -> declaration.Cron:
        return declaration.Cron.build(self.job.name, {"user": self.user, **values}).but(label="Chef Name")


class CronD(_Scheduled):
    """A job in a file of its own under /etc/cron.d."""

    cron_name = Prop("String", "The file's name. Each dot becomes a dash.", name_property=True)
    predefined_value = Prop(
        "String", "A schedule in place of the time fields.", equal_to=[f"@{each}" for each in _SPECIALS]
    )
    comment = Prop("String", "A comment above the job.")
    mode = Prop("String Integer", "The file's mode.", default="0600")
    cookbook = Prop("String", "No effect, as in Chef.")
    random_delay = Prop("Integer", "Sets RANDOM_DELAY.")

    def action_create(self) -> None:
        """Writes the file."""
        from trueup.ruby.values import RString

        rt = self.job.rt
        variables = {**self.usual_variables(), "RANDOM_DELAY": self.random_delay}
        for name, value in (self.environment or {}).items():
            rt.require("shellwords")
            variables[name] = rt.to_s(rt.call(RString(spelled(value)), "shellescape"))
        text = text_of(
            HEADER,
            *(f"{name}={value}" for name, value in variables.items() if value is not None),
            "",
            self.comment and f"# {self.comment}",
            f"{self.predefined_value or ' '.join(self.times())} {self.user} {self.command}",
        )
        self.put(self._path(), text, Access(self.mode))

    def action_create_if_missing(self) -> None:
        """Does nothing if the file exists."""
        if not os.path.exists(self._path()):
            self.action_create()

    def action_delete(self) -> None:
        """Removes the file."""
        self.remove(self._path())

    def _path(self) -> str:
        if not re.fullmatch(r"[\w.-]+", self.cron_name, re.ASCII):
            raise TrueupError("cron reads only files whose names are letters, digits, dashes and underscores")
        return f"/etc/cron.d/{self.cron_name.replace('.', '-')}"
