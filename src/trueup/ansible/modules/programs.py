"""Modules that ask one program how things stand, and have it change them."""

from __future__ import annotations

import os
import shlex

from trueup.ansible.modules.arguments import (
    Dict,
    Int,
    Path,
    Str,
    Strings,
    choice,
    default,
    flag,
    needless,
    optional,
    required,
)
from trueup.ansible.modules.module import Module
from trueup.host.commands import Command, Completed
from trueup.model.diagnostics import TrueupError
from trueup.resources.triggers import PathChanged

_APACHE = "/etc/apache2"
_BY_LINKS = "The links in mods-enabled say what is enabled."


class Apache2Module(Module):
    """A module of Debian's Apache, by a2enmod and a2dismod."""

    name = required(Str)
    state = default(choice("absent", "present"), "present")
    force = flag()
    identifier = needless(_BY_LINKS)
    ignore_configcheck = needless(_BY_LINKS)
    warn_mpm_absent = needless(_BY_LINKS)

    def run(self) -> None:
        if not os.path.isdir(f"{_APACHE}/mods-available"):
            raise TrueupError(f"there is no {_APACHE}/mods-available", hint="this needs Debian's apache2")
        present, link = self.state == "present", f"{_APACHE}/mods-enabled/{self.name}.load"
        deed = f"Module {self.name} {'enabled' if present else 'disabled'}"
        self.result["result"] = deed
        self.task.watch(PathChanged(link))
        if os.path.exists(link) == present or (present and self._is_built_in()):
            return
        self.task.execute(deed, *(["a2enmod"] if present else ["a2dismod", *["-f"] * self.force]), self.name)
        if not self.task.check and os.path.exists(link) != present:
            raise TrueupError(
                f"{self.name} is still not {self.state}: {self.task.last_run.popitem()[1].stdout}"
            )

    def _is_built_in(self) -> bool:
        return f"mod_{self.name}.c" in self.task.run("apache2", "-l").stdout.split()


class GitConfig(Module):
    """A setting of git's."""

    name = required(Str)
    value = optional(Str)
    state = default(choice("absent", "present"), "present")
    scope = default(choice("file", "global", "local", "system"), "system")
    repo = optional(Path)
    file = optional(Path)
    add_mode = default(choice("add", "replace-all"), "replace-all")

    def run(self) -> None:
        if self.scope in ("file", "local"):
            self.need_one_of("file" if self.scope == "file" else "repo")
        where = ["-C", str(self.repo)] if self.scope == "local" else []
        git = [
            "git",
            *where,
            "config",
            "--includes",
            f"--file={self.file}" if self.scope == "file" else f"--{self.scope}",
        ]
        found = self.task.run(*git, "--null", "--get-all", "--", self.name)
        values = [] if found.status == 1 else found.check().stdout.split("\0")[:-1]
        if self.state == "absent":
            if values:
                self.task.execute(f"{self.name}: unset", *git, "--unset-all", "--", self.name)
            return
        self.need_one_of("value")
        if self.value not in values or (values[1:] and self.add_mode != "add"):
            self.task.execute(
                f"{self.name}: set", *git, f"--{self.add_mode}", "--", self.name, str(self.value)
            )


class Make(Module):
    """Builds targets, unless make finds them up to date. Even asking runs a Makefile's code."""

    chdir = required(Path)
    target = optional(Str)
    targets = optional(Strings)
    params = default(Dict, {})
    file = optional(Path)
    jobs = optional(Int)
    make = default(Path, "make")
    exclusive = (("target", "targets"),)
    checks = False

    def run(self) -> None:
        options = [
            word
            for option, value in (("-j", self.jobs), ("-f", self.file))
            if value
            for word in (option, str(value))
        ]
        variables = [name if value is None else f"{name}={value}" for name, value in self.params.items()]
        argv = [self.make, *options, *([self.target] if self.target else self.targets or ()), *variables]
        self.result.update(self.values, command=shlex.join(argv))
        if not self._make([*argv, "--question"]).ok:
            self.task.perform("built", lambda: self._make(argv).check())

    def _make(self, argv: list[str]) -> Completed:
        done = self.task.run_command(Command(argv, None, cwd=self.chdir, keep_locale=True))
        self.result.update(stdout=done.stdout.rstrip("\r\n"), stderr=done.stderr.rstrip("\r\n"))
        return done
