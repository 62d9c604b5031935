"""The module `tempfile`."""

from __future__ import annotations

import os
import tempfile

from trueup.ansible.modules.arguments import Path, Str, choice, default, optional
from trueup.ansible.modules.module import Module


class Tempfile(Module):
    """Makes a private file or directory with a new name."""

    state = default(choice("file", "directory"), "file")
    path = optional(Path)
    prefix = default(Str, "ansible.")
    suffix = default(Str, "")
    checks = False

    def run(self) -> None:
        self.task.perform("created", self._create)

    def _create(self) -> None:
        if self.state == "directory":
            self.result["path"] = tempfile.mkdtemp(self.suffix, self.prefix, self.path)
        else:
            descriptor, self.result["path"] = tempfile.mkstemp(self.suffix, self.prefix, self.path)
            os.close(descriptor)
