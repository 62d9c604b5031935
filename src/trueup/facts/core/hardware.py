"""Processors, memory and what the firmware says of the machine."""

from __future__ import annotations

import re

from trueup.facts.collection import Facts
from trueup.facts.core.shapes import Fact, known, percentage, sized
from trueup.facts.machine import Machine

_CPUS = "/sys/devices/system/cpu"
# The x86-64 psABI's levels, by their flags in /proc/cpuinfo.
_X86_LEVELS = {
    "x86_64-v1": "cmov cx8 fpu fxsr lm mmx sse2 syscall",
    "x86_64-v2": "cx16 lahf_lm popcnt sse4_1 sse4_2 ssse3",
    "x86_64-v3": "abm avx avx2 bmi1 bmi2 f16c fma movbe xsave",
    "x86_64-v4": "avx512bw avx512cd avx512dq avx512f avx512vl",
}
# SMBIOS's chassis types, which count from 1. The second is "unknown".
_CHASSIS_TYPES = (
    "Other,,Desktop,Low Profile Desktop,Pizza Box,Mini Tower,Tower,Portable,Laptop,Notebook,Hand Held,"
    "Docking Station,All in One,Sub Notebook,Space-Saving,Lunch Box,Main System Chassis,Expansion Chassis,"
    "SubChassis,Bus Expansion Chassis,Peripheral Chassis,Storage Chassis,Rack Mount Chassis,Sealed-Case PC,"
    "Multi-system,CompactPCI,AdvancedTCA,Blade,Blade Enclosure,Tablet,Convertible,Detachable"
)


def processors(machine: Machine, facts: Facts) -> Fact:
    info = parse_cpuinfo(machine.text("/proc/cpuinfo"))
    if not info:
        return {}
    count, isa = len(info.get("processor", ())), _isa(machine, facts)
    sockets, cores, threads = _topology(machine)
    flags = set(info.get("flags", [""])[0].split()) if isa == "x86_64" else set()
    return {
        "count": count,
        "extensions": [isa, *(level for level, needs in _X86_LEVELS.items() if flags >= set(needs.split()))],
        "isa": isa,
        "models": info.get("model name") or info.get("cpu", []),
        "physicalcount": len(set(info.get("physical id", ()))) or sockets,
        **known(cores=cores or None, threads=threads or None, speed=_speed(info)),
    }


def parse_cpuinfo(text: str) -> dict[str, list[str]]:
    """Each field's values, one for each processor."""
    fields: dict[str, list[str]] = {}
    for line in text.splitlines():
        name, found, value = line.partition(":")
        if found:
            fields.setdefault(name.strip(), []).append(value.strip())
    return fields


def _isa(machine: Machine, facts: Facts) -> str:
    """What `uname -p` prints, which is "unknown" unless the distribution has patched it."""
    patched = facts.value("os.family") in ("RedHat", "Suse") or facts.value("os.name") == "Ubuntu"
    return machine.uname.machine if patched else "unknown"


def _topology(machine: Machine) -> tuple[int, int, int]:
    """Sockets, cores in a socket, and threads in a core."""
    cpus = [f"{_CPUS}/{name}/topology" for name in machine.children(_CPUS) if re.fullmatch(r"cpu\d+", name)]
    places = [
        (machine.text(f"{cpu}/physical_package_id"), machine.text(f"{cpu}/thread_siblings_list"))
        for cpu in cpus
        if machine.exists(cpu)
    ]
    if not places:
        return 0, 0, 0
    sockets, cores = {socket for socket, _ in places}, set(places)
    return len(sockets), len(cores) // len(sockets), max(map(places.count, cores))


def _speed(info: dict[str, list[str]]) -> str | None:
    digits = re.match(r"\d+", (info.get("cpu MHz") or info.get("clock") or [""])[-1])
    megahertz = int(digits[0]) if digits else 0
    if megahertz >= 1000:
        return f"{(megahertz + 5) // 10 / 100:.2f} GHz"
    return f"{megahertz:.2f} MHz" if megahertz else None


def memory(machine: Machine, facts: Facts) -> Fact:
    fields = machine.settings("/proc/meminfo", ":")
    sizes = {name: int(value.split()[0]) * 1024 for name, value in fields.items() if value.endswith(" kB")}
    reclaimable = sum(sizes.get(name, 0) for name in ("MemFree", "Buffers", "Cached"))
    return known(
        swap=_usage(sizes.get("SwapTotal", 0), sizes.get("SwapFree", 0)),
        system=_usage(sizes.get("MemTotal", 0), sizes.get("MemAvailable", reclaimable)),
    )


def _usage(total: int, available: int) -> Fact:
    if not total:
        return {}
    used = total - available
    return {
        **sized("available", available),
        "capacity": percentage(used, total),
        **sized("total", total),
        **sized("used", used),
    }


def dmi(machine: Machine, facts: Facts) -> Fact:
    def field(name: str) -> str:
        return machine.text(f"/sys/class/dmi/id/{name}")

    chassis_types = {str(number): name for number, name in enumerate(_CHASSIS_TYPES.split(","), 1)}
    return known(
        bios=known(
            release_date=field("bios_date"), vendor=field("bios_vendor"), version=field("bios_version")
        ),
        board=known(
            asset_tag=field("board_asset_tag"),
            manufacturer=field("board_vendor"),
            product=field("board_name"),
            serial_number=field("board_serial"),
        ),
        chassis=known(asset_tag=field("chassis_asset_tag"), type=chassis_types.get(field("chassis_type"))),
        manufacturer=field("sys_vendor"),
        product=known(
            name=field("product_name"),
            serial_number=field("product_serial"),
            uuid=field("product_uuid"),
            version=field("product_version"),
        ),
    )
