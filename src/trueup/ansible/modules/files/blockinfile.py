"""The module `blockinfile`."""

from __future__ import annotations

import re

from trueup.ansible.modules.arguments import Path, Str, choice, default, flag, optional, required
from trueup.ansible.modules.files.lineinfile import insert, matching
from trueup.ansible.modules.files.placing import EditsFile, lines_of


class BlockInFile(EditsFile):
    """Keeps some lines between two marks in a file."""

    path = required(Path, "dest", "destfile", "name")
    state = default(choice("absent", "present"), "present")
    block = default(Str, "", "content")
    marker = default(Str, "# {mark} ANSIBLE MANAGED BLOCK")
    marker_begin = default(Str, "BEGIN")
    marker_end = default(Str, "END")
    insertafter = optional(Str)
    insertbefore = optional(Str)
    prepend_newline = flag()
    append_newline = flag()
    create = flag()
    validate = optional(Str)
    exclusive = (("insertbefore", "insertafter"),)

    def run(self) -> None:
        present = self.state == "present"
        text = self.load(self.path, must_exist=not self.create)
        if text is None and not present:
            self.result["msg"] = f"{self.path} does not exist"
            return
        begin, end = (
            self.marker.replace("{mark}", mark) + "\n" for mark in (self.marker_begin, self.marker_end)
        )
        lines = lines_of(text)
        position = self._take_out(lines, begin, end)
        block = [begin, self.block.removesuffix("\n") + "\n", end] if present and self.block else []
        if present and self.prepend_newline and position and lines[position - 1] != "\n":
            block.insert(0, "\n")
        if present and self.append_newline and lines[position : position + 1] not in ([], ["\n"]):
            block.append("\n")
        insert(lines, position, *block)
        edited = "".join(lines)
        deed = "File created" if text is None else "Block inserted" if block else "Block removed"
        self.result["msg"] = "" if edited == text else deed
        self.store(self.path, edited)

    def _take_out(self, lines: list[str], *marks: str) -> int:
        """Removes the block if it is there, and tells where it belongs."""
        numbers = {line: number for number, line in enumerate(lines) if line in marks}
        if len(numbers) < len(set(marks)):
            return self._position(lines)
        first, last = min(numbers.values()), max(numbers.values())
        del lines[first : last + 1]
        return first

    def _position(self, lines: list[str]) -> int:
        anchor, after = self.insertafter or self.insertbefore, bool(self.insertafter)
        if not anchor or self.insertafter == "EOF":
            return len(lines)
        if self.insertbefore == "BOF":
            return 0
        if re.compile(anchor).flags & re.MULTILINE:
            match = re.search(anchor, "".join(lines))
            anchors = [match.string.count("\n", 0, match.end() if after else match.start())] if match else []
        else:
            anchors = matching(anchor, lines)
        return min(anchors[-1] + after, len(lines)) if anchors else len(lines)
