"""The module `alternatives`."""

from __future__ import annotations

from trueup.ansible.modules.arguments import (
    Dict,
    Int,
    Path,
    Str,
    choice,
    default,
    list_of,
    optional,
    refused,
    required,
)
from trueup.ansible.modules.module import Module
from trueup.model.diagnostics import TrueupError
from trueup.resources.types.alternative import Alternative


class Alternatives(Module):
    """One of the programs that can stand behind a name such as `editor`."""

    name = required(Str)
    path = required(Path)
    link = optional(Path)
    priority = optional(Int)
    state = default(choice("absent", "auto", "present", "selected"), "selected")
    subcommands = default(list_of(Dict), [], "slaves")
    family = refused("name the program by its `path`")

    def run(self) -> None:
        if any(each.keys() != {"link", "name", "path"} for each in self.subcommands):
            raise TrueupError("each of 'subcommands' needs a name, a path and a link")
        wanted = {
            "path": self.path,
            "link": self.link,
            "ensure": "absent" if self.state == "absent" else "present",
            "priority": self.priority,
            "followers": [[each["link"], each["name"], each["path"]] for each in self.subcommands] or None,
            "choice": {"selected": self.path, "auto": "auto"}.get(self.state),
        }
        self.task.converge(Alternative.build(self.name, wanted))
