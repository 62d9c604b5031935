"""The choices that braces give in a pattern for file names."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterator


def expand_braces(pattern: str, tick: Callable[[], object] = lambda: None) -> Iterator[str]:
    """`*.{yaml,eyaml}` as `*.yaml` and `*.eyaml`. `tick` is called at each step, and may end the work."""
    tick()
    depth = 0
    cuts: list[int] = []
    for token in re.finditer(r"\\.|[{},]", pattern):
        if token[0] == "{" or (token[0] == "}" and depth):
            depth += 1 if token[0] == "{" else -1
        if (token[0], depth) in (("{", 1), (",", 1)) or (token[0] == "}" and cuts and not depth):
            cuts.append(token.start())
        if cuts and not depth:
            before, after = pattern[: cuts[0]], pattern[cuts[-1] + 1 :]
            for start, end in itertools.pairwise(cuts):
                yield from expand_braces(before + pattern[start + 1 : end] + after, tick)
            return
    yield pattern
