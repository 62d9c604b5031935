"""Recursion: the resources for what a directory holds, or should hold."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from trueup.host.file_metadata import is_ignored
from trueup.model.diagnostics import LimitError, TrueupError
from trueup.resources.context import Context
from trueup.resources.types.file.declaration import File
from trueup.resources.types.file.sources import Sources

_NOT_INHERITED = ("ensure", "content", "target", "source", "checksum_value")


class Listing(NamedTuple):
    """How to list a local tree."""

    depth: int | None = None
    max_files: int = 0
    ignore: Sequence[str] = ()
    follow: bool = False
    prune: Callable[[str], bool] | None = None  # paths to leave out, with all that is under them

    def under(self, root: str) -> list[os.DirEntry[str]]:
        """Each directory before what it holds. Nothing if `root` is not a directory."""
        if not os.path.isdir(root) or (os.path.islink(root) and not self.follow):
            return []
        entries = []
        for entry in self._descend(root, (os.path.realpath(root),)):
            entries.append(entry)
            if 0 < self.max_files <= len(entries):
                raise LimitError(f"{root} holds more than max_files ({self.max_files}) entries")
        return entries

    def _descend(self, directory: str, parents: tuple[str, ...]) -> Iterator[os.DirEntry[str]]:
        if self.depth is not None and len(parents) > self.depth:
            return
        for entry in sorted(os.scandir(directory), key=lambda entry: entry.name):
            if is_ignored(entry.name, self.ignore):
                continue
            if self.prune and self.prune(entry.path):
                continue
            yield entry
            if entry.is_dir(follow_symlinks=self.follow):
                real = os.path.realpath(entry.path)
                if real in parents:
                    raise TrueupError(f"{entry.path} is a link to a directory that holds it")
                yield from self._descend(entry.path, (*parents, real))


def parts_of(directory: File, context: Context, sources: Sources) -> list[File]:
    """Whatever has a resource of its own is left to that resource, with all that is under it."""
    parts: dict[str, File] = {}
    listing = Listing(
        directory.recurselimit, directory.max_files, directory.ignore or (), directory.links == "follow"
    )

    def is_managed(path: str) -> bool:
        return context.neighbours.find("file", path) is not None

    for part in _wanted_parts(directory, listing, sources):
        if not any(map(is_managed, _lineage(part.path, directory.path))):
            parts[part.path] = part
    if directory.recurse == "true":
        # Once a link has taken a directory's place, the paths under it mean files somewhere else.
        # And a directory in a file's way goes whole, by `force`, or not at all.
        leaves = {path for path, part in parts.items() if part.ensure != "directory"}
        present = listing._replace(prune=lambda path: path in leaves or is_managed(path))
        parts = {**dict(_present_parts(directory, present, context)), **parts}
    return [parts[path] for path in sorted(parts, key=lambda path: path.split("/"))]


def _present_parts(directory: File, listing: Listing, context: Context) -> Iterator[tuple[str, File]]:
    entries = listing.under(directory.path)
    if not (directory.purge and entries):
        yield from ((entry.path, _part(directory, entry.path)) for entry in entries)
        return
    managed = (
        each.values["path"] for name in ("file", "concat_file") for each in context.neighbours.of_type(name)
    )
    needed = {parent for path in managed for parent in _lineage(path, directory.path)}
    for entry in entries:
        # Only `force` removes a directory, and nothing removes one that holds a managed file.
        stays = entry.is_dir(follow_symlinks=False) and (not directory.force or entry.path in needed)
        yield entry.path, _part(directory, entry.path).but(ensure=None if stays else "absent")


def _wanted_parts(directory: File, listing: Listing, sources: Sources) -> Iterator[File]:
    if directory.is_absent():
        return
    if directory.target:
        for entry in listing.under(directory.target):
            part = _part(
                directory, os.path.join(directory.path, os.path.relpath(entry.path, directory.target))
            )
            is_directory = entry.is_dir(follow_symlinks=listing.follow)
            yield part.but(ensure="directory") if is_directory else part.but(ensure="link", target=entry.path)
    for relative, offer in sources.tree(directory).items():
        yield sources.as_offered(_part(directory, os.path.join(directory.path, relative)), offer)


def _part(directory: File, path: str) -> File:
    inherited = {name: value for name, value in directory.values.items() if name not in _NOT_INHERITED}
    return File(path, {**inherited, "path": path, "recurse": "false"}, directory.sensitive)


def _lineage(path: str, root: str) -> Iterator[str]:
    """The path and its parents, as far as they are below `root`."""
    prefix = root.rstrip("/") + "/"
    while path.startswith(prefix) and path != root:
        yield path
        path = os.path.dirname(path)
