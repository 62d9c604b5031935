"""Globs, in the order in which Ruby gives their matches. In a hierarchy that order decides who wins."""

from __future__ import annotations

import re
from collections.abc import Iterator

from trueup.puppet.recorder import Recorder


def matching_files(pattern: str, recorder: Recorder) -> Iterator[str]:
    """`pattern` is absolute."""
    segments = re.findall(r"(?:\{[^}]*\}|[^/])+", pattern)
    return (path for path in _walk("", segments, recorder) if recorder.kind(path) == "file")


def _walk(folder: str, segments: list[str], recorder: Recorder) -> Iterator[str]:
    if not segments:
        yield folder
    elif segments[0] == "**":
        patterns = expand_braces("/".join([folder, *segments]))
        yield from sorted(
            {path for each in patterns for path in recorder.glob(each)}, key=lambda path: path.split("/")
        )
    else:
        for choice in expand_braces(segments[0]):
            path = f"{folder}/{choice}"
            for match in recorder.glob(path) if re.search(r"[*?[]", choice) else [path]:
                yield from _walk(match, segments[1:], recorder)


def expand_braces(pattern: str) -> list[str]:
    """`*.{yaml,eyaml}` as `*.yaml` and `*.eyaml`."""
    group = re.search(r"\{([^{}]*)\}", pattern)
    if group is None:
        return [pattern]
    before, after = pattern[: group.start()], pattern[group.end() :]
    expanded = (each for choice in group[1].split(",") for each in expand_braces(before + choice + after))
    return list(dict.fromkeys(expanded))
