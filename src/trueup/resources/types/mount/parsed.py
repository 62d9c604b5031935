"""Entries of /etc/fstab, and mounting them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from trueup.facts.mount_table import parse_mounts, unescape
from trueup.host.commands import Command
from trueup.model.diagnostics import TrueupError
from trueup.resources.provider import Change, Failure
from trueup.resources.types.mount.declaration import Mount
from trueup.resources.types.records import Fields, RecordFile

_COLUMNS = ("device", "name", "fstype", "options", "dump", "pass")
_DEFAULTS = {"options": "defaults", "dump": "0", "pass": "0"}


class Fstab(RecordFile[Mount]):
    commands = ("mount", "umount")

    mount_table = "/proc/self/mounts"

    def parse(self, line: str) -> Fields | None:
        words = line.split()
        if len(words) < 3 or line.startswith("#"):
            return None
        fields = {**_DEFAULTS, **dict(zip(_COLUMNS, words))}
        return {**fields, "device": unescape(words[0]), "name": unescape(words[1]).rstrip("/") or "/"}

    def format(self, fields: Fields) -> str:
        complete = {
            **_DEFAULTS,
            **fields,
            "device": escape(fields["device"]),
            "name": escape(fields["name"]),
        }
        return "\t".join(complete[column] for column in _COLUMNS)

    def batches(self, resource: Mount) -> bool:
        return False

    def resolve(self, resource: Mount) -> Mount:
        """As in Puppet, `dump` and `pass` are 0 unless given, once anything about the mount is managed."""
        managed = resource.values.keys() & resource.properties.keys()
        return resource.but(**{"dump": "0", "pass": "0", **resource.values}) if managed else resource

    def lines_of(self, resource: Mount) -> dict[int, Fields]:
        """Swap areas share a name such as `none`, so the device says which of them is to go."""
        lines = super().lines_of(resource)
        if device := resource.values.get("only_device"):  # from another dialect
            return {number: fields for number, fields in lines.items() if _is_same(fields["device"], device)}
        if resource.is_absent() and resource.device and not resource.name.startswith("/"):
            return {number: fields for number, fields in lines.items() if fields["device"] == resource.device}
        return lines

    def state(self, resource: Mount, fields: Fields | None) -> Mount:
        found = super().state(resource, fields)
        if self.is_mounted(found):
            return found.but(ensure="mounted" if fields else "ghost")
        return found.but(ensure="unmounted" if fields else "absent")

    def is_mounted(self, mount: Mount) -> bool:
        with open(self.mount_table, encoding="utf-8", errors="surrogateescape") as table:
            paths = {entry.path for entry in parse_mounts(table.read())}
        # The plain name comes first, since resolving links would hang on a dead mount.
        return mount.name in paths or (mount.name.startswith("/") and os.path.realpath(mount.name) in paths)

    def write(self, changes: Sequence[Change[Mount]]) -> Iterator[Failure]:
        for change in changes:
            mount = change.wanted
            if mount.ensure in ("absent", "unmounted") and not _only_line(mount) and self.is_mounted(mount):
                self.unmount(mount)
            failures = list(super().write([change]))
            yield from failures
            if mount.ensure == "mounted" and not failures and not self.is_mounted(mount):
                self.mount(mount)

    def absorbs_refresh(self, change: Change[Mount]) -> bool:
        only_recorded = change.current.ensure == "ghost" and change.wanted.ensure == "defined"
        if only_recorded or _only_line(change.wanted):
            return True
        return change.current.ensure not in ("mounted", "ghost") or not self.is_mounted(change.wanted)

    def refresh(self, resource: Mount) -> None:
        if resource.fstype == "swap" or not self.is_mounted(resource):
            return
        if resource.remounts:
            self.mount(resource, "-o", "remount")
        else:
            self.unmount(resource)
            self.mount(resource)

    def mount(self, mount: Mount, *options: str) -> None:
        table = [] if mount.target == "/etc/fstab" else ["--fstab", mount.target]
        self._run(mount, "mount", *table, *options)

    def unmount(self, mount: Mount) -> None:
        self._run(mount, "umount")

    def _run(self, mount: Mount, *words: str) -> None:
        if not mount.name.startswith("/"):
            raise TrueupError(f"{mount.name!r} is no mount point, so it can only be 'defined' or 'absent'")
        self.context.run(Command([*words, mount.name], secret=bool(mount.sensitive))).check()

    def instances(self) -> Iterable[Mount]:
        """Only those in the file: purging must not unmount /proc."""
        return self.listing(Mount.build("/", {}))


def _only_line(mount: Mount) -> bool:
    """Other dialects edit the table without touching what is mounted."""
    return bool(mount.values.get("only_line"))


def _is_same(device: str, other: str) -> bool:
    if device.startswith("/dev/"):
        return os.path.realpath(device) == os.path.realpath(other)
    return device.rstrip("/") == other.rstrip("/")


def escape(text: str) -> str:
    return re.sub(r"[ \t\n]", lambda match: f"\\{ord(match[0]):03o}", text)
