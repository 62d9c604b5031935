"""The module `acl`."""

from __future__ import annotations

import os

from trueup.ansible.modules.arguments import (
    Bool,
    Path,
    Str,
    choice,
    default,
    flag,
    optional,
    refused,
    required,
)
from trueup.ansible.modules.module import Module
from trueup.model.diagnostics import TrueupError
from trueup.resources.triggers import PathChanged

_MASK_OPTIONS = {"default": [], "mask": ["--mask"], "no_mask": ["--no-mask"]}


class Acl(Module):
    """An entry of a file's POSIX access control list. With `recursive`, every file is checked."""

    path = required(Path, "name")
    state = default(choice("absent", "present", "query"), "query")
    entry = optional(Str)
    etype = optional(choice("group", "mask", "other", "user"))
    entity = default(Str, "")
    permissions = optional(Str)
    default_ = flag()
    recursive = flag("recurse")
    follow = default(Bool, True)
    recalculate_mask = default(choice(*_MASK_OPTIONS), "default")
    use_nfsv4_acls = refused("use nfs4_setfacl in a command", unless=False)
    exclusive = (("entry", "etype"), ("entry", "entity"), ("entry", "permissions"))

    def run(self) -> None:
        if not os.path.exists(self.path):
            raise TrueupError(f"{self.path} does not exist")
        inherited = self.default_ or (self.entry or "").lower().startswith("d")
        scope = (
            ["--default"] * inherited + ["--recursive"] * self.recursive + ["--physical"] * (not self.follow)
        )
        if self.state != "query":
            self._set(scope)
        shown = self.task.run("getfacl", "--absolute-names", "--omit-header", *scope, "--", self.path).check()
        self.result["acl"] = shown.stdout.strip().splitlines()

    def _set(self, scope: list[str]) -> None:
        self.need_one_of("entry", "etype")
        self.task.watch(PathChanged(os.path.abspath(self.path), recursive=self.recursive))
        entry = self.entry or ":".join([str(self.etype), self.entity, *filter(None, [self.permissions])])
        if entry.lower().startswith("d"):
            entry = entry.partition(":")[2]
        verb = "--modify" if self.state == "present" else "--remove"
        words = [*scope, *_MASK_OPTIONS[self.recalculate_mask], f"{verb}={entry}", "--", self.path]
        foreseen = self.task.run("setfacl", "--test", *words).check().stdout.splitlines()
        if not all(line.endswith("*,*") for line in foreseen):  # which stands for two unchanged lists
            self.task.execute(f"{self.path}: {entry} is {self.state}", "setfacl", *words)
