"""Ruby's exceptions and jumps as Python exceptions, and the Ruby places on Python's stack."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from types import FrameType, TracebackType

from trueup.model.diagnostics import Location, TrueupError
from trueup.ruby.values import RException, Value

Place = tuple[str, int, str]  # file, line and the label of the method or block

SOURCE_MAP = "__source_map__"  # the global in which compiled code keeps its SourceMap
LIBRARY_PREFIX = "<trueup>/"  # of the files of our own libraries that are written in Ruby
_SHOWN_CALLERS = 8


class RubyError(TrueupError):
    """A raised Ruby exception: the only kind of error that `rescue` catches."""

    def __init__(self, exception: RException, message: str = "") -> None:
        super().__init__(message)
        self.exception = exception


class Jump(BaseException):
    """A `break`, `return` or `throw` on its way to the frame that owns `tag`."""

    def __init__(self, tag: Value, value: Value) -> None:
        self.tag = tag
        self.value = value


class SourceMap:
    """From the lines of generated Python to those of the Ruby source."""

    def __init__(self, file: str, first_line: int, lines: tuple[int, ...], labels: dict[str, str]) -> None:
        self.file = file
        self.offset = first_line - 1
        self._lines = lines
        self._labels = labels

    def place(self, frame: FrameType, python_line: int) -> Place:
        label = self._labels.get(frame.f_code.co_name, "<main>")
        return self.file, self._lines[python_line - 1] + self.offset, label


def current_places() -> Iterator[Place]:
    """The Ruby frames now running, innermost first."""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        source_map = frame.f_globals.get(SOURCE_MAP)
        if source_map and not source_map.file.startswith(LIBRARY_PREFIX):
            yield source_map.place(frame, frame.f_lineno)
        frame = frame.f_back


def unwound_places(traceback: TracebackType | None) -> list[Place]:
    """The Ruby frames that a Python exception has left, innermost first."""
    places = []
    while traceback:
        source_map = traceback.tb_frame.f_globals.get(SOURCE_MAP)
        if source_map and not source_map.file.startswith(LIBRARY_PREFIX):
            places.append(source_map.place(traceback.tb_frame, traceback.tb_lineno))
        traceback = traceback.tb_next
    return places[::-1]


def locate(error: TrueupError, places: list[Place] | tuple[Place, ...]) -> None:
    """Gives an error that has no place yet the innermost of these, and the rest as its callers."""
    if error.location is None and places:
        locations = list(dict.fromkeys(Location(file, line) for file, line, _ in places))
        error.location = locations[0]
        error.callers += locations[1 : 1 + _SHOWN_CALLERS]


def calling_frame_local(name: str) -> Value:
    """A variable of the innermost frame of compiled code, such as its `self`."""
    frame: FrameType | None = sys._getframe(1)
    while frame and SOURCE_MAP not in frame.f_globals:
        frame = frame.f_back
    return frame.f_locals.get(name) if frame else None
