"""The resources `sysctl` and `kernel_module`."""

from __future__ import annotations

import os
import re

from trueup.chef.declarations import Prop, spelled
from trueup.chef.resources.adapter import Adapter, flag, listed, text_of
from trueup.facts.machine import Machine
from trueup.host.commands import which
from trueup.model.diagnostics import TrueupError
from trueup.resources.types.kernel_parameter import KernelParameter


class Sysctl(Adapter):
    """A kernel parameter, in the running kernel and in a file with the name that Chef gives it."""

    default_action = "apply"

    key = Prop("String", "Its name.", name_property=True)
    value = Prop("String Integer Float Array", "Its value.", required=("apply",))
    comment = Prop("String Array", "Lines to go above it.", default=[])
    conf_dir = Prop("String", "Where the file is.", default="/etc/sysctl.d")
    ignore_error = flag("Whether the kernel may lack it.")

    def action_apply(self) -> None:
        """Sets it."""
        value = " ".join(map(spelled, listed(self.value)))
        parameter = KernelParameter.build(self.key, {"value": value})
        if not self.ignore_error or self.job.read(parameter).value is not None:
            self.job.converge([parameter])
        comments = [f"# {line.strip()}" for line in listed(self.comment)]
        self.make_directories(self.conf_dir)
        self.put(self._path(), text_of(*comments, f"{self.key} = {value}"))

    def action_remove(self) -> None:
        """Removes the file. The kernel keeps the value until it is booted again."""
        self.remove(self._path())

    def _path(self) -> str:
        return f"{self.conf_dir}/99-chef-{self.key.replace('/', '.')}.conf"


class KernelModule(Adapter):
    """A module of the kernel. After a change to what is loaded at boot, the initramfs is made again."""

    default_action = "install"

    modname = Prop("String", "Its name.", name_property=True)
    options = Prop("Array", "Its parameters.")
    load_dir = Prop("String", "Where modules to load at boot are listed.", default="/etc/modules-load.d")
    unload_dir = Prop("String", "Where modprobe's settings are.", default="/etc/modprobe.d")

    def action_install(self) -> None:
        """Loads it, now and at boot."""
        name, changed = self._name(), self.remove(self._setting("disable"))
        if self.options is not None:
            self._write(self._setting("options"), f"options {name} {' '.join(map(spelled, self.options))}\n")
        self.action_load()
        self._rebuild_if(self._write(f"{self.load_dir}/{name}.conf", f"{name}\n") or changed)

    def action_uninstall(self) -> None:
        """Unloads it, and removes what `:install` and `:blacklist` wrote."""
        paths = (f"{self.load_dir}/{self._name()}.conf", self._setting("blacklist"), self._setting("options"))
        self._rebuild_if(any(list(map(self.remove, paths))))
        self.action_unload()

    def action_blacklist(self) -> None:
        """Unloads it, and keeps it from being loaded automatically."""
        self._rebuild_if(self._write(self._setting("blacklist"), f"blacklist {self._name()}"))
        self.action_unload()

    def action_disable(self) -> None:
        """Unloads it, and keeps it from being loaded at all."""
        self._rebuild_if(self._write(self._setting("disable"), f"install {self._name()} /bin/false"))
        self.action_unload()

    def action_enable(self) -> None:
        """Undoes `:disable`."""
        self._rebuild_if(self.remove(self._setting("disable")))

    def action_load(self) -> None:
        """Loads it now."""
        built_in = os.path.isdir(f"/sys/module/{self._name().replace('-', '_')}")
        if not (built_in or self._is_loaded()):
            self.change("loaded", "modprobe", self._name())

    def action_unload(self) -> None:
        """Unloads it now."""
        if self._is_loaded():
            self.change("unloaded", "modprobe", "--remove", self._name())

    def _name(self) -> str:
        if not re.fullmatch(r"\w[\w.-]*", self.modname):
            raise TrueupError(f"{self.modname!r} is not the name of a module")
        return str(self.modname)

    def _setting(self, kind: str) -> str:
        return f"{self.unload_dir}/{kind}_{self._name()}.conf"

    def _write(self, path: str, text: str) -> bool:
        self.make_directories(os.path.dirname(path))
        return self.put(path, text)

    def _is_loaded(self) -> bool:
        return f"\n{self._name().replace('-', '_')} " in "\n" + Machine().text("/proc/modules")

    def _rebuild_if(self, changed: bool) -> None:
        argv = ["update-initramfs", "-u"] if self.is_in_family("debian") else ["dracut", "-f"]
        if changed and which(argv[0]):
            self.change("initramfs made again", *argv)
