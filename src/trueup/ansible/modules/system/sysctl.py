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
from trueup.model.diagnostics import TrueupError
from trueup.resources.types.kernel_parameter import KernelParameter, require_accepted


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
        parameter = KernelParameter.build(name, {"value": value, "optional": self.ignoreerrors})
        # As in Ansible, a parameter that the kernel lacks never counts as set.
        stale = value is not None and (self.task.read(parameter).value or "").split() != value.split()
        if stale and self.sysctl_set:
            self.task.converge(parameter)
        if self.reload and (written or stale):
            load = ["sysctl", *["-e"] * self.ignoreerrors, "-p", self.sysctl_file]
            self.task.perform(f"{self.sysctl_file}: loaded", lambda: require_accepted(self.task.run(*load)))

    def _wanted(self) -> str | None:
        if self.state == "absent":
            return None
        value = (self.value or "").strip()
        if not value or not self.name.strip():
            raise TrueupError("'name' and 'value' are required, and cannot be empty")
        return "1" if value.lower() in TRUE_WORDS else "0" if value.lower() in FALSE_WORDS else value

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
