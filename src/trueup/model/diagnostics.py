"""Errors and warnings that name their place."""

from __future__ import annotations

from typing import NamedTuple


class Location(NamedTuple):
    """A place in a source file. Lines and columns count from 1; 0 means unknown."""

    file: str
    line: int = 0
    column: int = 0
    length: int = 0

    def __str__(self) -> str:
        return ":".join([self.file, *(str(part) for part in (self.line, self.line and self.column) if part)])


class Diagnostic(NamedTuple):
    """Something to tell the user: what is wrong, where, and what to do about it."""

    message: str
    location: Location | None = None
    severity: str = "error"  # or "warning", "notice", "info", "debug"
    hint: str | None = None
    source_line: str | None = None  # the text of the line at `location`
    callers: tuple[Location, ...] = ()  # innermost first

    def __str__(self) -> str:
        return f"{self.location}: {self.message}" if self.location else self.message

    def render(self) -> str:
        """The full form, for a person: the message, the line with a caret, the callers and the hint."""
        lines = [str(self), *self._excerpt()]
        lines += [f"  called from {caller}" for caller in self.callers]
        if self.hint:
            lines.append(f"  hint: {self.hint}")
        return "\n".join(lines)

    def _excerpt(self) -> list[str]:
        if self.location is None or self.source_line is None:
            return []
        text, gutter = self.source_line.rstrip("\r\n"), f"  {self.location.line} "
        if not self.location.column:
            return [f"{gutter}| {text}"]
        start = self.location.column - 1
        # Tabs are kept so that the caret lines up whatever their width.
        indent = "".join(character if character == "\t" else " " for character in text[:start])
        carets = "^" * max(1, min(self.location.length, len(text) - start))
        return [f"{gutter}| {text}", f"{' ' * len(gutter)}| {indent}{carets}"]


class TrueupError(Exception):
    """The base of every failure that is the user's to fix. It is shown as a message, never a traceback."""

    def __init__(
        self,
        message: str,
        location: Location | None = None,
        *,
        hint: str | None = None,
        source_line: str | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.location = location
        self.hint = hint
        self.source_line = source_line
        self.callers: list[Location] = []

    @property
    def diagnostic(self) -> Diagnostic:
        return Diagnostic(
            self.message, self.location, "error", self.hint, self.source_line, tuple(self.callers)
        )

    def __str__(self) -> str:
        return str(self.diagnostic)


class UnsupportedError(TrueupError):
    """The input is valid, but uses something that trueup does not implement. The message names it."""


class LimitError(TrueupError):
    """The input passed a limit of size, nesting or time. The message names the limit."""


class FormatError(TrueupError):
    """A document that was received or stored does not have the shape that it should."""


def explain(error: Exception) -> Diagnostic:
    """Any failure as a message, for the places beyond which it would become a traceback."""
    if isinstance(error, TrueupError):
        return error.diagnostic
    if isinstance(error, OSError) and error.strerror:
        named = error.filename and not isinstance(error.filename, int)  # a descriptor tells nobody anything
        return Diagnostic(f"{error.filename}: {error.strerror}" if named else error.strerror)
    if isinstance(error, ValueError) and "embedded null" in str(error):  # from any call of the system's
        return Diagnostic("a path, a name or an argument holds a NUL character")
    return Diagnostic(
        f"internal error ({type(error).__name__}: {error})",
        hint="this is a fault in trueup; TRUEUP_TRACE=1 shows where it happened",
    )


def reason_of(error: Exception) -> str:
    """Why a resource failed, in one line. The code that raised may be a module's, so trueup is not blamed."""
    if isinstance(error, TrueupError) or (isinstance(error, OSError) and error.strerror):
        told = explain(error)
        return f"{told} ({told.hint})" if told.hint else str(told)
    return str(Diagnostic(f"{type(error).__name__}: {error}", place_in_module(error)))


def place_in_module(error: BaseException) -> Location | None:
    """The last line of a module's Python type that the error passed through."""
    import traceback

    frames = traceback.walk_tb(error.__traceback__)
    places = [Location(frame.f_code.co_filename, line) for frame, line in frames]
    return next((place for place in reversed(places) if "/lib/trueup/types/" in f"/{place.file}"), None)
