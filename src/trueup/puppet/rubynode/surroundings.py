"""What modules' Ruby finds around it on a node. Importing this does not load the interpreter."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from trueup.facts.collection import Facts
    from trueup.model.values import Value
    from trueup.resources.context import Context


class Surroundings:
    def __init__(self, facts: Facts, lib_dirs: tuple[str, ...]) -> None:
        self.facts = facts
        self.lib_dirs = lib_dirs
        self.settings: dict[str, Value] = {}  # those of `Puppet[:name]` that differ from a compile's
        self.context: Context | None = None  # once a catalog is being applied

    def attach(self, context: Context) -> None:
        self.context = context

    def find(self, feature: str) -> str | None:
        """The file that `require` means. The first module that has it wins."""
        paths = (f"{lib}/{feature}.rb" for lib in self.lib_dirs)
        return next(filter(os.path.isfile, paths), None)

    def files_in(self, folder: str) -> dict[str, str]:
        """The Ruby files in one folder of every module, by name."""
        found: dict[str, str] = {}
        for lib in self.lib_dirs:
            parent = os.path.join(lib, folder)
            for name in sorted(os.listdir(parent)) if os.path.isdir(parent) else ():
                if name.endswith(".rb") and not name.startswith("."):
                    found.setdefault(name.removesuffix(".rb"), os.path.join(parent, name))
        return found
