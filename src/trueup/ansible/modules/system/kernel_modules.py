"""The modules `modprobe` and `kernel_blacklist`."""

from __future__ import annotations

import glob
import os
import re
import shlex

from trueup.ansible.modules.arguments import Path, Str, choice, default, required
from trueup.ansible.modules.files.placing import lines_of, put_text, read_text
from trueup.ansible.modules.module import Module
from trueup.facts.machine import Machine

_AT_BOOT = "/etc/modules-load.d"
_OPTIONS = "/etc/modprobe.d"


class Modprobe(Module):
    """A module of the kernel: whether it is loaded, and with `persistent`, whether it is at boot."""

    name = required(Str)
    state = default(choice("absent", "present"), "present")
    params = default(Str, "")
    persistent = default(choice("absent", "disabled", "present"), "disabled")

    def run(self) -> None:
        name = self.name
        self.result.update(name=name, params=self.params, state=self.state)
        if self._is_loaded() != (self.state == "present"):
            if self.state == "present":
                self.task.execute(f"{name}: loaded", "modprobe", "--", name, *shlex.split(self.params))
            else:
                self.task.execute(f"{name}: unloaded", "modprobe", "--remove", "--", name)
        if self.persistent != "disabled":
            kept, own = self.persistent == "present", re.escape(name)
            options = [f"options {name} {each}" for each in self.params.split()]
            self._keep(_AT_BOOT, own, [name] if kept else [])
            self._keep(_OPTIONS, rf"options {own} \w+=\S+", options if kept else [])

    def _is_loaded(self) -> bool:
        machine = Machine()
        loaded = re.findall(r"(?m)^\S+", machine.text("/proc/modules"))
        built_in = re.findall(
            r"([^/]+)\.ko", machine.text(f"/lib/modules/{os.uname().release}/modules.builtin")
        )
        return self.name.replace("-", "_") in (name.replace("-", "_") for name in (*loaded, *built_in))

    def _keep(self, folder: str, kind: str, wanted: list[str]) -> None:
        """Unless the folder's lines of this kind are those wanted, they give way to the module's own file."""
        pattern = re.compile(rf"(?m)^ *({kind}) *(?:[#;].*)?$")
        paths = filter(os.path.isfile, sorted(glob.glob(f"{glob.escape(folder)}/*")))
        texts = {path: read_text(self.task, path) or "" for path in paths}
        if {line for text in texts.values() for line in pattern.findall(text)} == set(wanted):
            return
        edited = {path: pattern.sub(r"#\g<0>", text) for path, text in texts.items() if pattern.search(text)}
        if wanted:
            edited[f"{folder}/{self.name}.conf"] = "".join(f"{line}\n" for line in wanted)
        for path, text in edited.items():
            put_text(self.task, path, text)


class KernelBlacklist(Module):
    """Keeps a module of the kernel from being loaded by itself."""

    name = required(Str)
    state = default(choice("absent", "present"), "present")
    blacklist_file = default(Path, f"{_OPTIONS}/blacklist-ansible.conf")

    def run(self) -> None:
        self.result.update(name=self.name, state=self.state, filename=self.blacklist_file)
        lines = [line.rstrip() for line in lines_of(read_text(self.task, self.blacklist_file))]
        others = [line for line in lines if line.split() != ["blacklist", self.name]]
        if (others != lines) != (self.state == "present"):
            others += [f"blacklist {self.name}"] if self.state == "present" else []
            put_text(self.task, self.blacklist_file, "".join(f"{line}\n" for line in others))
