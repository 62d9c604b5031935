"""The module `ini_file`."""

from __future__ import annotations

import re
from itertools import zip_longest

from trueup.ansible.modules.arguments import (
    Bool,
    Path,
    Str,
    Strings,
    choice,
    default,
    flag,
    optional,
    refused,
    required,
)
from trueup.ansible.modules.files.placing import EditsFile, lines_of
from trueup.model.diagnostics import TrueupError


class IniFile(EditsFile):
    """Sets or removes an option, or a section, of an INI file."""

    path = required(Path, "dest")
    section = optional(Str)
    option = optional(Str)
    value = optional(Str)
    values_ = optional(Strings)
    state = default(choice("absent", "present"), "present")
    exclusive_ = default(Bool, True)
    no_extra_spaces = flag()
    ignore_spaces = flag()
    allow_no_value = flag()
    modify_inactive_option = default(Bool, True)
    create = default(Bool, True)
    follow = flag()
    section_has_values = refused("only the first section of a name can be chosen")
    exclusive = (("value", "values"),)

    def run(self) -> None:
        self.result.update(path=self.path, msg="OK")
        wanted = [self.value] if self.value is not None else list(dict.fromkeys(self.values_ or ()))
        if self.state == "present" and not (wanted or self.allow_no_value):
            raise TrueupError("'value' or 'values' is required, unless allow_no_value is set")
        text = self.load(self.path, must_exist=not self.create)
        clean = (text or "").removeprefix("\ufeff").replace("\r\n", "\n")
        lines = lines_of(clean.removesuffix("\n") + "\n")
        if self.state == "present":
            self._set(lines, wanted)
        else:
            self._unset(lines, wanted)
        if "".join(lines) != (clean or "\n"):
            self.store(self.path, "".join(lines), follow=self.follow)
        elif text is not None:
            self.store(self.path, text)

    def _span(self, lines: list[str]) -> range | None:
        """The section's lines, with its heading."""
        start = 0
        if self.section:
            heading = re.compile(rf"\[\s*{re.escape(self.section.strip())}\s*]")
            start = next((number for number, line in enumerate(lines) if heading.match(line)), -1)
        later = range(start + bool(self.section), len(lines))
        end = next((number for number in later if lines[number].startswith("[")), len(lines))
        return None if start < 0 else range(start, end)

    def _settings(self, lines: list[str], span: range, *, commented: bool) -> dict[int, str]:
        """The option's values, by the numbers of their lines."""
        comment = r"[#;]?[ \t]*" if commented else ""
        pattern = re.compile(rf"[ \t]*{comment}{re.escape(self.option or '')}[ \t]*(?:=|$)[ \t]*(.*)")
        return {number: match[1] for number in span if (match := pattern.match(lines[number]))}

    def _line(self, value: str) -> str:
        if not value and self.allow_no_value:
            return f"{self.option}\n"
        return f"{self.option}{'=' if self.no_extra_spaces else ' = '}{value}\n"

    def _set(self, lines: list[str], wanted: list[str]) -> None:
        span, before = self._span(lines), list(lines)
        if span is None:
            lines += [f"[{self.section}]\n", *map(self._line, (wanted or [""]) if self.option else ())]
            self.result["msg"] = "section and option added" if self.option else "only section added"
            return
        if not self.option:
            return
        found = self._settings(lines, span, commented=self.modify_inactive_option)
        missing, others = self._keep(lines, found, wanted)
        if self.exclusive_ and not self.allow_no_value:
            for number, value in zip_longest(others, missing[: len(others)]):
                lines[number] = "" if value is None else self._line(value)
            missing = missing[len(others) :]
        filled = [number for number in span if not re.fullmatch(r"\s*([#;].*)?", lines[number], re.DOTALL)]
        end = filled[-1] + 1 if filled else span.start
        lines[end:end] = map(self._line, missing)
        if lines != before:
            self.result["msg"] = "option added" if missing else "option changed"

    def _keep(
        self, lines: list[str], found: dict[int, str], wanted: list[str]
    ) -> tuple[list[str], list[int]]:
        """Tidies the lines that have a wanted value. Gives the values without a line, and the other lines."""
        missing, others = list(wanted or [""]), []
        for number, value in found.items():
            kept = value if wanted else ""
            if kept not in missing:
                others.append(number)
                continue
            missing.remove(kept)
            if not (
                self.ignore_spaces and kept == value and not lines[number].lstrip().startswith(("#", ";"))
            ):
                lines[number] = self._line(kept)
        return missing, others

    def _unset(self, lines: list[str], values: list[str]) -> None:
        span = self._span(lines) or range(0)
        doomed = list(span)
        if self.option:
            found = self._settings(lines, span, commented=False)
            doomed = [number for number, value in found.items() if self.exclusive_ or value in values]
        for number in reversed(doomed):
            del lines[number]
        if doomed:
            self.result["msg"] = "option changed" if self.option else "section removed"
