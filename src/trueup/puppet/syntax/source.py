"""Source text, and the way from an offset in it to a place that a person can find."""

from __future__ import annotations

import re
from bisect import bisect_right

from trueup.model.diagnostics import Diagnostic, LimitError, Location, TrueupError
from trueup.puppet.text_files import as_text

MAX_NESTING = 400


class ParseError(TrueupError):
    """The text is not valid Puppet."""


class Source:
    def __init__(self, text: str, path: str) -> None:
        self.text = text
        self.path = path
        self.warnings: list[Diagnostic] = []
        self._lines: dict[int, str] = {}  # so that many warnings on one long line share it
        self._line_starts = [0, *(newline.end() for newline in re.finditer("\n", text))]

    @classmethod
    def from_bytes(cls, content: bytes, path: str) -> Source:
        return cls(as_text(path, content), path)

    def location(self, start: int, end: int) -> Location:
        line = bisect_right(self._line_starts, start)
        return Location(self.path, line, start - self._line_starts[line - 1] + 1, end - start)

    def error(self, message: str, start: int, end: int, hint: str | None = None) -> ParseError:
        location = self.location(start, end)
        return ParseError(message, location, hint=hint, source_line=self._line(location))

    def too_deep(self, start: int, end: int) -> LimitError:
        return LimitError(f"code is nested deeper than the limit of {MAX_NESTING}", self.location(start, end))

    def warn(self, message: str, start: int, end: int, severity: str = "warning") -> None:
        location = self.location(start, end)
        self.warnings.append(Diagnostic(message, location, severity, source_line=self._line(location)))

    def _line(self, location: Location) -> str:
        if location.line not in self._lines:
            start = self._line_starts[location.line - 1]
            end = self.text.find("\n", start)
            self._lines[location.line] = self.text[start : end if end >= 0 else None]
        return self._lines[location.line]
