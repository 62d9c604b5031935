"""The cookbooks that a run may use, and the order in which they load."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from trueup.chef.cookbooks.cookbook import Cookbook, metadata_file
from trueup.chef.cookbooks.metadata import read_metadata
from trueup.chef.cookbooks.versions import Constraint
from trueup.model.diagnostics import Location, TrueupError

if TYPE_CHECKING:
    from trueup.chef.interpreter import ChefRuby


class Shelf:
    """Each path is a folder of cookbooks, or one cookbook. Metadata is read only when it is needed."""

    def __init__(self, paths: Sequence[str], rt: ChefRuby) -> None:
        self._rt = rt
        self._paths = paths
        self._folders = [folder for path in paths for folder in cookbook_folders(os.path.abspath(path))][::-1]
        self._opened: dict[str, Cookbook] = {}

    def all(self) -> list[Cookbook]:
        return [self.at(folder) for folder in reversed(self._folders)]

    def find(self, name: str, wanted_at: Location | None = None) -> Cookbook:
        """By the name in its metadata, which is most often that of its folder too."""
        for folder in sorted(self._folders, key=lambda folder: os.path.basename(folder) != name):
            try:
                if (cookbook := self.at(folder)).name == name:
                    return cookbook
            except TrueupError as error:
                if os.path.basename(folder) == name:
                    raise
                self._rt.log("warning", f"passing over a cookbook whose metadata is broken: {error}")
        hint = f"looked in {', '.join(self._paths)}" if self._paths else "give --cookbook-path"
        raise TrueupError(f"there is no cookbook named {name}", wanted_at, hint=hint)

    def in_load_order(
        self, names: Mapping[str, Location | None], pins: Sequence[tuple[str, Constraint]]
    ) -> list[Cookbook]:
        """The cookbooks and all that they depend on, each after its dependencies."""
        seen: dict[str, Cookbook] = {}
        order = [cookbook for name, place in names.items() for cookbook in self._visit(name, place, seen)]
        for name, constraint in [*pins, *(each for book in order for each in book.metadata.dependencies)]:
            if name in seen and not constraint.allows(seen[name].version):
                problem = f"{name} {constraint} is needed, but {seen[name].path} is {seen[name].version}"
                raise TrueupError(problem, constraint.location)
        return order

    def _visit(self, name: str, wanted_at: Location | None, seen: dict[str, Cookbook]) -> Iterator[Cookbook]:
        if name not in seen:
            cookbook = seen[name] = self.find(name, wanted_at)
            for dependency, constraint in sorted(cookbook.metadata.dependencies, key=lambda pair: pair[0]):
                yield from self._visit(dependency, constraint.location, seen)
            yield cookbook

    def at(self, folder: str) -> Cookbook:
        if folder not in self._opened:
            if fetch := self._rt.settings.fetch_cookbook:
                fetch(folder)
            self._opened[folder] = Cookbook(folder, read_metadata(self._rt, folder))
        return self._opened[folder]


def cookbook_folders(path: str) -> list[str]:
    if not os.path.isdir(path):
        raise TrueupError(f"the cookbook path {path} is not a folder")
    if metadata_file(path):
        return [path]
    inside = [os.path.join(path, name) for name in sorted(os.listdir(path)) if not name.startswith(".")]
    return list(filter(os.path.isdir, inside))
