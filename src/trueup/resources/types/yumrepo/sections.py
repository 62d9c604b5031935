"""The sections of a .repo file, with the lines that each setting takes up."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from trueup.resources.lines import NumberedLines


class Section(NamedTuple):
    heading: int
    settings: dict[str, str]
    numbers: dict[str, list[int]]

    @property
    def last(self) -> int:
        return max((numbers[-1] for numbers in self.numbers.values()), default=self.heading)


def parse_sections(lines: NumberedLines) -> dict[str, Section]:
    sections: dict[str, Section] = {}
    section, key = None, None
    for number, line in enumerate(lines):
        if not line.strip() or line.lstrip().startswith(("#", ";")):
            continue
        if heading := re.match(r"\[([^\]]+)\]", line):
            section, key = sections.setdefault(heading[1], Section(number, {}, {})), None
        elif section and key and line[0].isspace():
            section.settings[key] = f"{section.settings[key]}\n{line.strip()}".strip()
            section.numbers[key].append(number)
        elif section and "=" in line:
            key, _, value = (part.strip() for part in line.partition("="))
            section.settings[key] = value
            section.numbers.setdefault(key, []).append(number)
    return sections


def normalised(value: str) -> str:
    """The value as it will be read back."""
    return "\n".join(filter(None, map(str.strip, value.splitlines())))


def setting_lines(settings: Mapping[str, str | None]) -> list[str]:
    """Further lines of a value are indented, so that they cannot be taken for settings."""
    texts = (f"{key}={normalised(value)}" for key, value in settings.items() if value is not None)
    return [line for text in texts for line in text.replace("\n", "\n       ").split("\n")]


def update(lines: NumberedLines, section: Section, settings: Mapping[str, str | None]) -> None:
    """A setting that is None is removed."""
    for key in settings.keys() & section.numbers.keys():
        first, *rest = section.numbers[key]
        lines.replace(first, *setting_lines({key: settings[key]}))
        for number in rest:
            lines.replace(number)
    if added := setting_lines({key: value for key, value in settings.items() if key not in section.numbers}):
        lines.add_after(section.last, *added)


def remove(lines: NumberedLines, section: Section) -> None:
    for number in (section.heading, *(number for numbers in section.numbers.values() for number in numbers)):
        lines.replace(number)
