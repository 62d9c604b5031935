"""The module `sudoers`."""

from __future__ import annotations

import os

from trueup.ansible.modules.arguments import (
    Bool,
    Path,
    Str,
    Strings,
    choice,
    default,
    flag,
    optional,
    required,
)
from trueup.ansible.modules.files.placing import Access, put_text, remove
from trueup.ansible.modules.module import Module


class Sudoers(Module):
    """A file of /etc/sudoers.d that holds one rule."""

    name = required(Str)
    state = default(choice("absent", "present"), "present")
    user = optional(Str)
    group = optional(Str)
    commands = optional(Strings)
    host = default(Str, "ALL")
    runas = optional(Str)
    noexec = flag()
    nopassword = default(Bool, True)
    setenv = flag()
    sudoers_path = default(Path, "/etc/sudoers.d")
    validation = default(choice("absent", "detect", "required"), "detect")
    exclusive = (("user", "group"),)

    def run(self) -> None:
        path = os.path.join(self.sudoers_path, self.name)
        if self.state == "absent":
            remove(self.task, path)
            return
        self.need_one_of("user", "group")
        self.need_one_of("commands")
        rule = self._rule()
        if self.validation == "required" or (self.validation == "detect" and self.task.which("visudo")):
            self.task.run("visudo", "-c", "-f", "-", stdin=rule.encode()).check()
        put_text(self.task, path, rule, Access(0o440))

    def _rule(self) -> str:
        tags = {"NOEXEC:": self.noexec, "NOPASSWD:": self.nopassword, "SETENV:": self.setenv}
        terms = ("" if self.runas is None else f"({self.runas})") + "".join(filter(tags.get, tags))
        return f"{self.user or f'%{self.group}'} {self.host}={terms} {', '.join(self.commands or ())}\n"
