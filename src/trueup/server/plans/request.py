"""What a plan is asked for."""

from __future__ import annotations

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

# Whose agents are asked for a noop run: nobody's, those whose playbook or cookbooks differ, or everyone's.
LIVE_CHOICES = ("none", "needed", "all")


class PlanRequest(NamedTuple):
    before: str
    after: str
    environment: str | None = None  # by default `before` if that is one, or else the default environment
    nodes: Sequence[str] = ()  # globs; none means all
    live: str = "none"  # anything else runs the new code on nodes, so it must come from an operator
    wait: float = 30.0  # for an agent that is not connected
    compile_all: bool = False

    def includes(self, node: str) -> bool:
        return not self.nodes or any(fnmatchcase(node, pattern.lower()) for pattern in self.nodes)
