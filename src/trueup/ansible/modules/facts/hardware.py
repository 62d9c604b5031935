"""The facts about processors, memory, disks and firmware."""

from __future__ import annotations

import os

from trueup.ansible.modules.task import Task
from trueup.facts.core.hardware import parse_cpuinfo
from trueup.facts.machine import Machine
from trueup.model.values import Json

_FIRMWARE = {
    "bios_date": "bios.release_date",
    "bios_vendor": "bios.vendor",
    "bios_version": "bios.version",
    "board_asset_tag": "board.asset_tag",
    "board_name": "board.product",
    "board_serial": "board.serial_number",
    "board_vendor": "board.manufacturer",
    "chassis_asset_tag": "chassis.asset_tag",
    "form_factor": "chassis.type",
    "product_name": "product.name",
    "product_serial": "product.serial_number",
    "product_uuid": "product.uuid",
    "product_version": "product.version",
    "system_vendor": "manufacturer",
}


def describe(task: Task, machine: Machine) -> dict[str, Json]:
    facts = task.facts
    partitions = facts.get("partitions", {})
    return {
        **_processors(facts.get("processors", {}), machine),
        **_memory(machine),
        **{name: facts.value(f"dmi.{query}") or "NA" for name, query in _FIRMWARE.items()},
        "uptime_seconds": facts.value("system_uptime.seconds"),
        "devices": {name: _device(name, disk, partitions) for name, disk in facts.get("disks", {}).items()},
        "mounts": [
            _mount(path, mount, partitions)
            for path, mount in facts.get("mountpoints", {}).items()
            if mount["device"].startswith("/") or ":/" in mount["device"]
        ],
    }


def _processors(processors: Json, machine: Machine) -> dict[str, Json]:
    info = parse_cpuinfo(machine.text("/proc/cpuinfo"))
    columns = [info[name] for name in ("processor", "vendor_id", "model name") if name in info]
    count = processors.get("count", 1)
    return {
        "processor": [field for row in zip(*columns) for field in row],
        "processor_count": processors.get("physicalcount") or count,
        "processor_cores": processors.get("cores", 1),
        "processor_threads_per_core": processors.get("threads", 1),
        "processor_vcpus": count,
        "processor_nproc": len(os.sched_getaffinity(0)),
    }


def _memory(machine: Machine) -> dict[str, Json]:
    fields = machine.settings("/proc/meminfo", ":")
    total, free, buffers, cached, swap, swap_free, swap_cached = (
        int(fields.get(name, "0").split()[0]) // 1024
        for name in ("MemTotal", "MemFree", "Buffers", "Cached", "SwapTotal", "SwapFree", "SwapCached")
    )
    spare = free + buffers + cached
    return {
        "memtotal_mb": total,
        "memfree_mb": free,
        "swaptotal_mb": swap,
        "swapfree_mb": swap_free,
        "memory_mb": {
            "real": {"total": total, "free": free, "used": total - free},
            "nocache": {"free": spare, "used": total - spare},
            "swap": {"total": swap, "free": swap_free, "used": swap - swap_free, "cached": swap_cached},
        },
    }


def _size(volume: Json) -> dict[str, Json]:
    return {
        "size": volume["size"].replace("iB", "B"),
        "sectors": volume["size_bytes"] // 512,
        "sectorsize": "512",
    }


def _device(name: str, disk: Json, partitions: Json) -> Json:
    return {
        **_size(disk),
        "model": disk.get("model"),
        "vendor": disk.get("vendor"),
        "rotational": "1" if disk.get("type") == "hdd" else "0",
        "partitions": {
            path.removeprefix("/dev/"): {**_size(partition), "uuid": partition.get("uuid")}
            for path, partition in partitions.items()
            if path.rstrip("0123456789") in (f"/dev/{name}", f"/dev/{name}p")
        },
    }


def _mount(path: str, mount: Json, partitions: Json) -> Json:
    described = {
        "mount": path,
        "device": mount["device"],
        "fstype": mount["filesystem"],
        "options": ",".join(mount["options"]),
        "uuid": partitions.get(mount["device"], {}).get("uuid", "N/A"),
    }
    if mount.get("size_bytes"):  # so it answers
        space = os.statvfs(path)
        described.update(size_total=mount["size_bytes"], size_available=mount["available_bytes"])
        described["block_size"] = space.f_bsize
        for unit, total, free in (
            ("block", space.f_blocks, space.f_bavail),
            ("inode", space.f_files, space.f_favail),
        ):
            described.update(
                {f"{unit}_total": total, f"{unit}_available": free, f"{unit}_used": total - free}
            )
    return described
