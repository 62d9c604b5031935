"""The module `selinux`."""

from __future__ import annotations

import os
import re

from trueup.ansible.modules.arguments import Path, Str, choice, default, optional, refused, required
from trueup.ansible.modules.files.placing import put_text, read_text
from trueup.ansible.modules.module import Module
from trueup.model.diagnostics import TrueupError


class Selinux(Module):
    """SELinux's mode and policy. Turning it on or off takes a reboot, which the result then asks for."""

    state = required(choice("disabled", "enforcing", "permissive"))
    policy = optional(Str)
    configfile = default(Path, "/etc/selinux/config", "conf", "file")
    update_kernel_param = refused("use grubby in a command", unless=False)

    def run(self) -> None:
        if self.state != "disabled":
            self.need_one_of("policy")
        self._configure()
        running = self.task.facts["os"]["selinux"].get("current_mode", "disabled")
        mode = "enforcing" if self.state == "enforcing" else "permissive"
        if running not in ("disabled", mode):
            self.task.execute(f"SELinux is {mode}", "setenforce", mode)
        reboot = (running == "disabled") != (self.state == "disabled")
        if reboot:
            self.task.warn(f"SELinux will be {self.state} only after a reboot")
        self.result.update(self.values, reboot_required=reboot)

    def _configure(self) -> None:
        before = text = read_text(self.task, self.configfile)
        if text is None:
            raise TrueupError(f"{self.configfile} does not exist", hint="install an SELinux policy")
        settings = {"SELINUX": self.state, "SELINUXTYPE": self.policy}
        for name, value in settings.items():
            line = f"{name}={value}"
            if value is None or re.search(rf"(?m)^{re.escape(line)}\s*$", text):
                continue
            if name == "SELINUXTYPE" and not os.path.exists(f"/etc/selinux/{value}/policy"):
                raise TrueupError(f"there is no policy {value} in /etc/selinux")
            text, count = re.subn(rf"(?m)^{name}=.*", line, text)
            text = text if count else text.removesuffix("\n") + f"\n{line}\n"
        if text != before:
            put_text(self.task, self.configfile, text)
