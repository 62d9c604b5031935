"""The modules of an environment, and the files in them."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from trueup.puppet.environment import Environment
from trueup.puppet.recorder import Recorder


class Module(NamedTuple):
    name: str
    path: str


class Modules:
    """One compile's view of the modulepath. Where two folders hold a module, the first wins."""

    def __init__(self, environment: Environment, recorder: Recorder) -> None:
        self._recorder = recorder
        self._by_name: dict[str, Module] = {}
        self._found: dict[tuple[str, str], str | None] = {}
        is_name = re.compile(r"[a-z][a-z0-9_]*").fullmatch
        for entry in environment.modulepath:
            for folder in recorder.glob(entry) if "*" in entry else [entry]:
                for name in filter(is_name, recorder.listing(folder)):
                    # Asked only where it decides something, since every cached catalog keeps the answer.
                    if name in self._by_name and recorder.kind(self._by_name[name].path) != "directory":
                        del self._by_name[name]
                    self._by_name.setdefault(name, Module(name, f"{folder}/{name}"))

    def get(self, name: str) -> Module | None:
        return self._by_name.get(name)

    def all(self) -> list[Module]:
        return list(self._by_name.values())

    def holding(self, path: str) -> Module | None:
        """The module that a file belongs to."""
        return next((module for module in self._by_name.values() if path.startswith(f"{module.path}/")), None)

    def find(self, name: str, folder: str) -> str | None:
        """The path of `module/rest` in that module's `folder` ("files", "templates"), if it exists.

        An absolute name stands for itself.
        """
        if (name, folder) not in self._found:
            self._found[name, folder] = self._locate(name, folder)
        return self._found[name, folder]

    def _locate(self, name: str, folder: str) -> str | None:
        if os.path.isabs(name):
            path = name
        else:
            module_name, _, rest = name.partition("/")
            module = self._by_name.get(module_name)
            if module is None:
                return None
            path = os.path.join(module.path, folder, rest) if rest else os.path.join(module.path, folder)
        return path if self._recorder.kind(path) else None
