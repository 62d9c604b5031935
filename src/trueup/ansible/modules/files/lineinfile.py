"""The module `lineinfile`."""

from __future__ import annotations

import re

from trueup.ansible.modules.arguments import Path, Str, choice, default, flag, optional, required
from trueup.ansible.modules.files.placing import EditsFile, lines_of
from trueup.model.diagnostics import TrueupError


def matching(pattern: str, lines: list[str]) -> list[int]:
    """As in Ansible, a pattern sees the line's ending, and its classes are ASCII's."""
    search = re.compile(pattern, re.ASCII).search
    return [number for number, line in enumerate(lines) if search(line)]


def insert(lines: list[str], position: int, *new: str) -> None:
    if position and not lines[position - 1].endswith("\n"):
        lines[position - 1] += "\n"
    lines[position:position] = new


class LineInFile(EditsFile):
    """Makes sure that a file has a line, or has none of a kind."""

    path = required(Path, "dest", "destfile", "name")
    state = default(choice("absent", "present"), "present")
    line = optional(Str, "value")
    regexp = optional(Str, "regex")
    search_string = optional(Str)
    insertafter = optional(Str)
    insertbefore = optional(Str)
    backrefs = flag()
    firstmatch = flag()
    create = flag()
    validate = optional(Str)
    exclusive = (("insertbefore", "insertafter"), ("regexp", "search_string"), ("backrefs", "search_string"))

    def run(self) -> None:
        present = self.state == "present"
        self.need_one_of(*(["line"] if present else ["line", "regexp", "search_string"]))
        if present and self.backrefs:
            self.need_one_of("regexp")
        text = self.load(self.path, must_exist=present and not self.create)
        lines = lines_of(text)
        self.result["msg"] = self._place(lines, self.line or "") if present else self._remove(lines)
        if lines or text is not None:
            self.store(self.path, "".join(lines))
        self.result["backup"] = self.result.pop("backup_file", "")

    def _sought(self, lines: list[str]) -> list[int]:
        if self.search_string is not None:
            return matching(re.escape(self.search_string), lines)
        return [] if self.regexp is None else matching(self.regexp, lines)

    def _equal(self, lines: list[str]) -> list[int]:
        return [number for number, line in enumerate(lines) if line.rstrip("\r\n") == self.line]

    def _remove(self, lines: list[str]) -> str:
        by_pattern = self.regexp is not None or self.search_string is not None
        doomed = set(self._sought(lines) if by_pattern else self._equal(lines))
        lines[:] = [line for number, line in enumerate(lines) if number not in doomed]
        self.result["found"] = len(doomed)
        return f"{len(doomed)} line(s) removed" if doomed else ""

    def _place(self, lines: list[str], line: str) -> str:
        if sought := self._sought(lines):
            number = sought[0 if self.firstmatch else -1]
            if self.backrefs and (match := re.search(self.regexp or "", lines[number], re.ASCII)):
                line = _expand(match, line)
        elif equal := self._equal(lines):
            number = equal[-1]
        elif self.backrefs:
            return ""
        else:
            insert(lines, self._position(lines), line + "\n")
            return "line added"
        old, lines[number] = lines[number], line.removesuffix("\n") + "\n"
        return "" if old == lines[number] else "line replaced"

    def _position(self, lines: list[str]) -> int:
        anchor = self.insertafter or self.insertbefore
        if anchor == "BOF":
            return 0
        anchors = matching(anchor, lines) if anchor and self.insertafter != "EOF" else []
        return anchors[0 if self.firstmatch else -1] + bool(self.insertafter) if anchors else len(lines)


def _expand(match: re.Match[str], line: str) -> str:
    try:
        return match.expand(line)
    except IndexError as error:
        raise TrueupError(f"'line' refers to what 'regexp' does not have: {error}") from None
