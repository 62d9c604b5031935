"""The module `mount`."""

from __future__ import annotations

import os
import re

from trueup.ansible.modules.arguments import Bool, Path, Str, choice, default, flag, optional, required
from trueup.ansible.modules.files.lineinfile import insert
from trueup.ansible.modules.files.placing import lines_of, make_directories, put, read_text
from trueup.ansible.modules.module import Module
from trueup.model.diagnostics import TrueupError
from trueup.resources.types.mount.declaration import Mount
from trueup.resources.types.mount.parsed import Fstab, escape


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
        if not self.path:  # which would stand for the root
            raise TrueupError("'path' is empty")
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
        changed = after != before and self._store(after, before, backup=self.backup)
        try:
            if self.state == "mounted" and not self._is_mounted():
                make_directories(self.task, self.path)
                self._mount("mounted")
            elif self.state == "mounted" and changed:
                self._mount("remounted", "-o", "remount")
        except TrueupError:
            self._store(before, after)
            raise

    def _store(self, table: str, former: str, *, backup: bool = False) -> bool:
        """A diff would show the passwords of the shares on the lines nearby."""
        secret = bool(re.search(r"[\s,](pass|password2?|secret)=", table + former))
        return put(
            self.task, self.fstab, table.encode(errors="surrogateescape"), backup=backup, secret=secret
        )

    def _edit(self, table: str) -> str:
        """The line is Ansible's: with spaces between its fields, where Puppet has tabs."""
        options = self.opts if self.boot else f"{self.opts},noauto"
        fields = (self.src or "", self.path, self.fstype or "", options, self.dump, self.passno)
        entry = " ".join(map(escape, fields)) + "\n" if self.state in ("mounted", "present") else ""
        lines, found = lines_of(table), False
        for number, line in enumerate(lines):
            current = self._fstab.parse(re.sub(r"(^|\s)#.*", "", line))
            if current is None or current["name"] != self._resource.name:
                continue
            # Swap areas all have the mount point `none`, so their devices tell them apart.
            if self.path != "none" or self.src in (None, current["device"]):
                found = True
                lines[number] = line if current == self._fstab.parse(entry) else entry
        if entry and not found:
            insert(lines, len(lines), entry)
        return "".join(lines)

    @property
    def _fstab(self) -> Fstab:
        return Fstab(self.task.driver.context)

    @property
    def _resource(self) -> Mount:
        return Mount.build(self.path, {}).but(target=self.fstab)

    def _is_mounted(self) -> bool:
        return self._fstab.is_mounted(self._resource)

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
        self.task.perform(f"{self.path}: {deed}", lambda: self._fstab.mount(self._resource, *options))

    def _unmount(self) -> None:
        if self._is_mounted():
            self.task.perform(f"{self.path}: unmounted", lambda: self._fstab.unmount(self._resource))
