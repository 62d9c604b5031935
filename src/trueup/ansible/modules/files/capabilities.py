"""The module `capabilities`."""

from __future__ import annotations

import os
import re

from trueup.ansible.modules.arguments import Path, Str, choice, default, required
from trueup.ansible.modules.module import Module
from trueup.model.diagnostics import TrueupError
from trueup.resources.triggers import PathChanged

_CLAUSE = r"([\w,]+)(?:[=+]+([eip]*))?"


class Capabilities(Module):
    """One of a program's Linux capabilities, such as `cap_net_raw+ep`."""

    path = required(Path, "key")
    capability = required(Str, "cap")
    state = default(choice("absent", "present"), "present")

    def run(self) -> None:
        path, given = os.path.abspath(self.path), re.fullmatch(_CLAUSE, self.capability.strip().lower())
        if given is None or (self.state == "present" and not given[2]):
            raise TrueupError("'capability' is written like cap_net_raw+ep")
        self.task.watch(PathChanged(path))
        shown = self.task.run("getcap", path).check()
        if shown.stderr:
            raise TrueupError(shown.stderr.strip())
        clauses = re.findall(_CLAUSE, shown.stdout.removeprefix(path))
        held = {name: sorted(sets) for names, sets in clauses for name in names.split(",")}
        wanted = {name: sets for name, sets in held.items() if name not in given[1].split(",")}
        if self.state == "present":
            wanted.update(dict.fromkeys(given[1].split(","), sorted(given[2])))
        if wanted != held:
            text = " ".join(f"{name}={''.join(sets)}" for name, sets in wanted.items())
            self.task.execute(f"{path}: {self.capability} is {self.state}", "setcap", text or "-r", path)
