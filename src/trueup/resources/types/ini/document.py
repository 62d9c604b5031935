"""Reads and edits the settings of an INI file, leaving its comments and layout alone."""

from __future__ import annotations

import re
from typing import NamedTuple

from trueup.model.diagnostics import TrueupError
from trueup.resources.lines import Lines


class Syntax(NamedTuple):
    separator: str = " = "
    section_prefix: str = "["
    section_suffix: str = "]"
    indent_char: str = " "
    indent_width: int | None = None


class Section:
    """One section of a file. If its header appears more than once, it is all of those parts."""

    def __init__(self, lines: Lines, name: str, syntax: Syntax) -> None:
        self._lines = lines
        self._name = name
        self._syntax = syntax
        prefix, suffix = re.escape(syntax.section_prefix), re.escape(syntax.section_suffix)
        self._header = re.compile(rf"\s*{prefix}(.*){suffix}\s*")
        mark = syntax.separator.strip()
        self._separator = rf"\s*{re.escape(mark)}[ \t]*" if mark else r"[ \t]+"

    def exists(self) -> bool:
        return not self._name or bool(self._indexes())

    def get(self, setting: str) -> str | None:
        found = self._assignments(setting)
        return found[max(found)][2].rstrip() if found else None

    def create(self) -> None:
        if not self.exists():
            if self._lines.texts:
                self._lines.append("")
            self._lines.append(f"{self._syntax.section_prefix}{self._name}{self._syntax.section_suffix}")

    def set(self, setting: str, value: str) -> None:
        if "\n" in value:  # only its first line would be read back, so every run would add the others again
            raise TrueupError("its value cannot be written as one line of the file")
        found = self._assignments(setting)
        for index, match in found.items():
            self._lines.texts[index] = match[1] + value
        if not found:
            self.create()
            if self._lines.texts and not self._indexes():  # the first line above the first header
                self._lines.insert(0, "")
            line = f"{self._indentation()}{setting}{self._syntax.separator}{value}"
            self._lines.insert(self._place_for(setting), line)

    def remove(self, setting: str) -> None:
        """The header goes too, if nothing is left under it."""
        found = self._assignments(setting)
        self._lines.remove(found)
        if found:
            self.remove_if_empty()

    def remove_if_empty(self) -> None:
        if self._name and len(indexes := self._indexes()) == 1:
            self._lines.remove(indexes)

    def _indexes(self) -> list[int]:
        """Of its lines, with its header."""
        indexes, inside = [], not self._name
        for index, text in enumerate(self._lines.texts):
            if header := self._header.fullmatch(text):
                inside = header[1] == self._name
            if inside:
                indexes.append(index)
        return indexes

    def _assignments(self, setting: str, lead: str = r"\s*") -> dict[int, re.Match[str]]:
        """Each match holds what comes before the value, and the value."""
        pattern = re.compile(f"({lead}{re.escape(setting)}{self._separator})(.*)")
        texts = self._lines.texts
        return {index: match for index in self._indexes() if (match := pattern.fullmatch(texts[index]))}

    def _place_for(self, setting: str) -> int:
        """Under a commented-out example of the setting, or else under the section's last line of text."""
        if examples := self._assignments(setting, lead=r"\s*[#;]+\s*"):
            return min(examples) + 1
        return max((index + 1 for index in self._indexes() if self._lines.texts[index].strip()), default=0)

    def _indentation(self) -> str:
        width = self._syntax.indent_width
        if width is None:
            setting = re.compile(rf"(\s*)[^#;\s].*?{self._separator}")
            matches = (setting.match(self._lines.texts[index]) for index in self._indexes())
            width = min((len(match[1]) for match in matches if match), default=0)
        return self._syntax.indent_char * width
