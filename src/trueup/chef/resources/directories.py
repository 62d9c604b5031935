"""The resources `directory` and `remote_directory`."""

from __future__ import annotations

import os
from collections.abc import Iterator

from trueup.chef.declarations import PathProp, Prop
from trueup.chef.resources import search
from trueup.chef.resources.adapter import ANY_ACCESS, Access, flag
from trueup.chef.resources.files import Owned, base_name
from trueup.model.diagnostics import TrueupError
from trueup.resources.types.file.content import served_from


class Directory(Owned):
    """A directory. Its owner and mode are not passed on to its parents, nor to what it holds."""

    default_action = "create"

    path = PathProp("String", "Where it is.", name_property=True)
    recursive = flag("Whether to create missing parents, and to delete what it holds.")

    def action_create(self) -> None:
        """Creates it, or sets its owner and mode."""
        path = self._checked_path()
        if self.recursive:
            self.make_directories(os.path.dirname(path))
        self.job.converge([self.access.file(path, ensure="directory", links="follow")])

    def action_delete(self) -> None:
        """Removes it. Nothing in it is kept as a backup."""
        path = self._checked_path()
        if not os.path.exists(path):
            return
        if not self.recursive and os.listdir(path):
            raise TrueupError(f"{path} is not empty", hint="`recursive true` deletes what it holds")
        gone = ANY_ACCESS.file(path, ensure="absent", force=True, backup="false")
        self.job.converge([gone], watch=False)  # or a repair would delete whatever is put there later

    def _checked_path(self) -> str:
        path: str = os.path.abspath(self.path)
        if os.path.lexists(path) and not os.path.isdir(path):
            raise TrueupError(f"{path} is not a directory")
        return path


class RemoteDirectory(Directory):
    """A copy of a folder under a cookbook's `files/`."""

    recursive = flag("Whether to create missing parents, and to delete what it holds.", default=True)
    source = Prop("String", "Its name there. By default the last part of the name.", default=base_name())
    cookbook = Prop("String", "The cookbook that has it, if not the one that declares the resource.")
    files_owner = Prop("String Integer", "The owner of its files.")
    files_group = Prop("String Integer", "The group of its files.")
    files_mode = Prop("String Integer", "The mode of its files.", default="0644")
    files_backup = Prop("Integer false", "As `backup` of `file`.", default=5)
    overwrite = flag("Whether files that exist are brought up to date.", default=True)
    purge = flag("Whether to remove what the cookbook's folder lacks.")

    def action_create(self) -> None:
        """Copies the folder."""
        self._copy(overwrite=self.overwrite)

    def action_create_if_missing(self) -> None:
        """Copies only the files that are missing."""
        self._copy(overwrite=False)

    def _copy(self, *, overwrite: bool) -> None:
        root, sources = self._checked_path(), self._sources()
        super().action_create()
        access = Access(self.files_mode, self.files_owner, self.files_group)
        backup = None if self.files_backup else "false"
        for name, source in sources.items():
            path = os.path.join(root, name)
            self.make_directories(os.path.dirname(path), self.access)
            if overwrite or not os.path.exists(path):
                file = access.file(path, ensure="file", content=served_from(source, "sha256"), backup=backup)
                self.job.converge([self.discreet(file.but(links="follow"))], watch=overwrite)
        if self.purge:
            kept = {
                "/".join(name.split("/")[:end]) for name in sources for end in range(1, name.count("/") + 2)
            }
            for stray in _strays(root, "", kept):
                self.job.converge([ANY_ACCESS.file(stray, ensure="absent", force=True)], watch=False)

    def _sources(self) -> dict[str, str]:
        """A folder without files does not count, or `purge` would empty the directory."""
        cookbook = self.job.cookbook(self.cookbook)
        for candidate in search.candidates(self.job.rt.node, cookbook, "files", self.source):
            folder = cookbook.find("files", [candidate])
            if folder and (paths := cookbook.files_under("files", candidate)):
                return {os.path.relpath(path, folder): path for path in paths}
        raise TrueupError(f"the cookbook {cookbook.name} has no files in {self.source}, under files/")


def _strays(root: str, folder: str, kept: set[str]) -> Iterator[str]:
    path = os.path.join(root, folder)
    if os.path.isdir(path) and not (folder and os.path.islink(path)):
        for name in (os.path.join(folder, each) for each in sorted(os.listdir(path))):
            yield from _strays(root, name, kept) if name in kept else [os.path.join(root, name)]
