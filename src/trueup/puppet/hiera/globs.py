"""Globs, in the order in which Ruby gives their matches. In a hierarchy that order decides who wins."""

from __future__ import annotations

import glob
import re
from collections.abc import Iterator

from trueup.puppet.file_cache import FileCache
from trueup.puppet.recorder import Recorder
from trueup.ruby.formats.braces import expand_braces

_ESCAPED = r"\\(.)"


def matching_files(pattern: str, files: Recorder | FileCache) -> Iterator[str]:
    """`pattern` is absolute."""
    return (path for path in _walk("", _segments(pattern), files) if files.kind(path) == "file")


def _segments(pattern: str) -> list[str]:
    """The parts between those slashes that are not within braces."""
    segments, depth = [""], 0
    for token in re.findall(r"\\.|.", pattern, re.DOTALL):
        depth = max(depth + (token == "{") - (token == "}"), 0)
        if token == "/" and not depth:
            segments.append("")
        else:
            segments[-1] += token
    return list(filter(None, segments))


def _walk(folder: str, segments: list[str], files: Recorder | FileCache) -> Iterator[str]:
    if not segments:
        yield folder
        return
    segment, *rest = segments
    if segment == "**":
        patterns = (_in_python(folder, each) for each in expand_braces("/".join(segments)))
        yield from sorted(
            {path for each in patterns for path in files.glob(each)}, key=lambda path: path.split("/")
        )
        return
    for choice in expand_braces(segment):
        if choice != segment:
            yield from _walk(folder, _segments(choice) + rest, files)
        elif re.search(r"[*?[]", re.sub(_ESCAPED, "", choice)):
            for match in files.glob(_in_python(folder, choice)):
                yield from _walk(match, rest, files)
        else:
            yield from _walk(folder + "/" + re.sub(_ESCAPED, r"\1", choice), rest, files)


def _in_python(folder: str, pattern: str) -> str:
    """Python's globs know neither backslashes nor `[^a]`."""
    spelled = re.sub(rf"{_ESCAPED}|\[\^", lambda found: glob.escape(found[1]) if found[1] else "[!", pattern)
    return f"{glob.escape(folder)}/{spelled}"
