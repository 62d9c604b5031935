"""Modules for what dpkg remembers about a package."""

from __future__ import annotations

import re

from trueup.ansible.modules.arguments import Raw, Str, choice, flag, optional, required
from trueup.ansible.modules.module import Module
from trueup.model.diagnostics import TrueupError
from trueup.resources.triggers import PathChanged
from trueup.resources.types.package.declaration import Package

_TYPES = "boolean error multiselect note password seen select string text title"


class Debconf(Module):
    """An answer to a package's question."""

    name = required(Str, "pkg")
    question = optional(Str, "selection", "setting")
    vtype = optional(choice(*_TYPES.split()))
    value = optional(Raw, "answer")
    unseen = flag()

    def run(self) -> None:
        shown = self.task.run("debconf-show", self.name).check().stdout
        answers = dict(re.findall(r"(?m)^[* ] ([^:]+): ?(.*)", shown))
        self.result.update(current=answers, msg="")
        if self.question is None:
            return
        self.need_one_of("vtype")
        self.need_one_of("value")
        self.task.watch(PathChanged("/var/cache/debconf/config.dat"))
        wanted, previous = self._wanted(), answers.get(self.question)
        if previous is None or self._comparable(self._stored(previous)) != self._comparable(wanted):
            line = f"{self.name} {self.question} {self.vtype} {wanted}\n".encode()
            self.task.execute(
                f"{self.question}: answered", "debconf-set-selections", *["-u"] * self.unseen, stdin=line
            )
            current = {self.question: self.task.redactor.clean(wanted)}
            self.result.update(current=current, previous={self.question: previous or ""})

    def _wanted(self) -> str:
        text = ", ".join(sorted(map(str, self.value))) if isinstance(self.value, list) else str(self.value)
        if self.vtype == "password":
            self.task.redactor.learn(text)
        if "\n" in text.rstrip("\n"):
            raise TrueupError("'value' must be one line")
        return text.lower() if self.vtype == "boolean" else text.rstrip("\n")

    def _stored(self, shown: str) -> str:
        if self.vtype != "password":
            return shown
        answer = self.task.run("debconf-communicate", stdin=f"GET {self.question}\n".encode()).stdout
        return answer.rstrip("\n").partition(" ")[2]

    def _comparable(self, answer: str) -> list[str]:
        return sorted(map(str.strip, answer.split(","))) if self.vtype == "multiselect" else [answer]


class DpkgSelections(Module):
    """Holds an installed package back from upgrades, or lets it go."""

    name = required(Str)
    selection = required(choice("hold", "install"))

    def run(self) -> None:
        mark = "hold" if self.selection == "hold" else "none"
        package = Package.build(self.name, {"provider": "dpkg", "mark": mark})
        found = self.task.read(package)
        if found.is_absent():
            raise TrueupError(f"{self.name} is not installed")
        self.result.update(before="hold" if found.mark == "hold" else "install", after=self.selection)
        self.task.converge(package)
