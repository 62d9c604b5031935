"""Show work on many hosts as it goes, and sum it up."""

import sys
import threading
from collections import Counter

from trueup.cli import output
from trueup.model.batching import ENDINGS
from trueup.model.jobs import Taken
from trueup.model.wording import some_of
from trueup.push.batches import Tally

_NAMED = 10  # hosts of each ending


class StepPrinter:
    """Any thread may tell it of a step. For JSON, it keeps all until the end."""

    def __init__(self, *, as_json: bool) -> None:
        self._as_json = as_json
        self._taken: list[Taken] = []
        self._turn = threading.Lock()

    def tell(self, taken: Taken) -> None:
        node, phase, host, result = taken
        if self._as_json:
            self._taken.append(taken)
            return
        step = "".join([f" {phase}" if phase != "main" else "", f" (on {host})" if host else ""])
        heading = f"{node}{step}: {result.status}" + (f": {result.message}" if result.message else "")
        lines = [f"    {line}" for text in (result.stdout, result.stderr) for line in text.splitlines()]
        with self._turn:
            output.print_news(heading, "green" if result.status == "ok" else "red")
            if lines:
                output.print_news("\n".join(lines))

    def conclude(self, tally: Tally) -> int:
        """Gives the exit code."""
        if self._as_json:
            steps: dict[str, list[object]] = {node: [] for node in tally.endings}
            for node, phase, host, result in self._taken:
                steps[node].append({"phase": phase, "host": host, **result.to_wire()})
            nodes = {node: {"status": ending, "steps": steps[node]} for node, ending in tally.endings.items()}
            output.print_json({"nodes": nodes, "stopped": tally.stopped})
        else:
            print_tally(tally)
        return int(set(tally.endings.values()) != {"ok"})


def print_tally(tally: Tally) -> None:
    if tally.stopped:
        output.print_news(f"stopped early: {tally.stopped}", "red", sys.stderr)
    counts = Counter(tally.endings.values())
    parts = [f"{counts[ending]} {ending}{_names(tally, ending)}" for ending in ENDINGS if counts[ending]]
    output.print_news("; ".join(parts), "bold")


def _names(tally: Tally, ending: str) -> str:
    names = [name for name, own in tally.endings.items() if own == ending]
    return "" if ending == "ok" else f": {some_of(names, _NAMED)}"
