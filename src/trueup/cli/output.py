"""Print for a person or a program. Text from nodes and code stays text: it cannot steer the terminal."""

import io
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TextIO

from trueup.model.diagnostics import Diagnostic
from trueup.model.values import Json

_COLOURS = {"red": 31, "green": 32, "yellow": 33, "cyan": 36, "dim": 2, "bold": 1}
_SEVERITY_COLOURS = {"error": "red", "warning": "yellow"}
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(0x20), *range(0x7F, 0xA0)) if chr(code) not in "\n\t"}


def prepare_streams() -> None:
    """One that the caller closed is opened anew, so that no file of a run can take its number."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def printable(text: str) -> str:
    """The text with its control characters, other than line feeds and tabs, spelled out."""
    return text.translate(_CONTROLS)


def print_text(text: str, colour: str | None = None, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    text = printable(text)
    if colour and stream.isatty() and not os.environ.get("NO_COLOR"):
        text = f"\x1b[{_COLOURS[colour]}m{text}\x1b[0m"
    print(text, file=stream, flush=True)


def print_news(text: str, colour: str | None = None, stream: TextIO | None = None) -> None:
    """Of work under way. A log on a full disk, or a reader who has left, must not end it halfway."""
    with suppress(OSError):
        print_text(text, colour, stream)


def print_diagnostic(diagnostic: Diagnostic, prefix: str = "") -> None:
    text = f"{prefix}{diagnostic.severity.capitalize()}: {diagnostic.render()}"
    print_news(text, _SEVERITY_COLOURS.get(diagnostic.severity), sys.stderr)


def print_json(data: Json) -> None:
    import json

    print(json.dumps(data, indent=2))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = [[heading.upper() for heading in headings], *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    layout = "  ".join(f"{{:<{width}}}" for width in widths)
    print("\n".join(layout.format(*row).rstrip() for row in table))


def _cell(value: object) -> str:
    text = "-" if value is None else str(value)
    return text if text.isprintable() else " ".join(printable(text).split())
