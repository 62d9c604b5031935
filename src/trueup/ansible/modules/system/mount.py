"""The module `mount`."""

from __future__ import annotations

import os
import re

from trueup.ansible.modules.arguments import Bool, Path, Str, choice, default, flag, optional, required
from trueup.ansible.modules.files.lineinfile import insert
from trueup.ansible.modules.files.placing import lines_of, make_directories, put_text, read_text
from trueup.ansible.modules.module import Module
from trueup.model.diagnostics import TrueupError
from trueup.resources.types.mount.declaration import Mount


class MountPoint(Module):
    """A line of /etc/fstab, and whether it is mounted. If mounting fails, the line is taken back."""

    path = required(Path, "name")
    state = required(
        choice("absent", "absent_from_fstab", "ephemeral", "mounted", "present", "remounted", "unmounted")
    )
    src = optional(Path)
    fstype = optional(Str)
    opts = default(Str, "defaults")
    opts_no_log = flag()
    dump = default(Str, "0")
    passno = default(Str, "0")
    boot = default(Bool, True)
    fstab = default(Str, "/etc/fstab")
    backup = flag()

    def run(self) -> None:
        if self.state in ("ephemeral", "mounted", "present"):
            self.need_one_of("src")
            self.need_one_of("fstype")
        if self.opts_no_log:
            self.task.redactor.learn(self.opts)
        self.result.update({name: self.values[name] for name in ("src", "fstype", "dump", "passno", "fstab")})
        self.result.update(name=self.path, opts=self.task.redactor.clean(self.opts), backup_file="")
        self.result["boot"] = "yes" if self.boot else "no"
        if self.state == "remounted":
            self._mount("remounted", "-o", "remount" if self.opts == "defaults" else f"remount,{self.opts}")
        elif self.state == "unmounted":
            self._unmount()
        elif self.state == "ephemeral":
            self._mount_for_now()
        else:
            self._follow_table()

    def _follow_table(self) -> None:
        before = read_text(self.task, self.fstab) or ""
        after = self._edit(before)
        if after != before and self.state == "absent":
            self._unmount()
            if os.path.isdir(self.path):
                self.task.perform(f"{self.path}: removed", lambda: os.rmdir(self.path))
        changed = after != before and put_text(self.task, self.fstab, after, backup=self.backup)
        try:
            if self.state == "mounted" and not self._is_mounted():
                make_directories(self.task, self.path)
                self._mount("mounted")
            elif self.state == "mounted" and changed:
                self._mount("remounted", "-o", "remount")
        except TrueupError:
            put_text(self.task, self.fstab, before)
            raise

    def _edit(self, table: str) -> str:
        options = self.opts if self.boot else f"{self.opts},noauto"
        fields = (self.src or "", self.path, self.fstype or "", options, self.dump, self.passno)
        wanted = [re.sub(r"[ \t\n\\&]", lambda match: f"\\{ord(match[0]):03o}", field) for field in fields]
        entry = " ".join(wanted) + "\n" if self.state in ("mounted", "present") else ""
        lines, found = lines_of(table), False
        for number, line in enumerate(lines):
            words = line.partition("#")[0].split()
            # Swap areas all have the mount point `none`, so their devices tell them apart.
            if words[1:2] == [wanted[1]] and not (words[1] == "none" and self.src and words[0] != wanted[0]):
                found = True
                lines[number] = line if entry and [*words, "0", "0"][:6] == wanted else entry
        if entry and not found:
            insert(lines, len(lines), entry)
        return "".join(lines)

    def _is_mounted(self) -> bool:
        return self.task.read(Mount.build(self.path, {})).ensure in ("mounted", "ghost")

    def _mount_for_now(self) -> None:
        options = self.opts
        if self._is_mounted():
            source = self.task.run("findmnt", "--noheadings", "--output=SOURCE", "--mountpoint", self.path)
            if "bind" not in options.split(",") and self.src not in source.stdout.splitlines():
                raise TrueupError(f"something else is mounted at {self.path}")
            options = f"remount,{options}"
        make_directories(self.task, self.path)
        self._mount("mounted", "-t", str(self.fstype), "-o", options, "--source", str(self.src))

    def _mount(self, deed: str, *options: str) -> None:
        table = [] if self.fstab == "/etc/fstab" else ["--fstab", self.fstab]
        self.task.execute(f"{self.path}: {deed}", "mount", *table, *options, "--target", self.path)

    def _unmount(self) -> None:
        if self._is_mounted():
            self.task.execute(f"{self.path}: unmounted", "umount", "--", self.path)
