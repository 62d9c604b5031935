"""The module `sysctl`."""

from __future__ import annotations

import re

from trueup.ansible.modules.arguments import (
    FALSE_WORDS,
    TRUE_WORDS,
    Bool,
    Path,
    Str,
    choice,
    default,
    flag,
    optional,
    required,
)
from trueup.ansible.modules.files.placing import lines_of, put_text, read_text
from trueup.ansible.modules.module import Module
from trueup.facts.machine import Machine
from trueup.model.diagnostics import TrueupError


class Sysctl(Module):
    """A kernel parameter, in a file and in the running kernel."""

    name = required(Str, "key")
    value = optional(Str, "val")
    state = default(choice("absent", "present"), "present")
    sysctl_file = default(Path, "/etc/sysctl.conf")
    reload = default(Bool, True)
    sysctl_set = flag()
    ignoreerrors = flag()

    def run(self) -> None:
        name, value = self.name.strip(), self._wanted()
        written = self._write(name, value)
        live = self._live(name)
        # As in Ansible, a parameter that the kernel lacks never counts as set.
        stale = value is not None and live.split() != value.split()
        if stale and self.sysctl_set:
            self.task.perform(f"{name} set to '{value}'", lambda: self._sysctl("-w", f"{name}={value}"))
        if self.reload and (written or stale):
            self.task.perform(f"{self.sysctl_file}: loaded", lambda: self._sysctl("-p", self.sysctl_file))

    def _wanted(self) -> str | None:
        if self.state == "absent":
            return None
        value = (self.value or "").strip()
        if not value or not self.name.strip():
            raise TrueupError("'name' and 'value' are required, and cannot be empty")
        return "1" if value.lower() in TRUE_WORDS else "0" if value.lower() in FALSE_WORDS else value

    def _live(self, name: str) -> str:
        dotted = "/" not in name.partition(".")[0]
        return Machine().text("/proc/sys/" + (name.translate(str.maketrans("./", "/.")) if dotted else name))

    def _write(self, name: str, value: str | None) -> bool:
        """As in Ansible, a change also takes the spaces out of the other settings."""
        lines, current = [], None
        for line in map(str.strip, lines_of(read_text(self.task, self.sysctl_file))):
            setting = re.fullmatch(r"([^#;=][^=]*?)\s*=\s*(.*)", line)
            if setting and setting[1] == name:
                lines += [f"{name}={value}"] if value is not None and current is None else []
                current = setting[2]
            else:
                lines.append(f"{setting[1]}={setting[2]}" if setting else line)
        if current is None:
            lines.append(f"{name}={value}")
        return current != value and put_text(
            self.task, self.sysctl_file, "".join(f"{line}\n" for line in lines)
        )

    def _sysctl(self, *arguments: str) -> None:
        done = self.task.run("sysctl", *["-e"] * self.ignoreerrors, *arguments).check()
        if re.search(
            r'(?m)^sysctl: setting key "[^"]+": (Invalid argument|Read-only file system)$', done.stderr
        ):
            raise TrueupError(done.stderr.strip())
