"""The module `cron`."""

from __future__ import annotations

import os
import re

from trueup.ansible.modules.arguments import Path, Str, choice, default, flag, optional, required
from trueup.ansible.modules.files.placing import ANY_ACCESS, lines_of, put_text, read_text, remove
from trueup.ansible.modules.module import Module
from trueup.host import accounts
from trueup.model.diagnostics import TrueupError
from trueup.resources.types.cron.crontab import install_table, read_table
from trueup.resources.types.cron.declaration import Cron

_MARK = "#Ansible: "


class CronJob(Module):
    """A job or a variable, in a user's crontab or in a file of /etc/cron.d."""

    name = required(Str)
    job = optional(Str, "value")
    state = default(choice("absent", "present"), "present")
    user = optional(Str)
    cron_file = optional(Path)
    minute = default(Str, "*")
    hour = default(Str, "*")
    day = default(Str, "*", "dom")
    month = default(Str, "*")
    weekday = default(Str, "*", "dow")
    special_time = optional(choice("reboot", "yearly", "annually", "monthly", "weekly", "daily", "hourly"))
    disabled = flag()
    env = flag()
    insertafter = optional(Str)
    insertbefore = optional(Str)
    backup = flag()
    exclusive = (
        ("insertafter", "insertbefore"),
        *(("special_time", each) for each in ("minute", "hour", "day", "month", "weekday")),
    )

    def run(self) -> None:
        path = self.cron_file and os.path.join("/etc/cron.d", self.cron_file)
        if path == "/etc/crontab":
            raise TrueupError("/etc/crontab belongs to the system; use a file in /etc/cron.d")
        if (self.insertafter or self.insertbefore) and not self.env:
            raise TrueupError("'insertafter' and 'insertbefore' need env=true")
        if self.state == "present":
            self.need_one_of("job")
            if path:
                self.need_one_of("user")
        before = (read_text(self.task, path) or "") if path else self._read_table()
        lines = [line.rstrip("\n") for line in lines_of(before)]
        (self._edit_variable if self.env else self._edit_job)(lines)
        self.result["jobs"] = [line.removeprefix(_MARK) for line in lines if line.startswith(_MARK)]
        self.result["envs"] = [line.partition("=")[0] for line in lines if re.match(r"\S+=", line)]
        if path:
            self.result["cron_file"] = self.cron_file
        if (after := "".join(f"{line}\n" for line in lines)) != before:
            self._write(path, before, after)

    @property
    def _owner(self) -> str:
        return self.user or accounts.user_name(os.geteuid())

    def _read_table(self) -> str:
        self.task.watch_resources(Cron.build(self.name, {"user": self.user}))
        return read_table(self.task.driver.context, self._owner).decode(errors="surrogateescape")

    def _write(self, path: str | None, before: str, after: str) -> None:
        if self.backup and not self.task.check:  # not beside the file, where cron might read it
            import tempfile

            with tempfile.NamedTemporaryFile(prefix="crontab", delete=False) as copy:
                copy.write(before.encode(errors="surrogateescape"))
            self.result["backup_file"] = copy.name
        if not path:
            table = after.encode(errors="surrogateescape")
            context = self.task.driver.context
            self.task.perform(
                f"{self.name}: {self.state}", lambda: install_table(context, self._owner, table)
            )
        elif after.strip():
            put_text(
                self.task, path, after, ANY_ACCESS._replace(mode=None if os.path.exists(path) else 0o644)
            )
        else:
            self.result["state"] = self.state
            remove(self.task, path)

    def _edit_job(self, lines: list[str]) -> None:
        mark = _MARK + self.name
        entry = [mark, self._job_line()] if self.state == "present" else []
        if mark in lines:
            for number in reversed([number for number, line in enumerate(lines) if line == mark]):
                lines[number : number + 2] = entry
        elif entry and entry[1] in lines and not lines[lines.index(entry[1]) - 1].startswith(_MARK):
            lines.insert(lines.index(entry[1]), mark)  # the same job, written by hand
        else:
            lines += entry

    def _job_line(self) -> str:
        job = (self.job or "").strip("\r\n")
        times = " ".join([self.minute, self.hour, self.day, self.month, self.weekday])
        if "\n" in job + self.name + times:
            raise TrueupError("a job, its name and its times must each be one line")
        if len(times.split()) < 5:  # cron would ignore all of a file with such a line
            raise TrueupError("'minute', 'hour', 'day', 'month' and 'weekday' cannot be empty")
        words = [f"@{self.special_time}" if self.special_time else times, self.cron_file and self.user, job]
        return "#" * self.disabled + " ".join(filter(None, words))

    def _edit_variable(self, lines: list[str]) -> None:
        if re.search(r"\s", self.name):
            raise TrueupError("a variable's name cannot hold spaces")
        entry = [f'{self.name}="{self.job}"'] if self.state == "present" else []
        if found := _assignments(lines, self.name):
            for number in reversed(found):
                lines[number : number + 1] = entry
        elif entry:
            anchor = self.insertafter or self.insertbefore
            anchors = _assignments(lines, anchor) if anchor else [0]
            if not anchors:
                raise TrueupError(f"the table has no variable {anchor}")
            lines.insert(anchors[0] + bool(self.insertafter), *entry)


def _assignments(lines: list[str], name: str) -> list[int]:
    return [number for number, line in enumerate(lines) if line.startswith(f"{name}=")]
