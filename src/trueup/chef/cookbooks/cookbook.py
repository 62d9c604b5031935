"""One cookbook's files. Nothing here runs its code."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from trueup.chef.cookbooks.versions import Constraint

METADATA_FILES = ("metadata.json", "metadata.rb")  # as in Chef, the first wins


class Metadata(NamedTuple):
    name: str
    version: str = "0.0.0"
    dependencies: Sequence[tuple[str, Constraint]] = ()
    eager_libraries: Sequence[str] | None = None  # patterns of those that load by themselves; None is all
    gems: Mapping[str, Sequence[str]] = {}  # each with its requirements
    chef_versions: Sequence[Sequence[str]] = ()  # Chef must meet all the requirements of one of these


def metadata_file(folder: str) -> str | None:
    return next(filter(os.path.isfile, (os.path.join(folder, name) for name in METADATA_FILES)), None)


class Cookbook:
    def __init__(self, path: str, metadata: Metadata | None = None) -> None:
        self.path = os.path.abspath(path)
        self.metadata = metadata or Metadata(os.path.basename(self.path))
        self.name, self.version = self.metadata.name, self.metadata.version

    def find(self, segment: str, candidates: Iterable[str]) -> str | None:
        """The first of these files or folders that the segment has."""
        for candidate in candidates:
            relative = os.path.normpath(os.path.join(segment, candidate.lstrip("/")))
            path = os.path.join(self.path, relative)
            if not relative.startswith("../") and os.path.exists(path) and not self._is_ignored(relative):
                return path
        return None

    def files_under(self, segment: str, folder: str = "") -> list[str]:
        """At any depth, sorted, and without those that chefignore names."""
        found = _walk(os.path.normpath(os.path.join(self.path, segment, folder)), frozenset())
        return sorted(path for path in found if not self._is_ignored(path[len(self.path) + 1 :]))

    def all_files(self) -> list[str]:
        """As in Chef, without the hidden folders at the top, such as .git."""
        files = []
        for name in sorted(os.listdir(self.path)):
            path = os.path.join(self.path, name)
            if os.path.isfile(path):
                files += [] if self._is_ignored(name) else [path]
            elif not name.startswith("."):
                files += self.files_under(name)
        return files

    def ruby_file(self, segment: str, name: str, root_alias: str) -> str | None:
        """A recipe or an attributes file. The default one may stand at the cookbook's top instead."""
        return (self.find("", [root_alias]) if name == "default" else None) or self.find(
            segment, [f"{name}.rb"]
        )

    def _is_ignored(self, relative: str) -> bool:
        return any(
            fnmatchcase(relative, pattern) for pattern in self._ignored if _may_match(pattern, relative)
        )

    @cached_property
    def _ignored(self) -> list[str]:
        """The patterns of the nearest chefignore, here or in a folder above."""
        folder = self.path
        while not os.path.isfile(path := os.path.join(folder, "chefignore")):
            if folder == "/":
                return []
            folder = os.path.dirname(folder)
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            return [line for line in map(str.strip, file) if line and not line.startswith("#")]


def _may_match(pattern: str, path: str) -> bool:
    """Spares compiling most of the hundred patterns that a usual chefignore has."""
    return "[" in pattern or all(part in path for part in pattern.replace("?", "*").split("*"))


def _walk(folder: str, above: frozenset[str]) -> Iterator[str]:
    """Follows links, except those that lead back to a folder above."""
    real = os.path.realpath(folder)
    if real in above or not os.path.isdir(folder):
        return
    with os.scandir(folder) as listing:
        entries = list(listing)
    for entry in entries:
        if entry.is_file():
            yield entry.path
        else:
            yield from _walk(entry.path, above | {real})
