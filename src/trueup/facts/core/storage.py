"""Disks, partitions and mounted file systems."""

from __future__ import annotations

import os
import re
import time
from functools import partial

from trueup.facts.collection import Facts
from trueup.facts.core.shapes import Fact, known, percentage, sized
from trueup.facts.deadline import Attempt, Overdue
from trueup.facts.machine import Machine
from trueup.facts.mount_table import Mounted, parse_mounts
from trueup.model.diagnostics import Diagnostic

_SECTOR = 512


def filesystems(machine: Machine, facts: Facts) -> str:
    rows = (line.split() for line in machine.text("/proc/filesystems").splitlines())
    return ",".join(sorted(row[0] for row in rows if len(row) == 1 and row[0] != "fuseblk"))


def disks(machine: Machine, facts: Facts) -> Fact:
    blocks = {name: f"/sys/block/{name}" for name in machine.children("/sys/block")}
    return {name: _disk(machine, path) for name, path in blocks.items() if machine.exists(f"{path}/device")}


def _disk(machine: Machine, block: str) -> Fact:
    udev = _udev_properties(machine, block)
    serials = (
        udev.get(key) for key in ("SCSI_IDENT_SERIAL", "ID_SCSI_SERIAL", "ID_SERIAL_SHORT", "ID_SERIAL")
    )
    return known(
        model=machine.text(f"{block}/device/model"),
        serial=next(filter(None, serials), None) or machine.text(f"{block}/device/serial"),
        **_size(machine, block),
        type={"0": "ssd", "1": "hdd"}.get(machine.text(f"{block}/queue/rotational")),
        vendor=machine.text(f"{block}/device/vendor"),
        wwn=udev.get("ID_WWN_WITH_EXTENSION") or udev.get("ID_WWN"),
    )


def partitions(machine: Machine, facts: Facts) -> Fact:
    first_mounts = {mount.device: mount.path for mount in reversed(_mounts(machine))}
    return {
        device: _partition(machine, block, first_mounts.get(device))
        for device, block in _partition_blocks(machine).items()
    }


def _partition_blocks(machine: Machine) -> dict[str, str]:
    """The folder in /sys of each partition, mapped device and loop device, by its path in /dev."""
    blocks = {}
    for name in machine.children("/sys/block"):
        block = f"/sys/block/{name}"
        if machine.exists(f"{block}/device"):
            parts = (part for part in machine.children(block) if part.startswith(name))
            blocks.update({f"/dev/{part}": f"{block}/{part}" for part in parts})
        elif mapped := machine.text(f"{block}/dm/name"):
            blocks[f"/dev/mapper/{mapped}"] = block
        elif machine.exists(f"{block}/loop"):
            blocks[f"/dev/{name}"] = block
    return blocks


def _partition(machine: Machine, block: str, mount: str | None) -> Fact:
    udev = _udev_properties(machine, block)
    return known(
        backing_file=machine.text(f"{block}/loop/backing_file"),
        filesystem=udev.get("ID_FS_TYPE"),
        label=udev.get("ID_FS_LABEL_ENC"),
        mount=mount,
        partlabel=udev.get("ID_PART_ENTRY_NAME"),
        parttype=udev.get("ID_PART_ENTRY_TYPE"),
        partuuid=udev.get("ID_PART_ENTRY_UUID"),
        **_size(machine, block),
        uuid=udev.get("ID_FS_UUID_ENC"),
    )


def _size(machine: Machine, block: str) -> Fact:
    return sized("size", (machine.number(f"{block}/size") or 0) * _SECTOR)


def _udev_properties(machine: Machine, block: str) -> dict[str, str]:
    """What udev found when it probed the device, which is also where `lsblk` looks."""
    record = machine.settings(f"/run/udev/data/b{machine.text(f'{block}/dev')}")
    return {
        key.removeprefix("E:"): re.sub(r"\\x([0-7][0-9a-f])", lambda match: chr(int(match[1], 16)), value)
        for key, value in record.items()
    }


def mountpoints(machine: Machine, facts: Facts) -> Fact:
    mounts = {mount.path: mount for mount in _mounts(machine)}
    # All at once, so that any number of dead mounts cost one wait and lose only their own sizes.
    attempts = {path: Attempt(partial(os.statvfs, machine.path(path))) for path in mounts}
    deadline = time.monotonic() + facts.time_limit / 3
    described = {}
    for path, mount in mounts.items():
        described[path] = {"device": mount.device, "filesystem": mount.filesystem, "options": mount.options}
        try:
            stats = attempts[path].result(deadline - time.monotonic())
        except Overdue:
            facts.warn(
                Diagnostic(f"the mount at {path} does not answer; its size is unknown", None, "warning")
            )
        except OSError:
            described[path].update(_space(0, 0, 0))
        else:
            blocks = (stats.f_blocks, stats.f_bavail, stats.f_blocks - stats.f_bfree)
            described[path].update(_space(*(count * stats.f_frsize for count in blocks)))
    return described


def _space(size: int, available: int, used: int) -> Fact:
    capacity = "100%" if not available else percentage(used, used + available) if used else "0%"
    return {
        **sized("available", available),
        "capacity": capacity,
        **sized("size", size),
        **sized("used", used),
    }


def _mounts(machine: Machine) -> list[Mounted]:
    return [
        mount._replace(device=_root_device(machine)) if mount.device == "/dev/root" else mount
        for mount in parse_mounts(machine.text("/proc/self/mounts"))
        if mount.filesystem == "tmpfs"
        or not (mount.filesystem == "autofs" or mount.path.startswith(("/proc", "/sys")))
    ]


def _root_device(machine: Machine) -> str:
    """The device that the kernel calls /dev/root."""
    argument = re.search(r"\broot=(\S+)", machine.text("/proc/cmdline"))
    if not argument:
        return "/dev/root"
    tag, _, value = argument[1].partition("=")
    link = machine.path(f"/dev/disk/by-{tag.lower()}/{value}")
    return f"/dev/{os.path.basename(os.readlink(link))}" if os.path.islink(link) else argument[1]
