"""The resource `mount`."""

from __future__ import annotations

import os

from trueup.chef.declarations import Prop
from trueup.chef.resources.adapter import (
    Adapter,
    flag,
    is_supported,
    separated,
    supports_property,
    windows_only,
)
from trueup.resources.types.mount import declaration


class Mount(Adapter):
    """A file system, and its line in /etc/fstab."""

    default_action = "mount"

    mount_point = Prop("String", "Where it is mounted.", name_property=True)
    device = Prop("String", "What is mounted.", required=("mount", "enable"))
    device_type = Prop(
        "String Symbol", "What `device` is.", default="device", equal_to=("device", "label", "uuid")
    )
    fstype = Prop("String", "The file system's type.", default="auto")
    options = Prop("String Array", "The mount options.", default=["defaults"])
    dump = Prop("Integer false", "Whether dump(8) backs it up.", default=0)
    pass_ = Prop("Integer false", "The order in which it is checked at boot.", default=2)
    supports = supports_property("With `remount`, it is remounted without being unmounted.")
    enabled = flag("No effect, as in Chef: use `:enable`.")
    fsck_device = Prop("String", "No effect, as in Chef on Linux.")
    username = windows_only()
    password = windows_only()
    domain = windows_only()

    def action_mount(self) -> None:
        """Mounts it, unless something is mounted there."""
        if not self._is_mounted():
            self._mount()

    def action_umount(self) -> None:
        """Unmounts it, unless what is mounted there is not `device`."""
        if self._is_device_mounted():
            self.change("unmounted", "umount", "--", self.mount_point)

    def action_unmount(self) -> None:
        """The same as `:umount`."""
        self.action_umount()

    def action_remount(self) -> None:
        """Mounts it again, if it is mounted."""
        if not self._is_device_mounted():
            return
        if is_supported("remount", self.supports):
            self.change(
                "remounted", "mount", "-o", f"remount,{self._options()}", "--target", self.mount_point
            )
        else:
            self.action_umount()
            self._mount()

    def action_enable(self) -> None:
        """Writes its line, in the place of any other for that directory."""
        fields = {"device": self._source(), "fstype": self.fstype or "auto", "options": self._options()}
        order = {"dump": str(self.dump or 0), "pass": str(self.job.value("pass") or 0)}
        line = self._line(ensure="defined", **fields, **order)
        is_shared = not self.mount_point.startswith("/")  # as all swap areas share `none`
        self.job.converge([line.but(only_device=self._source()) if is_shared else line])

    def action_disable(self) -> None:
        """Removes its line, unless that is of another `device`."""
        line = self._line(ensure="absent").but(only_device=self.device and self._source())
        if self.job.read(line).ensure in ("mounted", "unmounted"):
            self.job.converge([line], watch=False)

    def _line(self, **values: str) -> declaration.Mount:
        return declaration.Mount.build(self.mount_point, values).but(only_line=True)

    def _is_mounted(self) -> bool:
        return self.job.read(self._line()).ensure in ("mounted", "ghost")

    def _is_device_mounted(self) -> bool:
        if not self._is_mounted():
            return False
        if not self.device or os.path.isdir(self.device) or os.path.isfile(self.device):
            return True  # the kernel's table does not name the source of a bind or a loop mount
        return self.ask("findmnt", "--source", self._source(), "--mountpoint", self.mount_point).ok

    def _source(self) -> str:
        return (
            str(self.device) if self.device_type == "device" else f"{self.device_type.upper()}={self.device}"
        )

    def _options(self) -> str:
        return ",".join(separated(self.options)) or "defaults"

    def _mount(self) -> None:
        options = ["-t", self.fstype or "auto", "-o", self._options()]
        self.change("mounted", "mount", *options, "--source", self._source(), "--target", self.mount_point)
