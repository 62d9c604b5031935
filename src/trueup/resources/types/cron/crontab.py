"""Jobs in users' crontabs, through crontab(1), which checks them and tells the daemon."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from trueup.host.accounts import find_user, user_name
from trueup.host.commands import Command
from trueup.model.diagnostics import TrueupError
from trueup.resources.lines import NumberedLines
from trueup.resources.provider import Change, Failure, Provider
from trueup.resources.triggers import PathChanged
from trueup.resources.types.cron.declaration import TIME_FIELDS, Cron
from trueup.resources.types.cron.table import PUPPET_LABEL, Job, format_job, parse_jobs

if TYPE_CHECKING:
    from trueup.resources.context import Context

_SPOOLS = ("/var/spool/cron/crontabs", "/var/spool/cron/tabs", "/var/spool/cron")
_NO_TABLE = ("no crontab for", "No such file")


class Crontab(Provider[Cron]):
    name = "crontab"
    commands = ("crontab",)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._tables: dict[tuple[str, str], tuple[NumberedLines, list[Job]]] = {}

    def watch(self, resource: Cron) -> list[PathChanged]:
        return [PathChanged(f"{spool}/{_owner(resource)}") for spool in _SPOOLS]

    def forget(self) -> None:
        self._tables.clear()

    def batches(self, resource: Cron) -> bool:
        return True

    def read(self, wanted: Sequence[Cron]) -> Iterator[Cron | Failure]:
        for cron in wanted:
            try:
                jobs = self._jobs_of(cron)
            except TrueupError as error:
                yield Failure(cron, error.message)
            else:
                found = (
                    cron.found(ensure="present", **jobs[-1].fields) if jobs else cron.found(ensure="absent")
                )
                yield found.but(user=_owner(cron))

    def _table(self, user: str, label: str = PUPPET_LABEL) -> tuple[NumberedLines, list[Job]]:
        if (user, label) not in self._tables:
            lines = NumberedLines(read_table(self.context, user))
            self._tables[user, label] = lines, list(parse_jobs(lines, label))
        return self._tables[user, label]

    def _jobs_of(self, cron: Cron) -> list[Job]:
        """Those with its name. Failing that, it adopts nameless ones with the same command and schedule."""
        jobs = self._table(_owner(cron), _label(cron))[1]
        wanted = cron.values.get("nameless") or cron.values
        compared = ["command", *(field for field in (*TIME_FIELDS, "special") if field in wanted)]
        return [job for job in jobs if job.name == cron.name.strip()] or [
            job
            for job in jobs
            if not job.name and all(job.fields[key] == wanted.get(key) for key in compared)
        ]

    def write(self, changes: Sequence[Change[Cron]]) -> Iterator[Failure]:
        for user, group in groupby((change.wanted for change in changes), key=_owner):
            crons = list(group)
            if failure := self._install(user, crons):
                # crontab refuses a whole table for one bad line, so each is then tried alone.
                alone = [(cron, self._install(user, [cron]) if crons[1:] else failure) for cron in crons]
                yield from (Failure(cron, message) for cron, message in alone if message)

    def _install(self, user: str, crons: list[Cron]) -> str | None:
        """Why it failed, if it did."""
        self.forget()
        try:
            lines, _ = self._table(user, _label(crons[0]))
            edited: set[int] = set()
            for cron in crons:
                jobs = [job for job in self._jobs_of(cron) if job.numbers[-1] not in edited]
                edited.update(job.numbers[-1] for job in jobs)
                _edit(lines, cron, jobs)
            lines.append()  # cron ignores a last line that has no line feed
            install_table(self.context, user, bytes(lines), secret=any(cron.sensitive for cron in crons))
        except TrueupError as error:
            return error.message
        return None

    def instances(self) -> Iterable[Cron]:
        declared = [cron for cron in self.context.neighbours.of_type("cron") if isinstance(cron, Cron)]
        taken = {
            (_owner(cron), job.numbers[-1]): cron.name for cron in declared for job in self._jobs_of(cron)
        }
        for user in _users_with_tables():
            for job in self._table(user)[1]:
                name = job.name or taken.get((user, job.numbers[-1]))
                title = name or f"unmanaged:{user}:{job.numbers[-1] + 1}"
                nameless = None if name else job.fields  # what still finds it when other lines have gone
                yield Cron(
                    title,
                    {**job.fields, "name": title, "ensure": "present", "user": user, "nameless": nameless},
                )


def read_table(context: Context, user: str) -> bytes:
    if not find_user(user):
        return b""
    done = context.run(Command([*_crontab(user), "-l"]))
    # Any other failure must not pass for an empty table, or writing would wipe the real one.
    missing = not done.ok and any(words in done.stderr for words in _NO_TABLE)
    return b"" if missing else done.check().stdout_bytes


def install_table(context: Context, user: str, table: bytes, *, secret: bool = False) -> None:
    if not find_user(user):
        raise TrueupError(f"there is no user '{user}'")
    context.run(Command([*_crontab(user), "-"], stdin=table, secret=secret)).check()


def _crontab(user: str) -> list[str]:
    return (
        ["crontab"] if user == user_name(os.geteuid()) else ["crontab", "-u", user]
    )  # only root may give -u


def _owner(cron: Cron) -> str:
    return cron.target or cron.user or user_name(os.geteuid())


def _label(cron: Cron) -> str:
    """The words before a job's name, which differ between dialects."""
    return str(cron.values.get("label", PUPPET_LABEL))


def _users_with_tables() -> list[str]:
    spool = next(filter(os.path.isdir, _SPOOLS), None)
    if spool is None or not os.access(spool, os.R_OK):
        return [user_name(os.geteuid())]
    return sorted(name for name in os.listdir(spool) if os.path.isfile(f"{spool}/{name}") and find_user(name))


def _edit(lines: NumberedLines, cron: Cron, jobs: list[Job]) -> None:
    old = jobs[-1].fields if jobs else {}
    fields = {**old, **({"special": "absent"} if cron.has_times else {}), **cron.values}
    replacement = [] if cron.is_absent() else format_job(cron.name, fields)
    for job in jobs if cron.is_absent() else jobs[-1:]:
        for number in job.numbers:
            lines.replace(number)
    if jobs:
        lines.replace(jobs[-1].numbers[-1], *replacement)
    else:
        lines.append(*replacement)
