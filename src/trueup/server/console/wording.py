"""How templates spell times, numbers, values and diffs. All of it is plain text, which Jinja then escapes."""

from __future__ import annotations

import json
import math
import re
import time
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from trueup.model.durations import format_duration
from trueup.model.values import Json
from trueup.model.wording import counted
from trueup.server.documents import iso_time

_MAX_CHARACTERS = 4000
_MAX_DIFF_LINES = 400
_LINE_KINDS = {"+": "added", "-": "removed", "@": "hunk"}


class DiffLine(NamedTuple):
    kind: str
    text: str


def moment(at: float | str) -> datetime:
    """From the store's seconds, or the API's text."""
    return datetime.fromisoformat(at if isinstance(at, str) else str(iso_time(at)))


def ago(at: float | str) -> str:
    seconds = time.time() - moment(at).timestamp()
    if abs(seconds) < 1:
        return "just now"
    return f"{format_duration(seconds)} ago" if seconds > 0 else f"in {format_duration(-seconds)}"


def duration(seconds: float) -> str:
    return f"{round(seconds, 1):g}s" if seconds < 60 else format_duration(seconds)


def number(value: int) -> str:
    return f"{value:,}"


def percent(share: float) -> str:
    """Rounded down, so that 100% means all."""
    return f"{math.floor(round(share * 1000, 6)) / 10:g}%"


def shown(value: Json) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    left_out = len(text) - _MAX_CHARACTERS
    return f"{text[:_MAX_CHARACTERS]}… ({left_out:,} more characters)" if left_out > 0 else text


def ending(output: str) -> str:
    """What a program printed last is what explains its failure."""
    return output if len(output) <= _MAX_CHARACTERS else f"…{output[-_MAX_CHARACTERS:]}"


def fitted(text: str, length: int) -> str:
    """Names that share a start mostly differ at the end, so more of that is kept."""
    head = length // 3
    return text if len(text) <= length else f"{text[:head]}…{text[head + 1 - length :]}"


def revision(name: str) -> str:
    return name[:8] if re.fullmatch("[0-9a-f]{40,}", name) else fitted(name, 80)


def sentence(text: object) -> str:
    """Messages are written for a terminal, with no capital."""
    first, _, rest = str(text).partition(" ")
    return f"{first.capitalize() if first.isalpha() and first.islower() else first} {rest}".strip()


def diff_lines(diff: str) -> list[DiffLine]:
    lines = diff.strip("\n").split("\n")
    if len(lines) > 2 and lines[0].startswith("--- ") and lines[1].startswith("+++ "):
        del lines[:2]  # they only repeat the resource's title
    result = [DiffLine(_LINE_KINDS.get(line[:1], "same"), shown(line)) for line in lines[:_MAX_DIFF_LINES]]
    left_out = len(lines) - _MAX_DIFF_LINES
    return [*result, DiffLine("hunk", f"… {left_out:,} more lines")] if left_out > 0 else result


FILTERS: dict[str, Callable[..., object]] = {
    function.__name__: function
    for function in (
        moment,
        ago,
        duration,
        number,
        counted,
        percent,
        shown,
        ending,
        fitted,
        revision,
        sentence,
        diff_lines,
    )
}
