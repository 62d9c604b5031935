"""Processors, memory, disks, and what the host runs in."""

from __future__ import annotations

import math
import os

from trueup.facts.collection import Facts
from trueup.facts.core.shapes import Fact, known
from trueup.facts.machine import Machine
from trueup.facts.mount_table import parse_mounts
from trueup.host.commands import which

_CPU_FIELDS = {
    "vendor_id": "vendor_id",
    "cpu family": "family",
    "model": "model",
    "model name": "model_name",
    "stepping": "stepping",
    "cpu MHz": "mhz",
    "cache size": "cache_size",
    "physical id": "physical_id",
    "core id": "core_id",
    "cpu cores": "cores",
    "bogomips": "bogomips",
    "BogoMIPS": "bogomips",
}
_MEMORY_FIELDS = """
    MemTotal:total MemFree:free MemAvailable:available Buffers:buffers Cached:cached Active:active
    Inactive:inactive HighTotal:high_total HighFree:high_free LowTotal:low_total LowFree:low_free Dirty:dirty
    Writeback:writeback AnonPages:anon_pages Mapped:mapped Slab:slab SReclaimable:slab_reclaimable
    SUnreclaim:slab_unreclaim PageTables:page_tables NFS_Unstable:nfs_unstable Bounce:bounce
    CommitLimit:commit_limit Committed_AS:committed_as VmallocTotal:vmalloc_total VmallocUsed:vmalloc_used
    VmallocChunk:vmalloc_chunk Hugepagesize:hugepage_size Hugetlb:hugetlb
"""
_SWAP_FIELDS = "SwapCached:cached SwapTotal:total SwapFree:free"
_HUGE_PAGE_FIELDS = "HugePages_Total:total HugePages_Free:free HugePages_Rsvd:reserved HugePages_Surp:surplus"
_DMI_FIELDS = {
    "bios": "bios_vendor:vendor bios_version:version bios_date:release_date",
    "system": "sys_vendor:manufacturer product_name:product_name product_version:version "
    "product_serial:serial_number product_uuid:uuid product_sku:sku_number product_family:family",
    "base_board": "board_vendor:manufacturer board_name:product_name board_version:version "
    "board_serial:serial_number board_asset_tag:asset_tag",
    "chassis": "chassis_vendor:manufacturer chassis_version:version chassis_serial:serial_number "
    "chassis_asset_tag:asset_tag",
}
_BLOCK_FILES = """
    size removable device/model device/rev device/state device/timeout device/vendor device/queue_depth
    device/firmware_rev queue/rotational queue/physical_block_size queue/logical_block_size
"""
# Where Ohai's name is not that of the facts `virtual` and `hypervisors`.
_SYSTEMS = {
    "gce": "kvm",
    "openvzhn": "openvz",
    "openvzve": "openvz",
    "ovirt": "kvm",
    "rhev": "kvm",
    "systemd_nspawn": "nspawn",
    "virtualbox": "vbox",
    "xen0": "xen",
    "xenhvm": "xen",
    "xenu": "xen",
}
_CLOUD_SYSTEMS = {"amazon": "amazonec2", "openstack": "openstack"}


def _renamed(values: dict[str, str], fields: str) -> Fact:
    pairs = (pair.split(":") for pair in fields.split())
    return {name: values[source] for source, name in pairs if values.get(source)}


def cpu(machine: Machine, facts: Facts) -> Fact:
    described: Fact = {}
    for block in machine.text("/proc/cpuinfo").split("\n\n"):
        lines = (line.partition(":") for line in block.splitlines())
        fields = {key.strip(): value.strip() for key, _, value in lines}
        if "processor" in fields:
            described[fields["processor"]] = {
                **{name: fields[source] for source, name in _CPU_FIELDS.items() if source in fields},
                **known(flags=fields.get("flags", "").split(), features=fields.get("Features", "").split()),
            }
    counts = facts["processors"]
    first: Fact = next(iter(described.values()), {})
    sockets, cores = counts["physicalcount"], counts.get("cores", counts["count"])
    shared = ("vendor_id", "family", "model", "model_name", "stepping", "mhz", "bogomips", "flags")
    return described | known(
        total=counts["count"],
        real=sockets,
        cores=cores * sockets,
        architecture=machine.uname.machine,
        cpus=counts["count"],
        cpus_online=counts["count"],
        sockets=sockets,
        cores_per_socket=cores,
        threads_per_core=counts.get("threads"),
        **{name: first.get(name) for name in shared},
    )


def memory(machine: Machine, facts: Facts) -> Fact:
    sizes = {name: size.replace(" ", "") for name, size in machine.settings("/proc/meminfo", ":").items()}
    return {
        "swap": _renamed(sizes, _SWAP_FIELDS),
        "hugepages": _renamed(sizes, _HUGE_PAGE_FIELDS),
        "directmap": {name[9:]: size for name, size in sizes.items() if name.startswith("DirectMap")},
        **_renamed(sizes, _MEMORY_FIELDS),
    }


def dmi(machine: Machine, facts: Facts) -> Fact:
    folder = "/sys/class/dmi/id"
    fields = {name: machine.text(f"{folder}/{name}") for name in machine.children(folder)}
    return known(**{section: _renamed(fields, names) for section, names in _DMI_FIELDS.items()})


def block_device(machine: Machine, facts: Facts) -> Fact:
    return {
        name: known(
            **{
                os.path.basename(file): machine.text(f"/sys/block/{name}/{file}")
                for file in _BLOCK_FILES.split()
            }
        )
        for name in machine.children("/sys/block")
    }


def filesystem(machine: Machine, facts: Facts) -> Fact:
    partitions = facts.get("partitions", {})
    by_device: Fact = {
        device: {**_labels(partition), "mounts": []} for device, partition in partitions.items()
    }
    by_mountpoint, by_pair = {}, {}
    table = parse_mounts(machine.text("/proc/self/mounts"))  # the fact leaves out /proc and /sys
    mounts = {each.path: each._asdict() for each in table} | facts.get("mountpoints", {})
    for path, mount in mounts.items():
        device = mount["device"]
        shared = {
            **_labels(partitions.get(device, {})),
            **(_usage(mount, machine.path(path)) if mount.get("size_bytes") else {}),
            "fs_type": mount["filesystem"],
            "mount_options": mount["options"],
        }
        by_pair[f"{device},{path}"] = {"device": device, "mount": path, **shared}
        by_mountpoint[path] = {**shared, "devices": [device]}
        by_device[device] = {**shared, "mounts": [*by_device.get(device, {}).get("mounts", ()), path]}
    return {"by_device": by_device, "by_mountpoint": by_mountpoint, "by_pair": by_pair}


def _labels(partition: Fact) -> Fact:
    return known(
        fs_type=partition.get("filesystem"), uuid=partition.get("uuid"), label=partition.get("label")
    )


def _usage(mount: Fact, path: str) -> Fact:
    """As `df` prints it. A mount that has a size has just answered, so asking it again will not hang."""
    used, available = mount["used_bytes"], mount["available_bytes"]
    status = os.statvfs(path)
    inodes_used = status.f_files - status.f_ffree
    figures = {
        "kb_size": mount["size_bytes"] // 1024,
        "kb_used": used // 1024,
        "kb_available": available // 1024,
        "percent_used": _share(used, used + available),
        "total_inodes": status.f_files,
        "inodes_used": inodes_used,
        "inodes_available": status.f_ffree,
        "inodes_percent_used": _share(inodes_used, status.f_files),
    }
    return {name: str(figure) for name, figure in figures.items()}


def _share(part: int, whole: int) -> str:
    return f"{math.ceil(100 * part / whole)}%" if whole else "-"


def virtualization(machine: Machine, facts: Facts) -> Fact:
    """`systems` goes from the outside in, and the last is `system`."""
    systems = {name: "host" for name in ("docker", "podman") if which(name)}
    if machine.exists("/sys/devices/virtual/misc/kvm"):
        systems["kvm"] = "host"
    hypervisors, innermost = facts.get("hypervisors", {}), facts["virtual"]
    clouds = [_CLOUD_SYSTEMS[name] for name in hypervisors.get("kvm", ()) if name in _CLOUD_SYSTEMS]
    layers = [*reversed(hypervisors), *clouds] + [innermost] * (
        innermost != "physical" and not (clouds and innermost == "kvm")
    )
    for layer in layers + ["lxd"] * machine.exists("/dev/lxd/sock"):
        name = _SYSTEMS.get(layer, layer)
        systems.pop(name, None)
        systems[name] = "host" if layer in ("xen0", "openvzhn") else "guest"
    if not systems:
        return {"systems": {}}
    system = next(reversed(systems))
    return {"systems": systems, "system": system, "role": systems[system]}
