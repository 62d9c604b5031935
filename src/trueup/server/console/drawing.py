"""Lays a graph out in columns, so that arrows run from left to right and seldom cross."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from trueup.model.refs import Ref
from trueup.server.console.dependencies import Arrows

BOX_WIDTH, BOX_HEIGHT = 184, 42
_COLUMN_GAP, _ROW_GAP, _MARGIN = 52, 10, 12
_SWEEPS = 4

_Ends = tuple[Ref, Ref]


class Box(NamedTuple):
    ref: Ref
    x: int
    y: int
    width: int = BOX_WIDTH
    height: int = BOX_HEIGHT


class Arrow(NamedTuple):
    path: str  # SVG's
    refreshes: bool
    ends: tuple[int, int]  # positions among the boxes


class Drawing(NamedTuple):
    width: int
    height: int
    boxes: list[Box]
    arrows: list[Arrow]

    def followers(self, position: int) -> list[Ref]:
        """For those who cannot see the arrows."""
        return [self.boxes[arrow.ends[1]].ref for arrow in self.arrows if arrow.ends[0] == position]


class _Slot:
    """The place of a box, or of an arrow that passes through a column."""

    def __init__(self, column: int, height: int) -> None:
        self.column, self.height, self.middle = column, height, 0.0
        self.earlier: list[_Slot] = []
        self.later: list[_Slot] = []

    @property
    def x(self) -> int:
        return _MARGIN + self.column * (BOX_WIDTH + _COLUMN_GAP)


def lay_out(refs: Sequence[Ref], arrows: Arrows) -> Drawing:
    order = _ordered(refs, arrows)
    position = {ref: index for index, ref in enumerate(order)}
    # Folding can make a cycle, as when two classes each wait for a part of the other.
    backward = [ends for ends in arrows if position[ends[0]] > position[ends[1]]]
    forward = _essential(order, {ends: arrows[ends] for ends in arrows.keys() - backward}, position)
    spans = list(dict.fromkeys([*forward, *((second, first) for first, second in backward)]))
    slots = {ref: _Slot(column, BOX_HEIGHT) for ref, column in _columns(order, spans).items()}
    routes = {ends: _route(slots[ends[0]], slots[ends[1]]) for ends in spans}
    everything = list(dict.fromkeys(itertools.chain(slots.values(), *routes.values())))
    _arrange(everything)
    paths = {ends: _curve(routes[ends]) for ends in forward}
    paths |= {ends: _curve(routes[ends[1], ends[0]][::-1]) for ends in backward}
    return Drawing(
        width=max(slot.x for slot in everything) + BOX_WIDTH + _MARGIN,
        height=round(max(slot.middle + slot.height / 2 for slot in everything)) + _MARGIN,
        boxes=[Box(ref, slots[ref].x, round(slots[ref].middle - BOX_HEIGHT / 2)) for ref in order],
        arrows=[
            Arrow(path, arrows[ends], (position[ends[0]], position[ends[1]])) for ends, path in paths.items()
        ],
    )


def _ordered(refs: Sequence[Ref], arrows: Arrows) -> list[Ref]:
    """Each after all that it follows. In a cycle, the one that waits for the fewest goes first."""
    waiting: dict[Ref, set[Ref]] = {ref: set() for ref in refs}
    for first, second in arrows:
        waiting[second].add(first)
    order = []
    while waiting:
        order.append(min(waiting, key=lambda ref: len(waiting[ref])))
        del waiting[order[-1]]
        for others in waiting.values():
            others.discard(order[-1])
    return order


def _essential(order: Sequence[Ref], arrows: Arrows, position: dict[Ref, int]) -> list[_Ends]:
    """Without the arrows that others imply. One that refreshes says more than order, so it stays."""
    followers = defaultdict(list)
    for first, second in sorted(arrows, key=lambda ends: position[ends[1]]):
        followers[first].append(second)
    reach: dict[Ref, set[Ref]] = {}
    kept = []
    for first in reversed(order):
        reach[first] = set()
        for second in followers[first]:
            if second not in reach[first] or arrows[first, second]:
                kept.append((first, second))
            reach[first] |= {second, *reach[second]}
    return kept


def _columns(order: Sequence[Ref], spans: Sequence[_Ends]) -> dict[Ref, int]:
    earlier, later = defaultdict(list), defaultdict(list)
    for first, second in spans:
        earlier[second].append(first)
        later[first].append(second)
    columns: dict[Ref, int] = {}
    for ref in order:
        columns[ref] = max((columns[other] + 1 for other in earlier[ref]), default=0)
    for ref in reversed(order):
        if len(later[ref]) > len(earlier[ref]):  # moving it up to what follows shortens arrows
            columns[ref] = min(columns[other] for other in later[ref]) - 1
    return columns


def _route(start: _Slot, end: _Slot) -> list[_Slot]:
    """Long arrows to one box share their way there."""
    route = [end]
    for column in range(end.column - 1, start.column, -1):
        shared = next((slot for slot in route[-1].earlier if not slot.height), None)
        route.append(shared or _link(_Slot(column, 0), route[-1]))
    return [_link(start, route[-1]), *reversed(route)]


def _link(first: _Slot, second: _Slot) -> _Slot:
    first.later.append(second)
    second.earlier.append(first)
    return first


def _arrange(slots: Sequence[_Slot]) -> None:
    """Sweeps to and fro, moving each slot towards the middle of its neighbours."""
    columns = [
        [slot for slot in slots if slot.column == at] for at in sorted({slot.column for slot in slots})
    ]
    for column in columns:
        _pack(column, dict.fromkeys(column, 0.0))
    for sweep in range(2 * _SWEEPS + 1):
        for column in columns[:: -1 if sweep % 2 else 1]:
            guides = {slot: (slot.later if sweep % 2 else slot.earlier) or [slot] for slot in column}
            _pack(column, {slot: fmean(other.middle for other in guides[slot]) for slot in column})
    top = min(slot.middle - slot.height / 2 for slot in slots)
    for slot in slots:
        slot.middle += _MARGIN - top


def _pack(column: list[_Slot], wanted: dict[_Slot, float]) -> None:
    """As near to where they are wanted as they can be without overlap: those that collide move as one."""
    column.sort(key=wanted.__getitem__)
    offsets = [
        0.0,
        *itertools.accumulate((a.height + b.height) / 2 + _ROW_GAP for a, b in itertools.pairwise(column)),
    ]
    blocks: list[list[float]] = []
    for slot, offset in zip(column, offsets, strict=True):
        blocks.append([wanted[slot] - offset])
        while len(blocks) > 1 and fmean(blocks[-2]) > fmean(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    shifts = [shift for block in blocks for shift in [fmean(block)] * len(block)]
    for slot, offset, shift in zip(column, offsets, shifts, strict=True):
        slot.middle = offset + shift


def _curve(route: Sequence[_Slot]) -> str:
    leaves, enters = (BOX_WIDTH, 0) if route[0].column < route[-1].column else (0, BOX_WIDTH)
    steps: list[str] = []
    for here, there in itertools.pairwise(route):
        start, end = here.x + leaves, there.x + enters
        bend, y, next_y = (start + end) // 2, round(here.middle), round(there.middle)
        steps.append(f"{'L' if steps else 'M'}{start} {y}C{bend} {y} {bend} {next_y} {end} {next_y}")
    return "".join(steps)
