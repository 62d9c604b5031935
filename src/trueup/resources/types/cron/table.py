"""The text of a crontab, with the comments by which Puppet or Chef names its jobs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from trueup.model.diagnostics import TrueupError
from trueup.resources.lines import NumberedLines
from trueup.resources.types.cron.declaration import TIME_FIELDS
from trueup.resources.types.records import Fields

PUPPET_LABEL = "Puppet Name"
_COMMENTED_OUT = re.compile(r"#+\s*(@\w+|([\d*]\S*\s+){3}\S+\s+\S+)\s+\S")


class Job(NamedTuple):
    name: str | None
    fields: Fields
    numbers: list[int]  # of its name's line, its variables' lines and, last, its own


def parse_jobs(lines: NumberedLines, label: str = PUPPET_LABEL) -> Iterator[Job]:
    name = None
    numbers: list[int] = []
    start = "#.*?" if label == PUPPET_LABEL else "# "
    for number, line in enumerate(line.strip() for line in lines):
        if named := re.match(f"{start}{label}: (.+)", line):
            name, numbers = named[1], [number]
        elif re.match(r"\w+\s*=", line):
            numbers += [number] if name else []
        elif fields := _parse_job(line):
            environment = [lines[variable].strip() for variable in numbers[1:]]
            yield Job(name, {**fields, "environment": environment}, [*numbers, number])
            name, numbers = None, []
        elif label != PUPPET_LABEL or _COMMENTED_OUT.match(line):
            name, numbers = None, []  # its job is gone, and the next is someone else's


def _parse_job(line: str) -> Fields | None:
    if special := re.fullmatch(r"@(\w+)\s+(.+)", line):
        return {**{field: ["*"] for field in TIME_FIELDS}, "special": special[1], "command": special[2]}
    words = line.split(maxsplit=len(TIME_FIELDS))
    if len(words) <= len(TIME_FIELDS) or line.startswith("#"):
        return None
    times = {field: word.split(",") for field, word in zip(TIME_FIELDS, words)}
    return {**times, "special": "absent", "command": words[-1]}


def format_job(name: str, fields: Fields) -> list[str]:
    if not fields.get("command"):
        raise TrueupError("a job cannot be created without a 'command'")
    times = " ".join(",".join(fields.get(field) or ["*"]) for field in TIME_FIELDS)
    schedule = times if fields.get("special", "absent") == "absent" else f"@{fields['special']}"
    lines = [
        f"# {fields.get('label', PUPPET_LABEL)}: {name}",
        *fields.get("environment", ()),
        f"{schedule} {fields['command']}",
    ]
    if any("\n" in line or "\r" in line for line in lines):
        raise TrueupError("a job's name, command and variables must each be one line")
    return lines
