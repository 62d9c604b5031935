"""The module `alternatives`."""

from __future__ import annotations

import os
import re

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
from trueup.resources.triggers import PathChanged

_USUAL_PRIORITY = 50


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
        self.task.watch(PathChanged(f"/etc/alternatives/{self.name}"))
        shown = self._display()
        offered = re.search(
            rf"(?m)^{re.escape(self.path)} - .*priority (-?\d+)\n((?:\s+(?:slave|follower) .*\n)*)", shown
        )
        if self.state == "absent":
            if offered:
                self._change("removed", "--remove", self.name, self.path)
            return
        followers = {str(each.get("name")): each.get("path") for each in self.subcommands}
        if (
            not offered
            or self.priority not in (None, int(offered[1]))
            or (followers and followers != dict(re.findall(r"(\S+): (\S+)", offered[2])))
        ):
            self._install(shown, int(offered[1]) if offered else _USUAL_PRIORITY)
        if self.state == "selected" and f"currently points to {self.path}\n" not in shown:
            self._change("selected", "--set", self.name, self.path)
        elif self.state == "auto" and "manual" in shown.partition("\n")[0].removeprefix(self.name):
            self._change("left to priorities", "--auto", self.name)

    def _display(self) -> str:
        return self.task.run("update-alternatives", "--display", self.name).stdout

    def _install(self, shown: str, current_priority: int) -> None:
        link = self.link or next(iter(re.findall(rf"link {re.escape(self.name)} is (.+)", shown)), None)
        if link is None:
            raise TrueupError(f"{self.name} is new, so it needs a 'link'")
        if not os.path.exists(self.path):
            raise TrueupError(f"{self.path} does not exist")
        words = [
            link,
            self.name,
            self.path,
            str(current_priority if self.priority is None else self.priority),
        ]
        for each in self.subcommands:
            if each.keys() != {"link", "name", "path"}:
                raise TrueupError("each of 'subcommands' needs a name, a path and a link")
            words += ["--slave", each["link"], each["name"], each["path"]]
        self._change("installed", "--install", *words)

    def _change(self, deed: str, *arguments: str) -> None:
        self.task.execute(f"{self.path}: {deed}", "update-alternatives", *arguments)
