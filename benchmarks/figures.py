"""What a benchmark prints: one Markdown table, with each figure beside its peer's and its goal."""

from collections.abc import Iterable
from typing import NamedTuple


class Figure(NamedTuple):
    what: str
    ours: str
    peer: str = ""
    goal: str = ""


def at_least(goal: float, unit: str, measured: float) -> str:
    return _verdict(f"{goal:g}{unit}", met=measured >= goal)


def at_most(goal: float, unit: str, measured: float) -> str:
    return _verdict(f"at most {goal:g}{unit}", met=measured <= goal)


def _verdict(goal: str, *, met: bool) -> str:
    return f"{goal}: {'met' if met else '**missed**'}"


def speed_beside(what: str, ours: float, theirs: float, goal: float | None = None) -> Figure:
    """From the seconds that each took."""
    ratio = theirs / ours
    verdict = at_least(goal, "x", ratio) if goal else ""
    return Figure(what, f"{ours:.3g} s", f"{theirs:.3g} s ({ratio:.1f}x)", verdict)


def print_table(figures: Iterable[Figure], peer: str = "") -> None:
    """Row by row, since a figure can take minutes."""

    def print_row(row: Figure) -> None:
        cells = [row.what, row.ours, *([row.peer] if peer else []), row.goal]
        print("|", " | ".join(cells), "|", flush=True)

    print_row(Figure("What", "trueup", peer, "Goal"))
    print_row(Figure("---", "---", "---", "---"))
    for figure in figures:
        print_row(figure)
