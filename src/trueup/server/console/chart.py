"""The geometry of the chart over time, in a box of 100 by 100 that the page stretches."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping
from typing import NamedTuple

from trueup.server.store.census import SAMPLE_SECONDS, Period

_GAP = 0.24  # of a column's width
_TICKS = 6


class Span(NamedTuple):
    label: str
    columns: int
    minutes: int  # in each

    def numbers(self, now: float) -> range:
        """Of the periods up to the one that is under way."""
        last = int(now // self.seconds)
        return range(last - self.columns + 1, last + 1)

    @property
    def seconds(self) -> int:
        return self.minutes * SAMPLE_SECONDS


SPANS = {"1h": Span("Hour", 60, 1), "24h": Span("Day", 72, 20), "7d": Span("Week", 84, 120)}


class Segment(NamedTuple):
    standing: str
    y: float
    height: float


class Column(NamedTuple):
    at: float
    x: float
    period: Period
    segments: list[Segment]


class Chart(NamedTuple):
    columns: list[Column]
    width: float  # of one
    top: int  # how many nodes the full height stands for
    floor: float  # the share at the foot of the line
    lines: list[str]  # points; the line breaks where nobody counted
    ticks: list[float]


def draw(span: Span, periods: Mapping[int, Period], now: float) -> Chart:
    numbers, step = span.numbers(now), 100 / span.columns
    known = {number: periods[number] for number in numbers if number in periods}
    top = _round_up(max((sum(period.peaks.values()) for period in known.values()), default=0))
    lowest = min((period.in_order for period in known.values()), default=1)
    floor = next(share for share in (0.98, 0.95, 0.9, 0.8, 0.5, 0) if share <= lowest)

    def left(number: int) -> float:
        return (number - numbers.start) * step

    def point(number: int, offset: float) -> str:
        return f"{left(number) + offset * step:.2f},{(1 - known[number].in_order) / (1 - floor) * 100:.2f}"

    runs = [list(run) for is_known, run in itertools.groupby(numbers, known.__contains__) if is_known]
    return Chart(
        columns=[
            Column(
                number * span.seconds, round(left(number) + step * _GAP / 2, 2), period, _stack(period, top)
            )
            for number, period in known.items()
        ],
        width=round(step * (1 - _GAP), 2),
        top=top,
        floor=floor,
        lines=[
            " ".join([point(run[0], 0), *(point(each, 0.5) for each in run), point(run[-1], 1)])
            for run in runs
        ],
        ticks=[number * span.seconds for number in numbers[:: span.columns // _TICKS]],
    )


def _stack(period: Period, top: int) -> list[Segment]:
    segments, y = [], 100.0
    for standing, count in period.peaks.items():
        if count:
            height = count / top * 100
            y -= height
            segments.append(Segment(standing, round(y, 2), round(height, 2)))
    return segments


def _round_up(count: int) -> int:
    """To an even, round number, so that the middle of the scale is a whole one too."""
    unit: int = 10 ** max(0, math.floor(math.log10(max(count, 1))) - 1)
    return next(
        unit * size for size in (4, 6, 8, 10, 12, 16, 20, 30, 40, 50, 60, 80, 100) if unit * size >= count
    )
